package diff

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/render"
)

// A switch, a condition or a checksum leaves no trace in what it changes. This file takes edits back until the change is gone.

// trials halves the edits of one target. All its differences share the renders.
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
	// paths has, for each of today's objects that was asked about, the fields that differ from it.
	paths map[*object][]string
}

// newTrials takes a nil version for a target that is gone.
func newTrials(after *version, edits []edit, renders int) trials {
	if after == nil || after.other() == nil || after.IsPlain {
		return trials{}
	}
	edits = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e.before.File == nil || e.after.File == nil })
	return trials{target: after, edits: edits, left: renders, known: map[span]*trial{}}
}

// find takes a nil difference for an object that is added or removed.
func (all *trials) find(d *delta, x *difference) (cause edit, isFound bool) {
	var search func(s span) bool
	search = func(s span) bool {
		t := all.without(s)
		isSingle := s.end-s.start == 1
		switch {
		case t == nil, t.objects != nil && !t.undoes(d, x):
			return false
		case isSingle:
			cause = all.edits[s.start]
			return t.objects != nil
		}
		return slices.ContainsFunc(all.halves(s), search)
	}
	whole := span{0, len(all.edits)}
	switch len(all.edits) {
	case 0:
	case 1:
		isFound = search(whole)
	default:
		isFound = slices.ContainsFunc(all.halves(whole), search)
	}
	return cause, isFound
}

// halves cuts between two files if it can, since half of a template's edits may not parse.
func (all *trials) halves(s span) []span {
	middle := (s.start + s.end) / 2
	for distance := range (s.end - s.start + 1) / 2 {
		for _, cut := range []int{middle - distance, middle + distance} {
			if cut > s.start && cut < s.end && all.edits[cut-1].after.File != all.edits[cut].after.File {
				return []span{{s.start, cut}, {cut, s.end}}
			}
		}
	}
	return []span{{s.start, middle}, {middle, s.end}}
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
		undone, paths = append(undone, render.Edit{Spot: e.after, Text: e.before.Text()}), append(paths, e.after.File.Path)
	}
	t, v := &trial{paths: map[*object][]string{}}, all.target
	all.known[s] = t
	output, err := v.outputs.After(v.outputs.Files.With(undone, nil), v.side.Plan.Affected(paths)).Of(v.Target)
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

// undoes reports whether the trial is unlike today just where a delta is.
func (t *trial) undoes(d *delta, x *difference) bool {
	tried := t.objects[addressOf(d.newest().Object).withoutHash()]
	if d.after == nil || tried == nil || x == nil {
		return (tried == nil) != (d.after == nil)
	}
	if _, isKnown := t.paths[d.after]; !isKnown {
		other := &delta{before: &object{Object: tried}, after: &object{Object: d.after.Object}}
		other.compare()
		t.paths[d.after] = nil
		for _, y := range other.differences {
			t.paths[d.after] = append(t.paths[d.after], y.path)
		}
	}
	return slices.ContainsFunc(t.paths[d.after], func(path string) bool { return isWithin(path, x.path) || isWithin(x.path, path) })
}

func isWithin(path, outer string) bool {
	rest, isBelow := strings.CutPrefix(path, outer)
	return isBelow && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
