package deployed

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/explore"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
)

// This file looks into the branches that a repair reaches, and that no set of values takes.

// mostWitnesses bounds the variants of one reader.
const mostWitnesses = 8

// witnessed gives the branches of some variants of a reader, for which the edits hold as they do for the readers themselves.
func (s *state) witnessed(before *review, unseen []render.Branch, readers []*review, edits []render.Edit, next *state) (branches []render.Branch) {
	for _, t := range s.variantsOf(before, unseen) {
		witness, after := s.reviewOf(t), next.reviewOf(t)
		if err := witness.judge(); err != nil {
			s.Outputs.Abort(err)
			return nil
		}
		if !witness.isUnseen() && after.render() == nil && newExpectation(edits, append(slices.Clip(readers), witness)).weigh(witness, after) == holds {
			branches = append(branches, branchesOf(witness, after, edits)...)
		}
	}
	return branches
}

type variantKey struct {
	of        *render.Target
	arguments string
}

func (s *state) variantsOf(v *review, unseen []render.Branch) (targets []*render.Target) {
	v.output.Lock()
	defer v.output.Unlock()
	for _, stage := range v.output.Stages {
		chart, isChart := stage.(*helm.Rendering)
		if !isChart || v.isUnseen() {
			continue
		}
		arms := armsAmong(chart, unseen)
		if arms == nil {
			continue
		}
		variants, err := s.guides.Value(chart, func() explore.Guide { return explore.GuideFor(chart) }).VariantsTo(arms)
		s.Outputs.AbortUnlessRefused(err)
		for _, variant := range variants[:min(len(variants), mostWitnesses)] {
			key := variantKey{v.Target, strings.Join(variant.Arguments(), "\x00")}
			targets = append(targets, s.variants.Value(key, func() *render.Target { return v.With(variant) }))
		}
	}
	return targets
}

func armsAmong(chart *helm.Rendering, branches []render.Branch) (arms []execute.Arm) {
	for _, b := range branches {
		if arm, isOne := chart.ArmOf(b.BranchID); isOne {
			arms = append(arms, arm)
		}
	}
	return arms
}
