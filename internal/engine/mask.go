package engine

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Mask returns a text with all hidden that may be a Secret's value, line for line, for printing a diff.
func Mask(in Input, text string) string {
	w := newWorker(Engine{}, in)
	defer w.release()
	c, _ := cut(new(syntax.Splitter), text, true)
	var out strings.Builder
	highest, carries, rest := secret.Cleared, false, text
	for _, piece := range c.pieces {
		doc := w.parse(rest[:piece.Size], piece.JSON)
		suspicion := secret.Suspect(doc, in.Kind, in.NearSecret)
		if in.Form != rule.Object && suspicion == secret.Unnamed {
			suspicion = secret.Likely // a patch of any kind
		}
		if in.feedsSecret(doc) {
			suspicion = secret.Likely
		}
		if suspicion == secret.Cleared {
			carried := secret.Merge(secret.CarriedRanges(doc)...)
			out.WriteString(carried.Mask(doc.Text))
			carries = carries || carried != nil
		} else {
			secret.Conceal(doc)
			secret.Mask(&out, doc)
		}
		secret.MaskLines(&out, rest[piece.Size:piece.Whole], " -")
		highest, rest = max(highest, suspicion), rest[piece.Whole:]
	}
	// With no Secret in sight, a nameless document is a piece of none, and the diff is to apply.
	if highest < secret.Likely && !carries {
		return text
	}
	return out.String()
}

func (in *Input) feedsSecret(doc *syntax.Document) bool {
	return in.FeedsSecret || in.DocumentFeedsSecret != nil && in.DocumentFeedsSecret(doc)
}
