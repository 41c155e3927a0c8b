package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
)

// transform adds what a layer says at the end of a way, in the order of kustomize's transformers.
func (b *Build) transform(l *layer, t *trail) {
	b.patch(l, l.items("patchesStrategicMerge", "patches"), t)
	t.setNames(l.scalar("namespace"), l.scalar("namePrefix"), l.scalar("nameSuffix"))
	pairs := l.items("commonAnnotations")
	for _, entry := range l.items("labels") {
		pairs = slices.AppendSeq(pairs, field(entry, "pairs").Items())
	}
	t.setPairs(append(pairs, l.items("commonLabels")...))
	b.patch(l, l.items("patchesJson6902"), t)
	t.setReplicas(l.items("replicas"))
	t.setImages(l.items("images", "imageTags"))
	b.replace(l, l.items("replacements"), t)
	for _, config := range l.transformers {
		b.transformBy(l, config, t)
	}
}

// transformBy is for a built-in transformer that is configured as an object.
func (b *Build) transformBy(l *layer, config render.Value, t *trail) {
	s := settingsOf(config)
	switch kind := config.Get("kind").Str(); {
	case strings.HasPrefix(kind, "Patch"):
		b.patch(l, []render.Value{config}, t)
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

func (b *Build) patch(l *layer, entries []render.Value, t *trail) {
	for _, entry := range entries {
		for _, p := range b.applying(l, entry, t.subject) {
			p.say(t)
		}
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
