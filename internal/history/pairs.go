package history

import (
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
)

// pairing has the targets of then by those of today that have the same identity.
type pairing struct {
	twins map[*render.Target]*render.Target
	// successors is the reverse.
	successors map[*render.Target]*render.Target
	// gone has those of then that have none.
	gone []*render.Target
}

// pair goes by the label only among those of one identity, such as a chart's sets of values.
func (c *commit) pair() pairing {
	then, _ := c.then() // the caller has seen to that
	p := pairing{twins: map[*render.Target]*render.Target{}, successors: map[*render.Target]*render.Target{}}
	before, now := byID(then.Targets), byID(c.today.Targets)
	for id, targets := range now {
		earlier := before[id]
		var unpaired []*render.Target
		for _, t := range targets {
			i := slices.IndexFunc(earlier, func(twin *render.Target) bool { return twin.Label == t.Label })
			if i < 0 {
				unpaired = append(unpaired, t)
				continue
			}
			p.twins[t], p.successors[earlier[i]] = earlier[i], t
			earlier = slices.Delete(earlier, i, i+1)
		}
		// Where several are left, their objects have to tell.
		if len(unpaired) == 1 && len(earlier) == 1 && c.hasSameValues(earlier[0], unpaired[0]) {
			p.twins[unpaired[0]], p.successors[earlier[0]] = earlier[0], unpaired[0]
		}
	}
	p.gone = slices.DeleteFunc(slices.Clone(then.Targets), func(t *render.Target) bool { return p.successors[t] != nil || t.Basis == render.Spare })
	return p
}

func byID(targets []*render.Target) map[render.ID][]*render.Target {
	groups := map[render.ID][]*render.Target{}
	for _, t := range targets {
		if t.Basis != render.Spare {
			groups[t.ID] = append(groups[t.ID], t)
		}
	}
	return groups
}

// twinOf gives a target's earlier self, or nil. Each file of a plain folder asks for it.
func (c *commit) twinOf(t *render.Target) *render.Target {
	return c.twins.Value(t, func() *render.Target { return c.findTwin(t) })
}

// findTwin takes, after a rename, the likest among those that are gone. One that has no objects here goes by its name.
func (c *commit) findTwin(t *render.Target) (twin *render.Target) {
	p := c.pairs()
	if p.twins[t] != nil {
		return p.twins[t]
	}
	candidates := slices.DeleteFunc(slices.Clone(p.gone), func(earlier *render.Target) bool { return !c.mayHaveBecome(earlier, t) })
	isNamesake := func(earlier *render.Target) bool {
		id := earlier.ID
		id.Cluster = t.ID.Cluster
		return id == t.ID
	}
	hasNamesake := slices.ContainsFunc(candidates, isNamesake)
	if hasNamesake {
		candidates = slices.DeleteFunc(candidates, func(earlier *render.Target) bool { return !isNamesake(earlier) })
	}
	if len(candidates) == 0 {
		return nil
	}

	own := objectsIn(c.today.Outputs, t)
	var best []int
	for _, earlier := range candidates {
		shared := own.shared(c.objectsOf(earlier))
		if shared == 0 && (!hasNamesake || own.byHead != nil) {
			continue
		}
		likeness := []int{sharedEnd(earlier.ID.Cluster.Root, t.ID.Cluster.Root), shared, sharedEnd(earlier.ID.Name, t.ID.Name), c.sharedSources(earlier, t)}
		switch order := slices.Compare(likeness, best); {
		case order > 0:
			twin, best = earlier, likeness
		case order == 0:
			twin = nil
		}
	}
	if twin == nil && best != nil && own.byHead != nil {
		c.leave(t, "several targets were equally like it")
	}
	return twin
}

// sharedEnd counts the last steps that two paths have in common.
func sharedEnd(a, b string) (count int) {
	for ; a != filepath.Dir(a) && filepath.Base(a) == filepath.Base(b); a, b = filepath.Dir(a), filepath.Dir(b) {
		count++
	}
	return count
}

// hasSameValues is false for a chart's own set of values that has neither the name nor the text of the earlier one.
func (c *commit) hasSameValues(earlier, t *render.Target) bool {
	if !t.IsOwnSet() {
		return true
	}
	for path := range t.Sources.Files {
		for old := range earlier.Sources.Files {
			if filepath.Base(old) == filepath.Base(path) || c.textThen(old) == c.textNow(path) {
				return true
			}
		}
	}
	return len(t.Sources.Files)+len(earlier.Sources.Files) == 0
}

func (c *commit) sharedSources(earlier, t *render.Target) (count int) {
	texts := map[string]bool{}
	for path := range t.Sources.Files {
		texts[c.textNow(path)] = true
	}
	for path := range earlier.Sources.Files {
		if texts[c.textThen(path)] {
			count++
		}
	}
	return count
}

// mayHaveBecome is false where the two are meant for different clusters, or where only one is a chart's own set.
func (c *commit) mayHaveBecome(earlier, t *render.Target) bool {
	then, _ := c.then() // the target comes from it
	from, to := earlier.ID.Cluster, t.ID.Cluster
	switch none := (render.ClusterID{}); {
	case from.Destination != to.Destination, earlier.IsOwnSet() != t.IsOwnSet(), !c.hasSameValues(earlier, t):
		return false
	case from == to && from != none:
		return true
	case from != none && to != none && c.today.HasCluster(from):
		// A folder that is new may only be another drawer of the same cluster.
		return !then.HasCluster(to) && !c.today.AreApart(from, to) && then.StageOf(earlier) == c.today.StageOf(t)
	}
	return !plan.AreKnownToDiffer(then.StageOf(earlier), c.today.StageOf(t)) || c.isMerelyMoved(earlier, t)
}

func (c *commit) isMerelyMoved(earlier, t *render.Target) bool {
	return len(t.Sources.Files) > 0 && c.sharedSources(earlier, t) == max(len(t.Sources.Files), len(earlier.Sources.Files))
}
