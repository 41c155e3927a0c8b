package overlay

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file repairs a kustomization's value that has the wrong type.

func (j *judge) wrongType(v render.Value, t reflect.Type) {
	wanted := kinds[t.Kind()]
	whole, isWhole := v.Int()
	if wanted == syntax.Int && isWhole && whole >= 0 {
		return
	}
	remark := j.refuse(v, "%s is %s, and kustomize wants %s", rule.Label(v.Node), nouns[v.Kind], nouns[wanted])
	// Only the key of a label or the like is the author's own word.
	remark.IsHarmless = v.Key == nil || wanted != syntax.String
	switch {
	case wanted == syntax.String && v.IsScalar():
		offer(remark, v, rule.Safe, syntax.Quote(v.Text), edit.SetString(v.Node, v.Text))
	case v.Kind == syntax.String && syntax.Resolve(v.Text) == wanted && json.Valid([]byte(v.Text)):
		offer(remark, v, rule.Safe, v.Text, edit.Set(v.Node, v.Text))
	case v.IsEmpty(), v.Parent == nil:
	case wanted == syntax.String:
		toString(remark, v)
	case wanted == syntax.List:
		toList(remark, v, t.Elem())
	case wanted == syntax.Map:
		toMap(remark, v, t)
	}
}

func isUnder(n *syntax.Node, key string) bool { return strings.EqualFold(n.Name(), key) }

func toString(remark *render.Remark, v render.Value) {
	holdsOne := v.Len() == 1 && v.First.IsScalar()
	switch {
	case isUnder(v.Node, "patch"):
		offer(remark, v, rule.Safe, "make a text of it with |", edit.Embed(v.Doc.Document, v.Node))
	case isUnder(v.Node, "env") && v.Kind == syntax.List:
		if v.Doc.Value(v.Parent).FieldInAnyCase("envs").Node == nil {
			offer(remark, v, rule.Safe, "envs", edit.Rename(v.Node, "envs"))
		}
	case isUnder(v.Parent, "literals"):
		if literals := literalsOf(v); len(literals) == 1 {
			offer(remark, v, rule.Safe, "write it as KEY=VALUE", edit.Set(v.Node, literals[0]))
		}
	case holdsOne && v.Kind == syntax.List:
		offer(remark, v, rule.Safe, "take it out of the list", edit.Lift(v.Node))
	case holdsOne && v.Key == nil && v.First.Name() == "path":
		offer(remark, v, rule.Safe, "write just the path", edit.Lift(v.Node))
	}
}

// literalsOf gives the entries of a map as a generator's literals, in JSON. It gives nil unless each has just one such form.
func literalsOf(v render.Value) (literals []string) {
	for entry := range v.Children() {
		// kustomize takes the quotes off the value of a literal.
		if entry.Key == nil || !entry.IsScalar() || strings.IndexAny(entry.Text, `"'`) == 0 {
			return nil
		}
		key := v.Doc.Spelling(entry.Key)
		literal := key + "=" + entry.Text
		// A ": " in the value has made a map of a whole literal.
		if strings.Contains(key, "=") {
			literal = v.Doc.Text[entry.Key.Start:entry.End]
		}
		literals = append(literals, syntax.Quote(literal))
	}
	return literals
}

func toList(remark *render.Remark, v render.Value, item reflect.Type) {
	isOneWord := v.Kind == syntax.String && v.Text != "" && !strings.ContainsAny(v.Text, " \t\n,")
	switch key := bareKey(v, item); {
	case repeatsKey(v):
	case key != "" && (isOneWord || v.Kind == syntax.Map):
		// Labels may be meant for the selectors too, and are kept out of those.
		offer(remark, v, rule.SafeIf(isOneWord), "put it under "+key+", in a list", edit.WrapInList(v.Node, key))
	case isUnder(v.Node, "literals") && v.Kind == syntax.Map:
		if literals := literalsOf(v); literals != nil {
			offer(remark, v, rule.Safe, "write each as KEY=VALUE", edit.Set(v.Node, "["+strings.Join(literals, ", ")+"]"))
		}
	case isOneWord && item.Kind() == reflect.String, hasOnlyFields(v.Node, item):
		offer(remark, v, rule.Safe, "make a list of it", edit.Enlist(v.Node))
	}
}

// repeatsKey holds for two items that lack their dashes.
func repeatsKey(v render.Value) bool {
	return slices.ContainsFunc(v.Doc.Overrides, func(o syntax.Override) bool { return o.Winner.Parent == v.Node })
}

func hasOnlyFields(n *syntax.Node, t reflect.Type) bool {
	return n.Kind == syntax.Map && !n.HasChild(func(entry *syntax.Node) bool { return fieldOf(t, entry.Name()) == nil })
}

func isFlatMap(n *syntax.Node) bool {
	return n.Kind == syntax.Map && n.First != nil && !n.HasChild(func(entry *syntax.Node) bool { return !entry.IsScalar() })
}

func toMap(remark *render.Remark, v render.Value, t reflect.Type) {
	if key := bareKey(v, t); key != "" {
		remark.Message += "; it belongs under " + key
		offer(remark, v, rule.Safe, "put it under "+key, edit.Wrap(v.Node, key))
		return
	}
	if v.Kind != syntax.List {
		return
	}
	var above []*syntax.Node
	for item := range v.Children() {
		// An item such as {name: a, value: b} is one label, and not two.
		hasPairs := t.Kind() == reflect.Map && isFlatMap(item) && item.Get("value") == nil
		collides := slices.ContainsFunc(above, func(other *syntax.Node) bool { return shareKey(item, other) })
		if collides || !hasPairs && !hasOnlyFields(item, t) {
			return
		}
		above = append(above, item)
	}
	if len(above) > 1 {
		offer(remark, v, rule.Safe, "take the dashes away", edit.Merge(v.Node))
	} else {
		offer(remark, v, rule.Safe, "take it out of the list", edit.Lift(v.Node))
	}
}

// bareKey gives the field that a value is meant for, where it stands in the place of the whole struct. Else it gives "".
func bareKey(v render.Value, t reflect.Type) string {
	switch t {
	case reflect.TypeFor[types.Patch]():
		if kustomize.IsInline(v) {
			return "patch"
		}
		fallthrough
	case reflect.TypeFor[types.ReplacementField]():
		if v.Kind == syntax.String && v.Text != "" {
			return "path"
		}
	case reflect.TypeFor[types.Label]():
		isField := func(entry *syntax.Node) bool { return fieldOf(t, entry.Name()) != nil }
		if isFlatMap(v.Node) && !v.HasChild(isField) {
			return "pairs"
		}
	}
	return ""
}
