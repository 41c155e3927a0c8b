package helm

import (
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// split cuts the outputs as Helm's SplitManifests does.
func (r *Rendering) split() (documents []render.Rendered) {
	for i, output := range r.response.Outputs {
		rest := strings.TrimLeftFunc(output.Text, unicode.IsSpace)
		for rest != "" {
			rest = strings.TrimPrefix(rest, "---")
			size := len(rest)
			if end := strings.Index(rest, "\n---"); end >= 0 {
				size = end + 1
			}
			text := strings.TrimLeftFunc(rest[:size], unicode.IsSpace)
			rest = rest[size:]
			if text == "" {
				continue
			}
			r.parts = append(r.parts, part{i, len(output.Text) - len(rest) - len(text), text})
			from := r.bundle.files[output.File]
			documents = append(documents, render.Rendered{Text: text, From: from, SchemaOnly: isOldHook(text), IsGuess: r.isGuess(output.File)})
		}
	}
	return documents
}

// isOldHook finds Helm 2's hook for CRDs, which later versions pass over.
func isOldHook(text string) bool {
	const hook = "crd-install"
	if !strings.Contains(text, hook) {
		return false
	}
	annotations := new(syntax.Parser).YAML(text).Root.At("metadata", "annotations")
	return strings.Contains(annotations.Get("helm.sh/hook").Str(), hook)
}
