package kustomize

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// retyped explains a value that its author wrote with one type, and that comes out with another.
func (t *trail) retyped(chosen int) render.Origin {
	s := t.says[chosen]
	if s.through.Node != nil {
		return t.retypedByReplacement(chosen)
	}
	origin := s.Trace(t.Clue)
	quoted := slices.DeleteFunc(slices.Clone(t.says[:chosen]), func(earlier say) bool { return !isQuoted(earlier.Node) })
	if t.Node.Kind != syntax.String || len(quoted) == 0 || !t.restores(s.Node) {
		return origin
	}
	origin.Cause = "kustomize gives a patched value the quotes of the one that it replaces"
	repair := render.Repair{At: quoted[0].Spot(), Description: "take the quotes off the value that is replaced", Intents: t.Intents}
	for _, earlier := range quoted {
		repair.Edits = append(repair.Edits, earlier.Unquote()...)
	}
	origin.Repairs = []render.Repair{repair}
	return origin
}

func isQuoted(n *syntax.Node) bool {
	return n != nil && (n.Style == syntax.SingleQuoted || n.Style == syntax.DoubleQuoted)
}

// restores reports whether the repair of the output would give just what is written.
func (t *trail) restores(written *syntax.Node) bool {
	if len(t.Intents) != 1 {
		return false
	}
	_, wanted, isSet := t.Intents[0].Value()
	return isSet && syntax.Equal(new(syntax.Parser).JSON(wanted).Root, written)
}

// retypedByReplacement blames the replacement, which copies only a value's text into what is there.
func (t *trail) retypedByReplacement(chosen int) render.Origin {
	s := t.says[chosen]
	origin := render.Origin{At: s.through.Spot(), Related: []render.Related{{Spot: s.Spot(), Message: "the value"}}}
	if chosen == 0 || t.says[chosen-1].Node == nil {
		origin.Cause = `a replacement that creates a field drops the value's quotes; give the target that field beforehand, as ""`
		return origin
	}
	origin.Cause = "a replacement keeps the type of the value that it replaces"
	replaced := t.says[chosen-1]
	intent := edit.SetString(replaced.Node, replaced.Text)
	if t.Node.Kind == syntax.String {
		intent = edit.Set(replaced.Node, "0")
	}
	if edits := replaced.Doc.Edits(intent); edits != nil && t.restores(s.Node) {
		origin.Repairs = []render.Repair{{At: replaced.Spot(), Description: "give the replaced value that type", Edits: edits, Intents: t.Intents}}
	}
	return origin
}
