package decode

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// reshape gives a value of the wrong shape its repair, where it only lacks a level or has one too many.
func (w *walker) reshape(f *rule.Fault, n *syntax.Node, t *schema.Type) {
	switch {
	case !w.MayReshape() || n.Parent == nil:
	case n.Kind == syntax.List && n.Key == nil:
		w.flatten(f, n, t)
	case n.Kind == syntax.List:
		if n.Len() == 1 && n.First.First != nil && hasShapeOf(n.First, t) {
			f.Repair(rule.SafeIf(!w.decidesWho(n)), "take it out of the list", edit.Lift(n))
		}
	case t.Kind == schema.List:
		w.enlist(f, n, t.Elem)
	default:
		if key, isCertain := nameField(n, t); key != "" {
			f.Repair(rule.SafeIf(isCertain), "put it under "+key, edit.Wrap(n, key))
		}
	}
}

func (w *walker) flatten(f *rule.Fault, inner *syntax.Node, item *schema.Type) {
	for child := range inner.Children() {
		if !hasShapeOf(child, item) {
			return
		}
	}
	// Such as [ -f ready ], which is meant as a text.
	mayBeText := inner.Style == syntax.Flow && inner.Len() == 1 && inner.First.IsScalar()
	if inner.First != nil {
		f.Repair(rule.SafeIf(!mayBeText && !w.decidesWho(inner)), "flatten the list", edit.Flatten(inner.Parent))
	}
}

func (w *walker) enlist(f *rule.Fault, n *syntax.Node, item *schema.Type) {
	isItem, isCertain := hasShapeOf(n, item), true
	switch {
	case n.Kind == syntax.Map:
		// With a key twice, it is two items that lack their dashes. In a policy, two keys may be two items too.
		isItem = item.Kind == schema.Object && knownKeys(n, item) == n.Len() && !w.repeatsKey(n)
		isCertain = n.Len() == 1 || !w.decidesWho(n)
	case item.Kind == schema.Object:
		var key string
		key, isCertain = nameField(n, item)
		isItem = key != ""
	case n.Kind == syntax.Bool, n.Text == "" && n.Name() != "apiGroups", strings.ContainsAny(n.Text, " \t\n,[]{}"):
		// Those may stand for no item, or for several.
		isItem = false
	}
	if isItem && item.Kind != schema.Any {
		f.Repair(rule.SafeIf(isCertain), "make a list of it", edit.Enlist(n))
	}
}

func (w *walker) repeatsKey(n *syntax.Node) bool {
	return slices.ContainsFunc(w.Document.Overrides, func(o syntax.Override) bool { return o.Winner.Parent == n })
}

var bareName = lazy.Regexp(`^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$`)

// nameField gives the field that a bare name stands for, or "". It is certain where the object is only a reference.
func nameField(n *syntax.Node, t *schema.Type) (key string, isCertain bool) {
	if t.Kind != schema.Object || n.Kind != syntax.String || !bareName().MatchString(n.Text) {
		return "", false
	}
	switch t.Name {
	case "SecretVolumeSource":
		return "secretName", true
	case "PersistentVolumeClaimVolumeSource":
		return "claimName", true
	case "ConfigMapVolumeSource", "ConfigMapEnvSource", "SecretEnvSource", "ConfigMapProjection", "SecretProjection", "ObjectReference":
		return "name", true
	}
	if t.Field("name") == nil {
		return "", false
	}
	return "name", len(t.Fields) == 1
}
