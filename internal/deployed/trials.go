package deployed

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
)

// This file finds the proposals that hold, with as few renders as it can.

// maxRoundsOfTrials bounds the search for the repairs that spoil a batch.
const maxRoundsOfTrials = 128

// batch is proposals of one target. Those of others are kept apart, so that its failure costs them nothing.
type batch []*proposal

// groups puts the batches together whose edits stand side by side, as the values of many releases in one build or file do.
// Each trial renders all of those, so they take turns no more than they must.
func groups(proposals []*proposal) (groups [][]batch) {
	type place struct {
		owner, parent *render.Target
		file          string
	}
	type member struct {
		place
		owner *render.Target
	}
	groupAt, batchAt := map[place]int{}, map[member]int{}
	for _, p := range proposals {
		owner, path := p.claims[0].review.Target, p.edits[0].File.Path
		at := place{owner: owner}
		switch isPointer := !owner.Sources.Has(path); {
		case isPointer && owner.Pointer() != nil && owner.Pointer().Target != nil:
			at = place{parent: owner.Pointer().Target}
		case isPointer, owner.OwnParts != nil && path == owner.Home():
			at = place{file: path}
		}
		if _, isKnown := groupAt[at]; !isKnown {
			groupAt[at], groups = len(groups), append(groups, nil)
		}
		group := &groups[groupAt[at]]
		if _, isKnown := batchAt[member{at, owner}]; !isKnown {
			batchAt[member{at, owner}], *group = len(*group), append(*group, nil)
		}
		own := &(*group)[batchAt[member{at, owner}]]
		*own = append(*own, p)
	}
	return groups
}

// sift halves each batch until its parts hold, and marks those. A round tries one part of each.
func (s *state) sift(group []batch) error {
	waiting := make([][]batch, len(group))
	for i, whole := range group {
		waiting[i] = []batch{whole}
	}
	for round := 0; round < maxRoundsOfTrials && len(waiting) > 0; round++ {
		var parts []batch
		for _, queue := range waiting {
			parts = append(parts, queue[0])
		}
		if err := s.tryTogether(parts); err != nil {
			return err
		}
		for i, part := range parts {
			waiting[i] = waiting[i][1:]
			if part[0].outcome == untried {
				waiting[i] = append(waiting[i], part[:len(part)/2], part[len(part)/2:])
			}
		}
		waiting = slices.DeleteFunc(waiting, func(queue []batch) bool { return len(queue) == 0 })
	}
	return nil
}

// tryTogether settles each part, or leaves it untried if it has to be halved.
// A part is marked as holding only by a trial in which no reader fails.
func (s *state) tryTogether(parts []batch) error {
	if len(parts) == 0 {
		return nil
	}
	edits := editsOf(slices.Concat(parts...))
	t, err := s.try(edits, len(parts) == 1)
	if err != nil {
		return err
	}
	if len(parts) == 1 {
		s.settle(parts, edits, t, func(batch) outcome { return t.worst })
		return nil
	}

	blamed := slices.DeleteFunc(slices.Clone(parts), func(part batch) bool { return t.ownOutcome(part) != fails })
	switch {
	case len(blamed) > 0:
		s.settle(blamed, edits, t, t.ownOutcome)
		return s.tryTogether(slices.DeleteFunc(slices.Clone(parts), func(part batch) bool { return t.ownOutcome(part) == fails }))
	case t.isExplainedBy(parts):
		s.settle(parts, edits, t, t.ownOutcome)
		return nil
	}
	return errors.Join(s.tryTogether(parts[:len(parts)/2]), s.tryTogether(parts[len(parts)/2:]))
}

func (s *state) settle(parts []batch, edits []render.Edit, t trial, outcomeOf func(batch) outcome) {
	var proven []*proposal
	for _, part := range parts {
		result := outcomeOf(part)
		if result != holds && len(part) > 1 {
			continue
		}
		for _, p := range part {
			p.outcome = result
		}
		if result != fails {
			proven = append(proven, part...)
		}
	}
	if proven != nil {
		s.doubt(proven, edits, t.next)
	}
}

// trial is what rendering again says of some edits.
type trial struct {
	next  *state
	worst outcome
	// spoiled has the readers for which they do not simply hold.
	spoiled map[*review]outcome
}

// ownOutcome is that in the targets which a part is meant to repair.
func (t trial) ownOutcome(part batch) outcome {
	worst := holds
	for _, p := range part {
		for _, c := range p.claims {
			worst = max(worst, t.spoiled[c.review])
		}
	}
	return worst
}

// isExplainedBy reports whether each reader that is spoiled has a part of its own to answer for that.
func (t trial) isExplainedBy(parts []batch) bool {
	unexplained := maps.Clone(t.spoiled)
	for _, p := range slices.Concat(parts...) {
		for _, c := range p.claims {
			delete(unexplained, c.review)
		}
	}
	return t.worst != fails && len(unexplained) == 0
}

// try takes distinct edits. They fail unless every target that reads them changes just as intended.
func (s *state) try(edits []render.Edit, stopsAtFailure bool) (trial, error) {
	if overlap(edits) {
		return trial{worst: fails}, nil
	}
	readers := s.judgesOf(edits)
	for _, before := range readers {
		if err := before.judge(); err != nil || s.isPastLimit(before, edits) {
			return trial{worst: fails}, err
		}
	}

	t := trial{next: s.after(edits), worst: holds, spoiled: map[*review]outcome{}}
	change := newExpectation(edits, readers)
	var mutex sync.Mutex
	var hasFailed atomic.Bool
	err := parallel.Try(readers, func(before *review) error {
		if stopsAtFailure && hasFailed.Load() {
			return nil
		}
		after := t.next.reviewOf(before.Target)
		if err := after.render(); err != nil {
			return err
		}
		result := change.weigh(before, after)
		if s.isPastLimit(after, edits) {
			result = fails
		}
		mutex.Lock()
		defer mutex.Unlock()
		if result != holds {
			t.spoiled[before], t.worst = result, max(t.worst, result)
			hasFailed.Store(t.worst == fails)
		}
		return nil
	})
	return t, err
}

func overlap(sorted []render.Edit) bool {
	for i := 1; i < len(sorted); i++ {
		a, b := sorted[i-1], sorted[i]
		if a.File.Path == b.File.Path && (b.Start < a.End || b.Start == a.Start) {
			return true
		}
	}
	return false
}
