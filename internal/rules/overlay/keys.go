package overlay

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file repairs the keys that kustomize does not know, and a kustomization's own kind and version.

// otherNames has the words that people take for a field, and which are not near to its spelling.
var otherNames = map[string]string{
	"annotations": "commonAnnotations", "prefix": "namePrefix", "suffix": "nameSuffix",
	"tag": "newTag", "replicas": "count", "envFile": "envs", "envFiles": "envs", "file": "path",
}

func (j *judge) unknownKey(entry render.Value, t, outer reflect.Type) {
	key, holder := entry.Name(), entry.Doc.Value(entry.Parent)
	remark := j.refuse(entry.KeyValue(), "kustomize knows no key %s here", rule.Show(entry.Key))
	meant := otherNames[key]
	if fieldOf(t, meant) == nil {
		meant = schema.Nearest(key, slices.Collect(maps.Keys(fieldsOf(t))))
	}
	switch {
	case key == "apiVersion" && t == reflect.TypeFor[types.Selector]():
		remark.Message += "; a target has group and version"
		splitVersion(remark, entry)
	case meant != "" && lacks(holder, meant):
		remark.Message += "; did you mean " + meant + "?"
		onlyJointsDiffer := schema.Fold(key) == schema.Fold(meant)
		offer(remark, entry, rule.SafeIf(onlyJointsDiffer), meant, edit.Rename(entry.Node, meant))
	default:
		moveKey(remark, entry, t, outer)
	}
}

func lacks(v render.Value, key string) bool { return v.FieldInAnyCase(key).Node == nil }

func splitVersion(remark *render.Remark, entry render.Value) {
	target := entry.Doc.Value(entry.Parent)
	group, version := schema.SplitAPIVersion(entry.Str())
	if version == "" || !lacks(target, "group") || !lacks(target, "version") {
		return
	}
	intents := []edit.Intent{edit.Rename(entry.Node, "version")}
	if group != "" {
		intents = append(intents, edit.SetString(entry.Node, version), edit.InsertFirst(target.Node, syntax.Quote(group), "group"))
	}
	// Without a group, a target matches its kind in any.
	offer(remark, entry, rule.SafeIf(group != ""), "write group and version", intents...)
}

// moveKey offers the one place that has the key, one level up or down.
func moveKey(remark *render.Remark, entry render.Value, t, outer reflect.Type) {
	key, holder := entry.Name(), entry.Doc.Value(entry.Parent)
	var moves []edit.Intent
	var description string
	if holder.Key != nil && outer != nil && fieldOf(outer, key) != nil && lacks(entry.Doc.Value(holder.Parent), key) {
		moves, description = append(moves, edit.Move(entry.Node, holder.Parent, key)), "move it out of "+holder.Name()
	}
	for name, field := range fieldsOf(t) {
		switch sibling := holder.FieldInAnyCase(name); {
		case fieldOf(field, key) == nil || name == "metadata":
		case sibling.Node == nil:
			moves, description = append(moves, edit.Move(entry.Node, holder.Node, name, key)), "move it under "+name
		case sibling.Kind == syntax.Null, sibling.Kind == syntax.Map && lacks(sibling, key):
			moves, description = append(moves, edit.Move(entry.Node, sibling.Node, key)), "move it under "+name
		}
	}
	if len(moves) == 1 {
		offer(remark, entry, rule.Unsafe, description, moves...)
	}
}

var versionsOfKinds = map[string]string{types.KustomizationKind: types.KustomizationVersion, types.ComponentKind: types.ComponentVersion}

// checkHead mirrors Kustomization.EnforceFields. A value that is no string has a remark for its type.
func (j *judge) checkHead(root render.Value) {
	kind, apiVersion := root.FieldInAnyCase("kind"), root.FieldInAnyCase("apiVersion")
	name := cmp.Or(kind.Str(), types.KustomizationKind)
	if versionsOfKinds[name] == "" && kind.Kind == syntax.String {
		name = j.wrongKind(kind)
	}
	wanted := versionsOfKinds[name]
	isWritten := apiVersion.Type() == syntax.String && apiVersion.Text != ""
	if wanted == "" || !isWritten || apiVersion.Text == wanted {
		return
	}
	remark := j.refuse(apiVersion, "the apiVersion of a %s must be %s", name, wanted)
	remark.IsHarmless = true
	mayBeComponent := apiVersion.Text == types.ComponentVersion
	offer(remark, apiVersion, rule.SafeIf(!mayBeComponent), syntax.Quote(wanted), edit.SetString(apiVersion.Node, wanted))
}

// wrongKind gives the one that is meant, or "".
func (j *judge) wrongKind(kind render.Value) (meant string) {
	names := slices.Sorted(maps.Keys(versionsOfKinds))
	remark := j.refuse(kind, "kind must be %s", rule.OneOf(names))
	remark.IsHarmless = true
	meant = schema.Nearest(kind.Text, names)
	if strings.HasPrefix(strings.ToLower(kind.Text), "kustom") {
		meant = types.KustomizationKind
	}
	if meant != "" {
		offer(remark, kind, rule.SafeIf(strings.EqualFold(kind.Text, meant)), syntax.Quote(meant), edit.SetString(kind.Node, meant))
	}
	return meant
}
