package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/render"
)

// This file decides which targets are held against each other.

// couple is a target on both sides. Either is nil where it is new or gone.
type couple struct {
	before, after *version
	isSelected    bool
	// isStandby is set on what has not been edited, and only seems to come or go as something else takes it over or gives it up.
	isStandby bool
	// differs is set where some of its documents do, and gap says what of it is not compared.
	differs bool
	gap     gap
}

// version is a target on one side.
type version struct {
	*render.Target
	side   *side
	couple *couple
	// outputs has rendered the output.
	outputs *render.Outputs
	output  *render.Output
	// objects has those that the other version lacks in just that text.
	objects []*object
}

func (pair *couple) newest() *version { return cmp.Or(pair.after, pair.before) }

// other gives nil where the target is on one side only.
func (v *version) other() *version {
	if v == v.couple.before {
		return v.couple.after
	}
	return v.couple.before
}

// versionOn takes a nil couple too.
func (pair *couple) versionOn(s *side) *version {
	switch {
	case pair == nil:
		return nil
	case pair.before != nil && pair.before.side == s:
		return pair.before
	case pair.after != nil && pair.after.side == s:
		return pair.after
	}
	return nil
}

func (pair *couple) versions() []*version {
	return slices.DeleteFunc([]*version{pair.before, pair.after}, func(v *version) bool { return v == nil })
}

func (c *Comparison) add(before, after *render.Target) *couple {
	pair := &couple{isSelected: c.then.selected[before] || c.today.selected[after]}
	pair.before, pair.after = c.then.join(pair, before), c.today.join(pair, after)
	c.couples = append(c.couples, pair)
	return pair
}

func (s *side) join(pair *couple, t *render.Target) *version {
	if t == nil {
		return nil
	}
	s.couples[t] = pair
	return &version{Target: t, side: s, couple: pair, outputs: s.Outputs}
}

// isNamed is also true of a file that only the commit has, if it lies among the arguments.
func (c *Comparison) isNamed(path string) bool {
	v := c.today.Inventory
	if v.File(path) != nil {
		return v.IsNamed(path)
	}
	return slices.ContainsFunc(v.Arguments, func(argument string) bool { return disk.IsBelow(argument, path) })
}

// selectThen goes by today's arguments, since the commit's inventory names more for one that it lacks.
func (c *Comparison) selectThen() map[*render.Target]bool {
	named := slices.DeleteFunc(slices.Clone(c.then.Inventory.Named), func(file *inventory.File) bool { return !c.isNamed(file.Abs) })
	return c.then.Plan.Select(named)
}

// coupleTargets also takes those that are not selected and read a changed file, since an object may have moved there.
func (c *Comparison) coupleTargets() {
	taken := c.findTwins()
	readThen, readToday := c.then.Plan.Affected(c.past.Changed), c.today.Plan.Affected(c.past.Changed)
	add := func(before, after *render.Target) {
		if c.then.selected[before] || c.today.selected[after] || readThen[before] || readToday[after] {
			c.add(before, after).isStandby = before == nil && c.today.isStandby(after) || after == nil && c.then.isStandby(before)
		}
	}
	for _, t := range c.today.Plan.Targets {
		if t.Basis != render.Spare {
			add(c.twins[t], t)
		}
	}
	for _, t := range c.then.Plan.Targets {
		if t.Basis != render.Spare && !taken[t] {
			add(t, nil)
		}
	}
}

// findTwins gives each earlier target to one of today's at most, and first to one with its identity.
// What a deployer is newly told to deploy is new to its cluster, though its folder has lain there before.
func (c *Comparison) findTwins() (taken map[*render.Target]bool) {
	taken = map[*render.Target]bool{}
	for _, wantsSameID := range []bool{true, false} {
		for _, t := range c.today.Plan.Targets {
			if t.Basis == render.Spare || c.twins[t] != nil {
				continue
			}
			if twin := c.past.Twin(t); twin != nil && !taken[twin] && twin.Basis == t.Basis && (twin.ID == t.ID) == wantsSameID {
				c.twins[t], taken[twin] = twin, true
				c.today.clusters.join(twin.ID.Cluster, t.ID.Cluster)
			}
		}
	}
	return taken
}

// isStandby takes a target without a twin. Nobody declares a standby, and the other side has the files that make it one.
// What such a one points to is one too.
func (s *side) isStandby(t *render.Target) bool {
	if above := s.couples[s.Plan.Parent(t)]; above != nil {
		return above.isStandby
	}
	paths := []string{t.Home()}
	if t.IsOwnSet() {
		paths = slices.AppendSeq(paths, maps.Keys(t.Sources.Files))
	}
	return t.Basis == render.Conventional && !slices.ContainsFunc(paths, func(path string) bool { return !s.other.has(path) })
}
