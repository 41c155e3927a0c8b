package diff_test

import (
	"slices"
	"testing"
	"time"
)

// state is what a cluster would hold.
type state map[identity]answer

// place is a field of an object.
type place struct {
	id   identity
	path string
}

// oracle asks only the real tools.
type oracle struct {
	*testing.T
	*sample
	original state
	// random has the fields of the original that differ between two renders.
	random map[place]bool
}

func newOracle(t *testing.T, s *sample) *oracle {
	o := &oracle{T: t, sample: s}
	objects := s.build(t)
	installDefinitions(t, objects)
	first := o.stateOf(objects)
	s.awaitNextSecond()
	o.random = differing(first, o.stateOf(s.build(t)))
	o.original = first.without(o.random)
	return o
}

// awaitNextSecond lets a chart that prints the time show it.
func (s *sample) awaitNextSecond() {
	if s.isChart {
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	}
}

// now gives nil if the tool fails.
func (o *oracle) now() state {
	first := o.stateOf(o.build(o.T))
	if len(o.random) == 0 || first == nil {
		return first
	}
	random := differing(first, o.stateOf(o.build(o.T)))
	if len(random) < len(o.random) {
		o.awaitNextSecond()
		random = differing(first, o.stateOf(o.build(o.T)))
	}
	return first.without(random)
}

func (o *oracle) stateOf(objects []object) state {
	if objects == nil {
		return nil
	}
	all := state{}
	for _, written := range objects {
		a := store(o.T, written)
		// Kinds of two groups may have one name.
		a.leaves = slices.Concat(all[a.id].leaves, a.leaves)
		all[a.id] = a
	}
	return all
}

// differing takes two renders of one text.
func differing(first, second state) map[place]bool {
	places := map[place]bool{}
	for id, a := range first {
		for i, l := range a.leaves {
			if other := second[id].leaves; i < len(other) && other[i] != l {
				places[place{id, l.path}] = true
			}
		}
	}
	return places
}

// without gives the random fields one text.
func (s state) without(random map[place]bool) state {
	for id, a := range s {
		for i, l := range a.leaves {
			if random[place{id, l.path}] {
				a.leaves[i].text = "(random)"
			}
		}
	}
	return s
}

// refusal gives the reason for an object that is newly refused, or "".
func (o *oracle) refusal(now state) string {
	for id, a := range now {
		if a.refusal != "" && o.original[id].refusal == "" {
			return a.refusal
		}
	}
	return ""
}

// actions has one for each object that differs from the original.
func (o *oracle) actions(now state) map[identity]string {
	actions := map[identity]string{}
	for id := range o.original {
		if _, stays := now[id]; !stays {
			actions[id] = "removed"
		}
	}
	for id, a := range now {
		if before, wasThere := o.original[id]; !wasThere {
			actions[id] = "added"
		} else if !slices.Equal(before.leaves, a.leaves) {
			actions[id] = "changed"
		}
	}
	return actions
}

// changedLeaves gives those of an object that come or go, under their paths on either side. One that only shifts in a list is none.
func (o *oracle) changedLeaves(id identity, now state) []leaf {
	before, after := o.original[id].leaves, now[id].leaves
	counts := map[leaf]int{}
	for _, l := range before {
		counts[l.anywhere()]--
	}
	for _, l := range after {
		counts[l.anywhere()]++
	}
	return slices.DeleteFunc(slices.Concat(before, after), func(l leaf) bool { return counts[l.anywhere()] == 0 })
}

func (l leaf) anywhere() leaf { return leaf{l.shape(), l.text, l.kind} }

// causes gives those of some edits that, each alone, do to a field what all do together. The path is "" for a whole object.
func (o *oracle) causes(at place, together state, edits []*edit) []*edit {
	if len(edits) == 1 {
		return edits
	}
	if at.path == "" {
		action := o.actions(together)[at.id]
		return slices.DeleteFunc(slices.Clone(edits), func(e *edit) bool { return o.actions(e.alone)[at.id] != action })
	}
	there := slices.DeleteFunc(o.changedLeaves(at.id, together), func(l leaf) bool { return !overlap(l.path, at.path) })
	isThere := func(l leaf) bool {
		return slices.ContainsFunc(there, func(other leaf) bool { return other.anywhere() == l.anywhere() })
	}
	return slices.DeleteFunc(slices.Clone(edits), func(e *edit) bool { return !slices.ContainsFunc(o.changedLeaves(at.id, e.alone), isThere) })
}
