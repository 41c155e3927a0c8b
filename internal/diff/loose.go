package diff

import (
	"maps"
	"slices"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/hcl"
)

// This file couples the files that no target reads.

// coupleLoose makes targets of the loose files that have changed, and of those that a target has taken over or given up.
func (c *Comparison) coupleLoose() {
	paths := slices.Clone(c.past.Changed)
	for _, pair := range c.couples {
		for _, v := range pair.versions() {
			if pair.differs && v.Basis == render.Conventional {
				paths = slices.AppendSeq(paths, maps.Keys(v.Sources.Files))
			}
		}
	}
	if slices.ContainsFunc(c.past.Changed, hcl.IsFile) {
		for _, file := range c.today.Inventory.All {
			if c.changesHands(file.Abs) {
				paths = append(paths, file.Abs)
			}
		}
	}
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	// A folder may have become the root of a cluster, or have ceased to be one.
	placeOf := func(t *render.Target) render.ID { return render.ID{Name: t.ID.Name, Part: t.ID.Part} }
	earlier := map[render.ID]*render.Target{}
	before, after := c.loose(c.then, paths), c.loose(c.today, paths)
	for _, t := range before {
		earlier[placeOf(t)] = t
	}
	for _, t := range after {
		c.add(earlier[placeOf(t)], t).isSelected = true
		delete(earlier, placeOf(t))
	}
	for _, t := range before {
		if earlier[placeOf(t)] != nil {
			c.add(t, nil).isSelected = true
		}
	}
}

// changesHands reports whether Terraform decodes a file on one side only.
func (c *Comparison) changesHands(path string) bool {
	return (c.then.Plan.ProviderOf(path) == nil) != (c.today.Plan.ProviderOf(path) == nil) && c.then.has(path) && c.today.has(path)
}

// loose gives those of a side. It couples the standbys at once.
func (c *Comparison) loose(s *side, paths []string) []*render.Target {
	var counting, standbys []string
	for _, path := range paths {
		isRead := slices.ContainsFunc(s.other.Plan.Readers(path), func(t *render.Target) bool { return t.Basis != render.Spare && t.Sources.Has(path) })
		switch {
		case !s.Plan.IsLoose(path):
		case c.changesHands(path):
			if s.Plan.ProviderOf(path) != nil {
				counting = append(counting, path)
			}
		case isRead && s.other.has(path):
			// A file that a kustomization has dropped is no longer deployed.
			if !s.Plan.Role(path).IsUnlisted {
				standbys = append(standbys, path)
			}
		case c.past.IsChanged(path) && !s.other.Inventory.Settings.Excludes(path):
			counting = append(counting, path)
		}
	}
	isBroken := func(path string) bool { return s.Plan.IsBroken(path) || s.other.Plan.IsBroken(path) }
	for _, t := range s.Plan.LooseTargets(standbys, isBroken) {
		pair := &couple{isStandby: true}
		if v := s.join(pair, t); s == c.then {
			pair.before = v
		} else {
			pair.after = v
		}
		c.couples = append(c.couples, pair)
	}
	return s.Plan.LooseTargets(counting, isBroken)
}
