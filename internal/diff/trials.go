package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/render"
)

// A switch, a condition or a checksum leaves no trace in what it changes. This file takes edits back until the change is gone.

// trials has the edits of one target that can be taken back. All its differences share the renders.
type trials struct {
	target *version
	edits  []edit
	// left counts the renders that may still be made.
	left  int
	known map[span]*trial
}

// span is a run of the edits.
type span struct{ start, end int }

// trial is the target without some edits. It has no objects where it does not render.
type trial struct {
	objects map[address]*deployed.Object
	// differences has those with the trial, for each object of either side that was asked about.
	differences map[*object][]difference
}

// newTrials takes a nil version for a target that is gone.
func newTrials(after *version, edits []edit, renders int) trials {
	if after == nil || after.other() == nil || after.IsPlain {
		return trials{}
	}
	edits = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e.before.File == nil || e.after.File == nil })
	return trials{target: after, edits: edits, left: renders, known: map[span]*trial{}}
}

// clears reports whether a difference stays without an edit. It takes a nil one for an object that is added or removed.
func (all *trials) clears(e edit, d *delta, x *difference) bool {
	i := slices.Index(all.edits, e)
	if i < 0 {
		return false
	}
	t := all.without(span{i, i + 1})
	return t.renders() && !t.undoes(d, x)
}

// find makes the edits in their order, and looks for the one with which a difference comes.
// That finds one too where each of two would be enough.
func (all *trials) find(d *delta, x *difference) (cause edit, isFound bool) {
	from := func(start int) *trial { return all.without(span{start, len(all.edits)}) }
	s := span{0, len(all.edits)}
	for s.end-s.start > 1 {
		cuts := all.cuts(s)
		i := slices.IndexFunc(cuts, func(cut int) bool { return from(cut).renders() })
		if i < 0 {
			break
		}
		if from(cuts[i]).undoes(d, x) {
			s.start = cuts[i]
		} else {
			s.end = cuts[i]
		}
	}
	// Some edits only render together, as an if and its end do.
	isOne := s.end-s.start == 1 || s.end > s.start && all.left > 0 && all.edits[s.start].after.File == all.edits[s.end-1].after.File
	if !isOne || !from(s.start).renders() || !from(s.start).undoes(d, x) {
		return edit{}, false
	}
	code := slices.IndexFunc(all.edits[s.start:s.end], func(e edit) bool { return !e.isComment() })
	return all.edits[s.start+max(code, 0)], true
}

// cuts gives the best places to halve a span. Those between two files come first, since half of a template's edits may not parse.
func (all *trials) cuts(s span) (cuts []int) {
	const most = 4
	for cut := s.start + 1; cut < s.end; cut++ {
		cuts = append(cuts, cut)
	}
	cost := func(cut int) int {
		imbalance := max(cut-s.start, s.end-cut)
		if all.edits[cut-1].after.File == all.edits[cut].after.File {
			return imbalance + len(all.edits)
		}
		return imbalance
	}
	slices.SortStableFunc(cuts, func(a, b int) int { return cmp.Compare(cost(a), cost(b)) })
	return cuts[:min(len(cuts), most)]
}

// without gives nil once no render is left.
func (all *trials) without(s span) *trial {
	if all.known[s] != nil || all.left == 0 {
		return all.known[s]
	}
	all.left--
	var undone []render.Edit
	var paths []string
	for _, e := range all.edits[s.start:s.end] {
		paths = append(paths, e.after.File.Path)
		// Two that start at one place would have no order.
		if last := len(undone) - 1; last >= 0 && undone[last].File == e.after.File && undone[last].End == e.after.Start {
			undone[last].End = e.after.End
			undone[last].Text += e.before.Text()
		} else {
			undone = append(undone, render.Edit{Spot: e.after, Text: e.before.Text()})
		}
	}
	t, v := &trial{differences: map[*object][]difference{}}, all.target
	all.known[s] = t
	affected := v.side.Plan.Affected(paths)
	output, err := v.outputs.After(v.outputs.Files.With(undone, nil), func(t *render.Target) bool { return affected[t] }).Of(v.Target)
	if err != nil {
		return t
	}
	if objects, failure := v.side.AllObjects(v.Target, output); failure == nil {
		t.objects = map[address]*deployed.Object{}
		for _, o := range objects {
			t.objects[addressOf(o).withoutHash()] = o
		}
	}
	return t
}

func (t *trial) renders() bool { return t != nil && t.objects != nil }

// undoes reports whether the trial lacks a difference. A path counts only on the side that has the field, since indexes shift.
func (t *trial) undoes(d *delta, x *difference) bool {
	tried := t.objects[addressOf(d.newest().Object).withoutHash()]
	if d.after == nil || tried == nil || x == nil {
		return (tried == nil) != (d.after == nil)
	}
	if x.after == nil {
		isRemoved := func(y difference) bool { return y.after == nil && isWithin(x.path, y.path) }
		return !slices.ContainsFunc(t.compare(d.before, d.before.Object, tried), isRemoved)
	}
	isUnlike := func(y difference) bool {
		isAddedAlready := x.before == nil && y.before != nil
		return y.after != nil && !isAddedAlready && y.isOrder == x.isOrder && isWithin(x.path, y.path)
	}
	return slices.ContainsFunc(t.compare(d.after, tried, d.after.Object), isUnlike)
}

// compare takes the trial's object and the one that is asked about, in their order.
func (t *trial) compare(asked *object, before, after *deployed.Object) []difference {
	if _, isKnown := t.differences[asked]; !isKnown {
		d := &delta{before: &object{Object: before}, after: &object{Object: after}}
		d.compare()
		t.differences[asked] = d.differences
	}
	return t.differences[asked]
}

func isWithin(path, outer string) bool {
	rest, isBelow := strings.CutPrefix(path, outer)
	return isBelow && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
