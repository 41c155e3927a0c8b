package helm

import (
	"slices"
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
			documents = append(documents, render.Rendered{Text: text, From: from, SchemaOnly: hasUnknownHook(text), IsGuess: r.isGuess(output.File)})
		}
	}
	return documents
}

// Hooks are those of Helm's releaseutil.events.
var Hooks = []string{
	"pre-install", "post-install", "pre-delete", "post-delete", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback",
	"test", "test-success",
}

// hasUnknownHook reports whether Helm leaves an object out, as it does one with Helm 2's hook for CRDs.
func hasUnknownHook(text string) bool {
	const key = "helm.sh/hook"
	if !strings.Contains(text, key) {
		return false
	}
	hooks := new(syntax.Parser).YAML(text).Root.At("metadata", "annotations", key)
	isUnknown := func(hook string) bool { return !slices.Contains(Hooks, strings.ToLower(strings.TrimSpace(hook))) }
	return hooks.Type() == syntax.String && slices.ContainsFunc(strings.Split(hooks.Text, ","), isUnknown)
}
