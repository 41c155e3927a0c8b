package helm

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
)

// This file says what a render that lacks a dependency has not shown.

// MayBeReadUnseen reports whether a chart that is not here may read a value.
func (r *Rendering) MayBeReadUnseen(path []string) bool {
	m := r.missing
	return m != nil && (m.isLibrary || m.sharesValue(path) || slices.Contains(path, "global"))
}

// lack gives nil where all is here.
func (r *Rendering) lack() *render.Lack {
	if r.missing == nil {
		return nil
	}
	unseen := sync.OnceValue(func() []render.Spot { return append(r.valuesForMissing(), r.valuesOfLeftOut()...) })
	return &render.Lack{Why: r.missing.failure.Message, Reaches: func(at render.Spot) bool {
		if IsInTemplates(at.File.Path) {
			return r.request.Without != nil && strings.HasPrefix(filepath.Base(at.File.Path), "_")
		}
		return r.missing.isLibrary || slices.ContainsFunc(unseen(), at.Meets)
	}}
}

// valuesOfLeftOut gives those that the templates read which were left out.
func (r *Rendering) valuesOfLeftOut() (spots []render.Spot) {
	for u := range r.allUses() {
		if !r.request.Without[cmp.Or(u.Root, u.Site).File] || u.How >= flow.Called || u.steps[0] != "Values" {
			continue
		}
		for _, value := range r.Values().matching(u.steps[1:]) {
			if value.Doc != nil {
				spots = append(spots, value.Whole()...)
			}
		}
	}
	return spots
}

// valuesForMissing gives all that is written for the charts that are not here.
func (r *Rendering) valuesForMissing() (spots []render.Spot) {
	for root := range r.Sources() {
		for _, path := range append(slices.Clip(r.missing.paths), []string{"global"}) {
			// A subchart's own values start further down.
			for start := range path {
				if value := root.Field(path[start:]...); value.Node != nil {
					spots = append(append(spots, value.KeyValue().Spot()), value.Whole()...)
				}
			}
		}
	}
	return spots
}
