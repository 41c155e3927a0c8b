package overlay

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var wrongField = &rule.Rule{
	Name:    "kustomization",
	Summary: "A kustomization has an unknown key, or a value of the wrong type",
	Problem: "A tag such as `48120e7` or `1.10` is a number to YAML. It gets quotes, and keeps its spelling.",
	Server:  "Never sees the objects, since the build fails.",
	Example: example("images:\n- name: web\n  newTag: 48120e7\n", "images:\n- name: web\n  newTag: \"48120e7\"\n"),
}

func remarksOn(kustomization *render.File) render.Remarks {
	root := kustomization.Root()
	if root.Node == nil {
		return nil
	}
	j := judge{root.Duplicates(decode.DuplicateKey)}
	j.check(root, reflect.TypeFor[types.Kustomization]())
	return j.Remarks
}

// check holds a value against the Go type that kustomize decodes it into.
func (j *judge) check(v render.Value, t reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	wanted, isTyped := kinds[t.Kind()]
	switch {
	case !isTyped || !v.IsSet():
	case v.Kind != wanted:
		j.wrongType(v, wanted)
	case t.Kind() == reflect.Struct:
		j.checkFields(v, fieldsOf(t))
	default:
		for item := range v.Items() {
			j.check(item, t.Elem())
		}
	}
}

var kinds = map[reflect.Kind]syntax.Kind{
	reflect.String: syntax.String, reflect.Bool: syntax.Bool, reflect.Int: syntax.Int, reflect.Int64: syntax.Int,
	reflect.Slice: syntax.List, reflect.Map: syntax.Map, reflect.Struct: syntax.Map,
}

var nouns = map[syntax.Kind]string{
	syntax.String: "a string", syntax.Bool: "a boolean", syntax.Int: "a whole number", syntax.Float: "a number", syntax.List: "a list", syntax.Map: "a map",
}

func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.IsExported() && (name != "" || !field.Anonymous) {
			fields[cmp.Or(name, field.Name)] = field.Type
		}
	}
	return fields
}

func (j *judge) checkFields(v render.Value, fields map[string]reflect.Type) {
	names := slices.Sorted(maps.Keys(fields))
	for entry := range v.Items() {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, entry.Name()) })
		if i >= 0 {
			j.check(entry, fields[names[i]])
			continue
		}
		remark := j.refuse(entry.KeyValue(), "kustomize knows no key %s here", rule.Show(entry.Key))
		meant := schema.Nearest(entry.Name(), names)
		if meant != "" && v.Get(meant) == nil {
			remark.Message += "; did you mean " + meant + "?"
			remark.Repairs = []render.Repair{{At: remark.At, Description: meant, Unsafe: true, Edits: v.Doc.Edits(edit.Rename(entry.Node, meant))}}
		}
	}
}

func (j *judge) wrongType(v render.Value, wanted syntax.Kind) {
	whole, isWhole := v.Int()
	if wanted == syntax.Int && isWhole && whole >= 0 {
		return
	}
	remark := j.refuse(v, "%s is %s, and kustomize wants %s", rule.Label(v.Node), nouns[v.Kind], nouns[wanted])
	switch {
	case wanted == syntax.String && v.IsScalar():
		remark.Repairs = []render.Repair{{At: remark.At, Description: syntax.Quote(v.Text), Edits: v.Doc.Edits(edit.SetString(v.Node, v.Text))}}
	case v.Kind == syntax.String && syntax.Resolve(v.Text) == wanted && json.Valid([]byte(v.Text)):
		remark.Repairs = []render.Repair{{At: remark.At, Description: v.Text, Edits: v.Doc.Edits(edit.Set(v.Node, v.Text))}}
	}
}

func (j *judge) refuse(v render.Value, format string, args ...any) *render.Remark {
	remark := j.Warn(wrongField, v.Spot(), format, args...)
	remark.Severity, remark.Path = rule.Error, v.Doc.Path(v.Doc.Root, v.Node)
	return remark
}
