package kustomize

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/render"
)

// This file has what the rules may know of a build.

// Kustomizations lists those of the build that are the user's own.
func (b *Build) Kustomizations() (files []*render.File) {
	for _, l := range b.layers {
		isOwn := l.file != nil && l.file.Anchor == nil
		if isOwn && !l.file.IsTemplate() && !slices.Contains(files, l.file) {
			files = append(files, l.file)
		}
	}
	return files
}

type fileKey[T any] struct{ *render.File }

// Memo works a thing of one type out once for a file, however many builds read that.
func Memo[T any](b *Build, file *render.File, make func(*render.File) T) T {
	result, _ := render.Derive(b.files, fileKey[T]{file}, func() (T, error) { return make(file), nil })
	return result
}

// Outside lists the entries that name a file outside their kustomization's folder.
func (b *Build) Outside() []render.Value { return b.outside }

// Beyond lists those that lead out of the repository.
func (b *Build) Beyond() []render.Value { return b.beyond }

// Pairs lists what the generators store.
func (b *Build) Pairs() (pairs []Pair) {
	for _, l := range b.layers {
		for _, g := range l.allGenerators() {
			pairs = append(pairs, b.pairsOf(g)...)
		}
	}
	return pairs
}

// Patches lists the bodies of those that the user's own kustomizations apply.
func (b *Build) Patches() (bodies []render.Value) {
	for _, l := range b.layers {
		if l.home != nil {
			continue
		}
		for _, p := range b.patchesOf(l, l.items("patchesStrategicMerge", "patches")) {
			bodies = append(bodies, p.body)
		}
	}
	return bodies
}

// Resources lists the objects of the build as their files have them.
func (b *Build) Resources() (objects []render.Value) {
	for _, s := range b.sources {
		if s.object != nil {
			objects = append(objects, s.object())
		}
	}
	return objects
}

// Selector is the target of a patch or a replacement.
type Selector struct {
	render.Value
	// IsIdle is set where it surely matches no object of the build.
	IsIdle bool
}

// Selectors lists those of a build that has all its objects.
func (b *Build) Selectors() (selectors []Selector) {
	if b.output.Failure != nil || b.output.Lack != nil || b.hasEmptyResource() {
		return nil
	}
	for _, l := range b.layers {
		var all []render.Value
		for _, entry := range slices.Concat(l.items("patches", "patchesJson6902"), l.transformers) {
			all = append(all, field(entry, "target"))
		}
		for _, replacement := range b.replacementsOf(l, l.items("replacements")) {
			for target := range field(replacement, "targets").Items() {
				all = append(all, field(target, "select"))
			}
		}
		for _, selector := range all {
			if selector.IsSet() {
				selectors = append(selectors, Selector{selector, !b.selectsAny(l, selector)})
			}
		}
	}
	return selectors
}

// hasEmptyResource looks for a file that some later step fills, as `flux bootstrap` does.
func (b *Build) hasEmptyResource() bool {
	return slices.ContainsFunc(b.layers, func(l *layer) bool {
		return slices.ContainsFunc(l.resources, func(r resource) bool { return r.base == nil && b.reads[r.path].Heads() == nil })
	})
}

func (b *Build) selectsAny(l *layer, selector render.Value) bool {
	outputs := map[*source]int{}
	for index, s := range b.origins {
		outputs[s] = index
	}
	return slices.ContainsFunc(b.sources, func(s *source) bool {
		index, isDeployed := outputs[s]
		object := subject{source: s}
		if isDeployed {
			object.head = b.heads[index]
		}
		if !slices.Contains(s.layers, l) || !object.isSelectedBy(selector) {
			return false
		}
		// Only labels and annotations need the tree.
		if isDeployed && field(selector, "labelSelector").Str()+field(selector, "annotationSelector").Str() != "" {
			object.root = b.output.Object(index).Node
		}
		return object.isSelectedBy(selector)
	})
}
