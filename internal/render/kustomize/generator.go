package kustomize

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
)

// generator is the entry that makes a ConfigMap or a Secret.
type generator struct {
	render.Value
	kind  string
	layer *layer
}

func (l *layer) allGenerators() (generators []generator) {
	for _, kind := range []string{"ConfigMap", "Secret"} {
		for _, entry := range l.items(kind + "Generator") {
			generators = append(generators, generator{entry, kind, l})
		}
	}
	for _, config := range l.generators {
		generators = append(generators, generator{config, strings.TrimSuffix(config.Get("kind").Str(), "Generator"), l})
	}
	return generators
}

func (g generator) nameValue() render.Value {
	return cmp.Or(present(field(g.Value, "name")), present(g.Field("metadata", "name")), g.Value)
}

func present(v render.Value) render.Value {
	if v.Node == nil {
		return render.Value{}
	}
	return v
}

func (g generator) name() string { return g.nameValue().Str() }

func (g generator) changesAnother() bool {
	behavior := field(g.Value, "behavior").Str()
	return behavior == "merge" || behavior == "replace"
}

// Pair is a key of a generated object, with the places of its name and its value.
type Pair struct {
	Key          string
	KeyAt, Value render.Spot
	// InEnvFile is set where the value is stored just as it is written.
	InEnvFile bool
}

func (b *Build) envFilesOf(g generator) (files []*render.File) {
	s := settingsOf(g.Value)
	for _, entry := range append(s.items("envs"), s.scalar("env")) {
		if file := b.reads[g.layer.paths[entry.Node]]; file != nil {
			files = append(files, file)
		}
	}
	return files
}

func (b *Build) pairsOf(g generator) (pairs []Pair) {
	for _, file := range b.envFilesOf(g) {
		pairs = append(pairs, envPairs(file)...)
	}
	s := settingsOf(g.Value)
	for _, entry := range s.items("literals") {
		key, _, _ := strings.Cut(entry.Str(), "=")
		pairs = append(pairs, Pair{Key: key, KeyAt: entry.Spot(), Value: entry.Spot()})
	}
	for _, entry := range s.items("files") {
		key, _, hasKey := strings.Cut(entry.Str(), "=")
		if !hasKey {
			key = filepath.Base(key)
		}
		if file := b.reads[g.layer.paths[entry.Node]]; file != nil {
			pairs = append(pairs, Pair{Key: key, KeyAt: entry.Spot(), Value: file.Line(1)})
		}
	}
	return pairs
}

func envPairs(file *render.File) (pairs []Pair) {
	offset := 0
	for line := range strings.Lines(file.Text) {
		text := strings.TrimLeft(line, "\ufeff \t")
		start := offset + len(line) - len(text)
		offset += len(line)
		key, value, hasValue := strings.Cut(strings.TrimRight(text, "\r\n"), "=")
		if !hasValue || strings.HasPrefix(key, "#") {
			continue
		}
		keyAt := render.Spot{File: file, Start: start, End: start + len(key)}
		valueAt := render.Spot{File: file, Start: keyAt.End + 1, End: keyAt.End + 1 + len(value)}
		pairs = append(pairs, Pair{Key: key, KeyAt: keyAt, Value: valueAt, InEnvFile: true})
	}
	return pairs
}

// generate adds what a generator says at the end of a way.
func (b *Build) generate(g generator, t *trail) {
	steps := t.steps()
	switch {
	case len(steps) == 2 && (steps[0] == "data" || steps[0] == "binaryData"):
		for _, pair := range b.pairsOf(g) {
			if pair.Key == steps[1] && t.Node.IsKey() {
				t.addPlace(pair.KeyAt, theGenerator)
			} else if pair.Key == steps[1] {
				t.addPlace(pair.Value, theGenerator)
			}
		}
	case len(steps) == 3 && steps[0] == "metadata":
		t.add(g.layer.scalar("generatorOptions"), t.way[1:], theGenerator)
		t.add(field(g.Value, "options"), t.way[1:], theGenerator)
	case len(steps) == 2 && steps[1] == "name":
		t.addPlace(g.nameValue().Spot(), theGenerator)
	case len(steps) > 0 && t.way[len(steps)-1].IsScalar():
		t.add(field(g.Value, steps[len(steps)-1]), nil, theGenerator)
	}
}
