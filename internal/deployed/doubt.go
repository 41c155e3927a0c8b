package deployed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// What was not rendered proves nothing. This file finds what some edits reach, and no render has shown.

// doubt is a part of the sources whose edits reach such a place.
type doubt struct {
	edited  render.Spot
	reaches render.Related
}

const (
	unseenBranch = "with other values, the fix may also change the output here, which is not tested"
	unseenTarget = "the fix reaches a target that stops here"
	unseenValues = "the fix reaches a target whose values are not all known"
	unseenPart   = "the fix reaches a part of this target that is not here"
)

// doubt marks the proposals among some that hold together.
func (s *state) doubt(proposals []*proposal, edits []render.Edit, next *state) {
	var doubts []doubt
	var branches []render.Branch
	read, readers := s.editsByReader(edits), s.readersOfAll(edits)
	for _, before := range readers {
		after, own := next.reviewOf(before.Target), read[before]
		doubts = append(doubts, s.doubtsOf(before, after, own)...)
		branches = append(branches, branchesOf(before, after, own)...)
	}
	mark(proposals, doubts)
	left := unseen(branches)
	hopeful := slices.DeleteFunc(slices.Clone(proposals), func(p *proposal) bool {
		own := reachedBy(left, p.edits)
		return !p.isSafe() || own == nil || slices.ContainsFunc(own, func(b render.Branch) bool { return b.NeedsRealValues })
	})
	mark(proposals, doubtsAbout(left))
	if len(hopeful) > 0 {
		s.lookFurther(hopeful, branches)
	}
}

func mark(proposals []*proposal, doubts []doubt) {
	for _, p := range proposals {
		if i := slices.IndexFunc(doubts, func(d doubt) bool { return d.edited.MeetsAny(p.edits) }); i >= 0 && p.doubt == nil {
			p.doubt = &doubts[i].reaches
		}
	}
}

func reachedBy(branches []render.Branch, edits []render.Edit) (own []render.Branch) {
	for _, b := range branches {
		if b.Changed.MeetsAny(edits) {
			own = append(own, b)
		}
	}
	return own
}

// lookFurther takes the doubt off the proposals whose branches some variants show. One that does harm there must not keep the others in doubt.
func (s *state) lookFurther(proposals []*proposal, branches []render.Branch) {
	edits := editsOf(proposals)
	branches = reachedBy(branches, edits)
	left, next, readers := unseen(branches), s.after(edits), s.readersOfAll(edits)
	for i := 0; i < min(len(readers), mostWitnesses) && left != nil; i++ {
		branches = append(branches, s.witnessed(readers[i], left, readers, edits, next)...)
		left = unseen(branches)
	}
	for _, p := range proposals {
		p.doubt = nil
	}
	mark(proposals, doubtsAbout(left))
	doubted := slices.DeleteFunc(slices.Clone(proposals), func(p *proposal) bool { return p.doubt == nil })
	for half := range slices.Chunk(doubted, (len(proposals)+1)/2) {
		if len(proposals) > 1 {
			s.lookFurther(half, branches)
		}
	}
}

// editsByReader takes distinct edits. The readers of just one file share its part of them.
func (s *state) editsByReader(edits []render.Edit) map[*review][]render.Edit {
	read := map[*review][]render.Edit{}
	for len(edits) > 0 {
		path, count := edits[0].File.Path, 1
		for count < len(edits) && edits[count].File.Path == path {
			count++
		}
		for _, v := range s.readersOf(path) {
			if read[v] == nil {
				read[v] = edits[:count:count]
			} else {
				read[v] = append(read[v], edits[:count]...)
			}
		}
		edits = edits[count:]
	}
	return read
}

// doubtsOf is for a reader that does not render, or not with all of its values.
func (s *state) doubtsOf(before, after *review, edits []render.Edit) (doubts []doubt) {
	if !after.isUnseen() && before.output.WhyPartial() == "" {
		return nil
	}
	isSame := func(a, b render.Use) bool { return syntax.Equal(a.Node, b.Node) }
	isSteeredAnew := !slices.EqualFunc(before.output.Uses, after.output.Uses, isSame)
	for _, e := range edits {
		isRead := slices.ContainsFunc(before.PartsOf(s.files(), e.File), e.Meets)
		switch {
		case after.isUnseen() && (isRead || isSteeredAnew):
			at := cmp.Or(before.output.Failure, after.output.Failure).At
			doubts = append(doubts, doubt{e.Spot, render.Related{Spot: at, Message: unseenTarget}})
		case isRead && before.output.Gap.HangsOn(e.Spot):
			doubts = append(doubts, before.doubtAtHome(e, unseenValues))
		case (isRead || isSteeredAnew) && before.output.ReachesLack(e.Spot):
			doubts = append(doubts, before.doubtAtHome(e, unseenPart))
		}
	}
	return doubts
}

func (v *review) doubtAtHome(e render.Edit, message string) doubt {
	home, _ := v.state.files().Read(v.Home()) // it was read when it was planned
	return doubt{e.Spot, render.Related{Spot: cmp.Or(home, e.File).Line(1), Message: message}}
}

func branchesOf(before, after *review, edits []render.Edit) (branches []render.Branch) {
	if after.output.Failure != nil || len(before.output.Stages) != len(after.output.Stages) {
		return nil
	}
	// The later state is this trial's own, and needs no lock.
	lock := func(work func()) {
		before.output.Lock()
		defer before.output.Unlock()
		work()
	}
	for i, stage := range before.output.Stages {
		if brancher, hasBranches := stage.(render.Brancher); hasBranches {
			lock(func() { branches = append(branches, brancher.Branches(edits, after.output.Stages[i])...) })
		}
	}
	for i, b := range branches {
		branches[i].WasSeen = func() (wasSeen bool) {
			lock(func() { wasSeen = b.WasSeen() })
			return wasSeen
		}
	}
	return branches
}

// unseen asks one reader after the other, since each answer may take a render.
func unseen(branches []render.Branch) (left []render.Branch) {
	isDone, needsRealValues := map[render.BranchID]bool{}, map[render.BranchID]bool{}
	for _, b := range branches {
		needsRealValues[b.BranchID] = needsRealValues[b.BranchID] || b.NeedsRealValues
		isDone[b.BranchID] = isDone[b.BranchID] || b.WasSeen()
	}
	for _, b := range branches {
		if !isDone[b.BranchID] {
			isDone[b.BranchID], b.NeedsRealValues = true, needsRealValues[b.BranchID]
			left = append(left, b)
		}
	}
	return left
}

func doubtsAbout(unseen []render.Branch) (doubts []doubt) {
	for _, b := range unseen {
		doubts = append(doubts, doubt{b.Changed, render.Related{Spot: b.At, Message: unseenBranch}})
	}
	return doubts
}

// isPastLimit reports whether a reader's render was stopped. Not even --unsafe writes then, and the run fails.
func (s *state) isPastLimit(v *review, edits []render.Edit) bool {
	if v.output.Failure == nil || v.output.Failure.Cause != render.TooLarge {
		return false
	}
	for path := range pathsOf(edits) {
		if s.Fix && v.MayRead(path) {
			s.leftAlone.LoadOrStore(path, v.leaves(path))
		}
	}
	return true
}

func (v *review) leaves(path string) error {
	return fmt.Errorf("%s is left as it was, since %s reads it: %s", v.state.Inventory.Name(path), v.Label, v.output.Failure.Message)
}

func (j *Job) limitsReached() (failures []error) {
	for _, err := range j.leftAlone.Range {
		failures = append(failures, err.(error))
	}
	slices.SortFunc(failures, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return failures
}
