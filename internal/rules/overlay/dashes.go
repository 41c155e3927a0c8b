package overlay

import (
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

// This file finds the stray dashes whose pieces never reach the server, since kustomize refuses them or drops them.

// identity has the keys of which each item of a list needs one.
type identity []string

func (keys identity) isIn(item render.Value) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return !lacks(item, key) })
}

var settingKeys = map[reflect.Type]identity{
	reflect.TypeFor[types.Patch]():         {"path", "patch"},
	reflect.TypeFor[types.ConfigMapArgs](): {"name"},
	reflect.TypeFor[types.SecretArgs]():    {"name"},
	reflect.TypeFor[types.Replica]():       {"name"},
	reflect.TypeFor[types.Image]():         {"name"},
}

// mergeKeys has the lists of a Pod and a Service that a patch commonly adds to.
var mergeKeys = map[string]identity{
	"containers": {"name"}, "initContainers": {"name"}, "env": {"name"}, "volumes": {"name"},
	"volumeMounts": {"mountPath"}, "ports": {"containerPort", "port"},
}

// splitSettings takes a list of a kustomization, and the type of its items.
func (j *judge) splitSettings(list render.Value, t reflect.Type) {
	keys := settingKeys[t]
	isKnown := func(item *syntax.Node) bool { return hasOnlyFields(item, t) }
	for _, piece := range strayPieces(list, keys, isKnown) {
		if t == reflect.TypeFor[types.Image]() {
			j.strayDash(piece, rule.Warning, "passes over an image without a name")
		} else {
			j.strayDash(piece, rule.Error, "refuses an item without "+rule.OneOf(keys))
		}
	}
}

// SplitResources is for a build whose output lacks a field. A patch for any part of an object mangles the lists with such pieces.
func SplitResources(b *kustomize.Build) []render.Remark {
	var j judge
	if b.Patches() != nil {
		for _, object := range b.Resources() {
			j.splitLists(object)
		}
	}
	return j.Remarks
}

// splitLists takes an object or a strategic patch. Only the lists of built-in kinds are merged by a key.
func (j *judge) splitLists(body render.Value) {
	if !slices.Contains([]string{"v1", "apps/v1", "batch/v1"}, body.Get("apiVersion").Str()) {
		return
	}
	isNoDirective := func(item *syntax.Node) bool { return !strings.HasPrefix(item.First.Name(), "$") }
	for n := range body.Get("spec").All() {
		keys := mergeKeys[n.Name()]
		for _, piece := range strayPieces(body.Doc.Value(n), keys, isNoDirective) {
			j.strayDash(piece, rule.Warning, "cannot merge an item without "+rule.OneOf(keys))
		}
	}
}

// strayPieces gives each item that makes a whole one with those above it, where only one of them has an identity.
func strayPieces(list render.Value, keys identity, mayBePiece func(*syntax.Node) bool) (stray []render.Value) {
	if keys == nil || list.Kind != syntax.List || list.Style != syntax.Block {
		return nil
	}
	var pieces []render.Value
	closeItem := func() {
		if slices.ContainsFunc(pieces, keys.isIn) {
			stray = append(stray, pieces[1:]...)
		}
		pieces = nil
	}
	for item := range list.Items() {
		if item.Kind != syntax.Map || item.First == nil {
			closeItem()
			continue
		}
		collides := func(piece render.Value) bool {
			return keys.isIn(item) && keys.isIn(piece) || shareKey(item.Node, piece.Node)
		}
		goesOn := pieces != nil && !slices.ContainsFunc(pieces, collides) && mayBePiece(item.Node) && mayBePiece(pieces[0].Node)
		if !goesOn {
			closeItem()
		}
		pieces = append(pieces, item)
	}
	closeItem()
	return stray
}

func shareKey(a, b *syntax.Node) bool {
	return a.HasChild(func(entry *syntax.Node) bool { return b.Get(entry.Name()) != nil })
}

// strayDash is never sure, since the piece may be an unfinished item, or belong to the one below.
func (j *judge) strayDash(piece render.Value, severity rule.Severity, effect string) {
	remark := j.Warn(rule.Required, piece.Spot(), "a stray dash before %s splits an item of %s, and kustomize %s", rule.Label(piece.First), rule.Label(piece.Parent), effect)
	remark.Severity, remark.IsCause = severity, true
	offer(remark, piece, rule.Unsafe, "take the dash away", edit.Attach(piece.Node))
	for i := range remark.Repairs {
		remark.Repairs[i].Rewrites = true
	}
}
