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
	unseenBranch = "the fix reaches this, which no render shows"
	unseenTarget = "the fix reaches a target that stops here"
	unseenValues = "the fix reaches a target whose values are not all known"
	unseenPart   = "the fix reaches a part of this target that is not here"
)

// doubt marks the proposals among some that hold together.
func (s *state) doubt(proposals []*proposal, edits []render.Edit, next *state) {
	var doubts []doubt
	var branches []render.Branch
	read := s.editsByReader(edits)
	for _, before := range s.readersOfAll(edits) {
		after, own := next.reviewOf(before.Target), read[before]
		doubts = append(doubts, s.doubtsOf(before, after, own)...)
		branches = append(branches, branchesOf(before, after, own)...)
	}
	doubts = append(doubts, unseen(branches)...)
	for _, p := range proposals {
		if i := slices.IndexFunc(doubts, func(d doubt) bool { return d.edited.MeetsAny(p.edits) }); i >= 0 {
			p.doubt = &doubts[i].reaches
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
func unseen(branches []render.Branch) (doubts []doubt) {
	isDone := map[render.BranchID]bool{}
	for _, b := range branches {
		isDone[b.BranchID] = isDone[b.BranchID] || b.WasSeen()
	}
	for _, b := range branches {
		if !isDone[b.BranchID] {
			isDone[b.BranchID] = true
			doubts = append(doubts, doubt{b.Changed, render.Related{Spot: b.At, Message: unseenBranch}})
		}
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
