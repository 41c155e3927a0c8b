package decode

import (
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func (w *walker) untyped(n *syntax.Node, t *schema.Type) {
	if n.Kind == syntax.Map && t.Fields != nil && t.Open {
		w.fields(n, t)
	} else {
		w.free(n, true)
	}
}

func (w *walker) withoutSchema() {
	for entry := range w.Node.Children() {
		if entry.Name() == "metadata" {
			w.value(entry, w.Release.ObjectMeta())
		} else if !secret.IsSOPS(entry) {
			w.freeEntry(entry, false)
		}
	}
}

// free judges a value that no type describes. With untyped set, the server is known to take anything there.
func (w *walker) free(n *syntax.Node, untyped bool) {
	switch {
	case n.Kind >= syntax.Map:
		for child := n.First; child != nil; child = child.Next {
			w.freeEntry(child, untyped)
		}
	case n.Kind == syntax.String:
		w.scanText(n)
	case n.Kind == syntax.Null:
	case n.Kind == syntax.Float && !isFinite(n):
		w.quote(w.Errorf(stringWanted, n, "%s is read as a number that JSON does not have", named(n)), nil, rule.Unsafe)
	case becomesPodString(n):
		w.quote(w.Warnf(stringWanted, n, "%s is read as %s, and a Pod takes only a string there", named(n), kindName(n)), nil, rule.Unsafe)
	case !untyped, w.Document.JSON, n.IsTagged():
		// The field may want this type, or the author has chosen it.
	case losesSpelling(n):
		w.Warnf(YAMLSpelling, n, "%s is stored as %s", named(n), reading(n)).ReplaceString(rule.Unsafe, n.Text)
	}
}

func (w *walker) freeEntry(n *syntax.Node, untyped bool) {
	if n.Key != nil && n.Key.Kind != syntax.String {
		w.retypedKey(n.Key, rule.Warning)
	}
	w.free(n, untyped)
}

func isFinite(n *syntax.Node) bool {
	_, err := n.AppendJSON(nil)
	return err == nil
}

// becomesPodString reports whether a value has the plain shape of an env value, a label or an annotation.
func becomesPodString(n *syntax.Node) bool {
	if n.Key == nil {
		return false
	}
	holder := n.Parent
	if holder.Name() == "labels" || holder.Name() == "annotations" {
		return holder.Parent.Name() == "metadata"
	}
	return n.Name() == "value" && isEnvItem(holder)
}

func isEnvItem(n *syntax.Node) bool {
	isInEnv := n.Key == nil && n.Parent.Name() == "env"
	return isInEnv && n.Get("name").Type() == syntax.String && n.Len() == 2
}
