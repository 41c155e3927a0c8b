package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// instructions is what a layer's own transformers are told. Each value that is traced goes through them.
type instructions struct {
	// patches and jsonPatches are those that may be for one object.
	patches, jsonPatches                  []patch
	namespace, prefix, suffix             render.Value
	pairs, replicas, images, replacements []render.Value
}

type objectInLayer struct {
	layer  *layer
	source *source
	root   *syntax.Node
}

func (b *Build) instructionsOf(l *layer, s subject) *instructions {
	key := objectInLayer{l, s.source, s.root}
	if b.instructions[key] != nil {
		return b.instructions[key]
	}
	pairs := l.items("commonAnnotations")
	for _, entry := range l.items("labels") {
		pairs = slices.AppendSeq(pairs, field(entry, "pairs").Items())
	}
	own := &instructions{
		patches: b.applying(l, l.items("patchesStrategicMerge", "patches"), s), jsonPatches: b.applying(l, l.items("patchesJson6902"), s),
		namespace: l.scalar("namespace"), prefix: l.scalar("namePrefix"), suffix: l.scalar("nameSuffix"),
		pairs: append(pairs, l.items("commonLabels")...), replicas: l.items("replicas"), images: l.items("images", "imageTags"), replacements: l.items("replacements"),
	}
	b.instructions[key] = own
	return own
}

// transform adds what a layer says at the end of a way, in the order of kustomize's transformers.
func (b *Build) transform(l *layer, t *trail) {
	own := b.instructionsOf(l, t.subject)
	t.patch(own.patches)
	t.setNames(own.namespace, own.prefix, own.suffix)
	t.setPairs(own.pairs)
	t.patch(own.jsonPatches)
	t.setReplicas(own.replicas)
	t.setImages(own.images)
	b.replace(l, own.replacements, t)
	for _, config := range l.transformers {
		b.transformBy(l, config, t)
	}
}

// transformBy is for a built-in transformer that is configured as an object.
func (b *Build) transformBy(l *layer, config render.Value, t *trail) {
	s := settingsOf(config)
	switch kind := config.Get("kind").Str(); {
	case strings.HasPrefix(kind, "Patch"):
		t.patch(b.applying(l, []render.Value{config}, t.subject))
	case kind == "NamespaceTransformer":
		t.setNames(config.Field("metadata", "namespace"), render.Value{}, render.Value{})
	default:
		t.setNames(render.Value{}, s.scalar("prefix"), s.scalar("suffix"))
		t.setPairs(s.items("labels", "annotations"))
		t.setReplicas(s["replica"])
		t.setImages(s["imagetag"])
		b.replace(l, s.items("replacements"), t)
	}
}

func (t *trail) patch(patches []patch) {
	for _, p := range patches {
		p.say(t)
	}
}

func (t *trail) setNames(namespace, prefix, suffix render.Value) {
	n := t.value()
	if t.Node.IsKey() || !n.IsScalar() {
		return
	}
	isNamespace := n.Name() == "namespace" || t.Kind == "Namespace" && t.isHead()
	if isNamespace && agrees(namespace.Node, n) {
		t.add(namespace, nil, theSetting)
	}
	isName := t.isHead() && n.Name() == "name"
	for _, part := range []render.Value{prefix, suffix} {
		if isName && isOdd(part.Str()) {
			t.addPlace(part.Spot(), theSetting)
		}
	}
}

// isOdd reports whether a part of a name has what most names must not.
func isOdd(text string) bool {
	return strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-") != ""
}

func (t *trail) setPairs(pairs []render.Value) {
	n := t.value()
	if !slices.Contains([]string{"labels", "annotations", "matchLabels", "selector"}, n.Parent.Name()) {
		return
	}
	for _, pair := range pairs {
		if pair.Name() == n.Name() && agrees(pair.Node, n) {
			t.add(pair, nil, theSetting)
		}
	}
}

func (t *trail) setReplicas(entries []render.Value) {
	for _, entry := range entries {
		if slices.Equal(t.steps(), []string{"spec", "replicas"}) && slices.Contains(t.names, field(entry, "name").Str()) {
			t.add(field(entry, "count"), nil, theSetting)
		}
	}
}

func (t *trail) setImages(entries []render.Value) {
	n := t.value()
	if n.Name() != "image" || t.Node.IsKey() {
		return
	}
	for _, entry := range entries {
		s := settingsOf(entry)
		name := cmp.Or(s.scalar("newName").Str(), s.scalar("name").Str())
		rest, isNamed := strings.CutPrefix(n.Str(), name)
		isWholeName := rest == "" || rest[0] == ':' || rest[0] == '@'
		if name != "" && isNamed && isWholeName {
			t.addPlace(cmp.Or(s.scalar("newTag"), s.scalar("newName"), entry).Spot(), theSetting)
		}
	}
}
