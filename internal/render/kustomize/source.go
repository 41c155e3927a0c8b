package kustomize

import (
	"cmp"
	"slices"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// source is an object as it goes into a build.
type source struct {
	// Head has the name that it starts with.
	render.Head
	file *render.File
	// object gives it, unless it is generated.
	object func() render.Value
	// generators has those that make it, or that merge into it.
	generators []generator
	// layers has the kustomizations that change it, in the order in which they do.
	layers []*layer
	// names has each that it gets on that way.
	names     []string
	fromChart bool
	// isGuess is as in render.Rendered.
	isGuess bool
}

// accumulate follows kustomize's accumulateTarget. A component goes on from what its user has gathered.
func (b *Build) accumulate(l *layer, sources []*source) []*source {
	add := func(s *source) {
		s.names = []string{s.Name}
		sources = append(sources, s)
	}
	for _, r := range l.resources {
		if r.base != nil {
			sources = append(sources, b.accumulate(r.base, nil)...)
			continue
		}
		file := b.reads[r.path]
		for i, head := range file.Heads() {
			add(&source{Head: head, file: file, object: func() render.Value { return file.Object(i) }})
		}
	}
	for _, chart := range l.charts {
		for _, index := range chart.objects() {
			object := chart.output.Object(index)
			add(&source{
				Head: render.HeadOf(object.Node), file: object.Doc.File, object: func() render.Value { return object },
				fromChart: true, isGuess: chart.output.Documents[index].IsGuess,
			})
		}
	}
	for _, g := range l.allGenerators() {
		i := slices.IndexFunc(sources, func(s *source) bool { return s.Kind == g.kind && slices.Contains(s.names, g.name()) })
		if i >= 0 && g.changesAnother() {
			sources[i].generators = append(sources[i].generators, g)
			continue
		}
		if g.changesAnother() && (b.lack != nil || b.output.Lack != nil) {
			b.omit(l, g.Value) // what it changes is not here
			continue
		}
		add(&source{Head: render.Head{APIVersion: "v1", Kind: g.kind, Name: g.name()}, file: g.Doc.File, generators: []generator{g}})
	}
	for _, component := range l.components {
		sources = b.accumulate(component, sources)
	}
	prefix, suffix := l.scalar("namePrefix").Str(), l.scalar("nameSuffix").Str()
	for _, s := range sources {
		s.layers = append(s.layers, l)
		if prefix+suffix != "" {
			s.names = append(s.names, prefix+s.names[len(s.names)-1]+suffix)
		}
	}
	return sources
}

// namespace gives the one that the object ends in, unless a patch has a say.
func (s *source) namespace() string {
	namespace := s.Namespace
	for _, l := range s.layers {
		namespace = cmp.Or(l.scalar("namespace").Str(), namespace)
	}
	return namespace
}

type kindAndName struct{ kind, name string }

func indexByName(sources []*source) map[kindAndName][]*source {
	index := map[kindAndName][]*source{}
	for _, s := range sources {
		// Some kinds keep their first name whatever the prefix.
		for _, name := range slices.Compact([]string{s.Name, s.names[len(s.names)-1]}) {
			index[kindAndName{s.Kind, name}] = append(index[kindAndName{s.Kind, name}], s)
		}
	}
	return index
}

var hashSuffix = lazy.Regexp(`-[245-9bcdfghkmt]{10}\b`)

// WithoutHash takes off the names in a text what a generator adds for their content.
func WithoutHash(text string) string { return hashSuffix().ReplaceAllLiteralString(text, "") }

// sourceOf goes by kind and name. Where a patch has changed those, or several fit, it takes the one that is most alike.
func (b *Build) sourceOf(head render.Head, text string, byName map[kindAndName][]*source, byKind map[string][]*source) *source {
	candidates := byName[kindAndName{head.Kind, head.Name}]
	if candidates == nil {
		candidates = byName[kindAndName{head.Kind, WithoutHash(head.Name)}]
	}
	if candidates == nil {
		candidates = byKind[head.Kind]
	}
	if candidates == nil {
		candidates = b.sources
	}
	if len(candidates) == 1 {
		return candidates[0]
	}
	root := new(syntax.Parser).YAML(text).Root
	best, most := &source{file: b.job.At.File, layers: []*layer{b.root}}, -1
	for _, s := range candidates {
		score := 0
		if s.object != nil {
			score = likeness(s.object().Node, root)
		}
		if s.namespace() == head.Namespace {
			score += decisive
		}
		if s.names[len(s.names)-1] == WithoutHash(head.Name) {
			score += decisive
		}
		if score > most {
			best, most = s, score
		}
	}
	return best
}

// readsOf narrows the files of the build to those that may shape one object.
func (b *Build) readsOf(s *source) func(string) bool {
	takesFromOthers := func(l *layer) bool { return l.items("replacements", "vars") != nil || l.transformers != nil }
	if s.fromChart || slices.ContainsFunc(s.layers, takesFromOthers) {
		return nil
	}
	return func(path string) bool {
		return path == s.file.Path || slices.ContainsFunc(s.layers, func(l *layer) bool { return slices.Contains(l.reads, path) })
	}
}
