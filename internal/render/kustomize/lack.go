package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
)

// This file builds what a kustomization has of its own, where a remote base or chart is not here.

// maxLocalHalf bounds the objects of such a build, since kustomize's cost grows with their square.
const maxLocalHalf = 500

// doWithout goes on without an entry that only brings objects. Any other may change those that are here.
func (w *walker) doWithout(l *layer, entry render.Value, failure *render.Failure) {
	bringsObjects := entry.Node != nil && slices.Contains([]string{"resources", "bases", "helmcharts"}, strings.ToLower(entry.Parent.Name()))
	isChart := slices.ContainsFunc(l.charts, func(chart *inflated) bool { return entry.Node != nil && chart.step == entry })
	if failure.Cause != render.Unavailable || !bringsObjects && !isChart {
		w.keep(failure)
		return
	}
	w.lack, l.lacksObjects = cmp.Or(w.lack, failure), true
	w.omit(l, entry)
}

func (w *walker) omit(l *layer, entry render.Value) { w.omitted[entry.Node], l.isEdited = true, true }

// omitUnmatched leaves out the patches for objects that are not here. It reports whether a layer lacks any, given that its user does.
func (b *Build) omitUnmatched(l *layer, lacksObjects bool) bool {
	lacksObjects = lacksObjects || l.lacksObjects
	for _, r := range l.resources {
		if r.base != nil {
			lacksObjects = b.omitUnmatched(r.base, false) || lacksObjects
		}
	}
	for _, component := range l.components {
		lacksObjects = b.omitUnmatched(component, lacksObjects)
	}
	for _, entry := range l.items("patchesStrategicMerge", "patches", "patchesJson6902") {
		if lacksObjects {
			b.narrow(l, entry)
		}
	}
	for _, entry := range l.items("replicas") {
		isNamed := func(s *source) bool {
			return slices.Contains(s.names, field(entry, "name").Str()) && hasReplicas(s.Kind)
		}
		if lacksObjects && !slices.ContainsFunc(b.sources, isNamed) {
			b.omit(l, entry)
		}
	}
	return lacksObjects
}

func hasReplicas(kind string) bool {
	return slices.Contains([]string{"Deployment", "ReplicaSet", "ReplicationController", "StatefulSet"}, kind)
}

// narrow keeps of an entry the patches that meet an object.
func (b *Build) narrow(l *layer, entry render.Value) {
	patches := b.patchesOf(l, []render.Value{entry})
	var texts []string
	for _, p := range patches {
		meets := func(s *source) bool { return slices.Contains(s.layers, l) && p.applies(subject{source: s}) }
		if slices.ContainsFunc(b.sources, meets) {
			texts = append(texts, p.body.Doc.Text)
		}
	}
	if len(texts) == len(patches) {
		return
	}
	path := cmp.Or(l.paths[entry.Node], l.paths[field(entry, "path").Node])
	b.unapplied[path] = true
	switch {
	case texts == nil:
		b.omit(l, entry)
	case path != "" && b.hollows != nil:
		b.hollows[path] = strings.Join(texts, "\n---\n")
	}
}

// excuse takes a failure for want of what is lacking, unless it is in the text of a resource, or a JSON Patch fails on an object that is here.
func (b *Build) excuse(failure *render.Failure) *render.Failure {
	if b.lack == nil && b.output.Lack == nil || strings.Contains(failure.Message, "operation does not apply") || b.isResource(failure.At.File.Path) {
		return failure
	}
	if b.lack != nil {
		return b.lack
	}
	return render.FailHarmlessly(render.Unavailable, b.job.At, b.output.Lack.Why)
}

func (b *Build) isResource(path string) bool {
	return slices.ContainsFunc(b.layers, func(l *layer) bool {
		return slices.ContainsFunc(l.resources, func(r resource) bool { return r.path == path })
	})
}

// noteLack leaves the patches that were not applied to be judged alone.
func (b *Build) noteLack() {
	b.output.Covers = slices.DeleteFunc(b.output.Covers, func(path string) bool { return b.unapplied[path] })
	if b.lack != nil {
		mayPatch := func(at render.Spot) bool { return !b.isResource(at.File.Path) }
		b.output.Lack = (&render.Lack{Why: b.lack.Message, Reaches: mayPatch}).And(b.output.Lack)
	}
}
