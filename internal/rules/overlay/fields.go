package overlay

import (
	"cmp"
	"reflect"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var wrongField = &rule.Rule{
	Name:    "kustomization",
	Summary: "A kustomization has an unknown key, or a value of the wrong type",
	Problem: "A tag such as `48120e7` or `1.10` is a number to YAML. It gets quotes, and keeps its spelling. " +
		"An old or wrong form is rewritten, such as a bare file name under `patches`, or one value where a list belongs. " +
		"A generator's `behavior` that kustomize does not know, such as `Merge`, is a warning: it counts as `create`.",
	Server:  "Never sees the objects, since the build fails.",
	Example: example("images:\n- name: web\n  newTag: 48120e7\n", "images:\n- name: web\n  newTag: \"48120e7\"\n"),
}

func remarksOn(kustomization *render.File) render.Remarks {
	root := kustomization.Root()
	if root.Node == nil {
		return nil
	}
	j := judge{root.Duplicates(decode.DuplicateKey)}
	j.check(root, reflect.TypeFor[types.Kustomization](), nil)
	if kustomize.IsKustomization(kustomization) {
		j.checkHead(root)
	}
	return j.Remarks
}

// check holds a value against the Go type that kustomize decodes it into. The outer type is the nearest struct around that, or nil.
func (j *judge) check(v render.Value, t, outer reflect.Type) {
	t = plain(t)
	wanted, isTyped := kinds[t.Kind()]
	switch {
	case !isTyped || !v.IsSet():
	case v.Kind != wanted:
		j.wrongType(v, t)
	case t.Kind() == reflect.Struct:
		j.checkFields(v, t, outer)
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Map:
		for item := range v.Items() {
			j.check(item, t.Elem(), outer)
		}
		j.splitSettings(v, t.Elem())
	}
}

var kinds = map[reflect.Kind]syntax.Kind{
	reflect.String: syntax.String, reflect.Bool: syntax.Bool, reflect.Int: syntax.Int, reflect.Int64: syntax.Int,
	reflect.Slice: syntax.List, reflect.Map: syntax.Map, reflect.Struct: syntax.Map,
}

var nouns = map[syntax.Kind]string{
	syntax.String: "a string", syntax.Bool: "a boolean", syntax.Int: "a whole number", syntax.Float: "a number", syntax.List: "a list", syntax.Map: "a map",
}

var knownFields parallel.Memo[reflect.Type, map[string]reflect.Type]

func fieldsOf(t reflect.Type) map[string]reflect.Type {
	return knownFields.Value(t, func() map[string]reflect.Type { return readFields(t) })
}

func readFields(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.IsExported() && (name != "" || !field.Anonymous) {
			fields[cmp.Or(name, field.Name)] = field.Type
		}
	}
	return fields
}

// fieldOf finds a key in any case, as kustomize does. It gives nil for one that the type lacks.
func fieldOf(t reflect.Type, key string) reflect.Type {
	if t = plain(t); t.Kind() != reflect.Struct {
		return nil
	}
	for name, field := range fieldsOf(t) {
		if strings.EqualFold(name, key) {
			return field
		}
	}
	return nil
}

func plain(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func (j *judge) checkFields(v render.Value, t, outer reflect.Type) {
	if key := bareKey(v, t); key != "" {
		remark := j.refuse(v, "%s has its entries where kustomize wants them under %s", rule.Label(v.Node), key)
		offer(remark, v, rule.Unsafe, "put them under "+key, edit.Wrap(v.Node, key))
		return
	}
	for entry := range v.Items() {
		if field := fieldOf(t, entry.Name()); field != nil {
			j.check(entry, field, t)
		} else {
			j.unknownKey(entry, t, outer)
		}
	}
	if fieldOf(t, "behavior") != nil {
		j.checkBehavior(v.FieldInAnyCase("behavior"))
	}
}

func (j *judge) refuse(v render.Value, format string, args ...any) *render.Remark {
	remark := j.Warn(wrongField, v.Spot(), format, args...)
	remark.Severity, remark.Path = rule.Error, v.Doc.Path(v.Doc.Root, v.Node)
	return remark
}

// offer gives a remark on a value its repair, if that can be made.
func offer(remark *render.Remark, v render.Value, safety rule.Safety, description string, intents ...edit.Intent) {
	if edits := v.Doc.Edits(intents...); edits != nil {
		remark.Repairs = []render.Repair{{At: remark.At, Description: description, Unsafe: safety == rule.Unsafe, Edits: edits}}
	}
}
