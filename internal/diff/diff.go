// Package diff finds what a change does to the clusters: it compares the objects of two plans as the server would store them,
// and names the edit behind each difference.
package diff

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/history"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
)

// Comparison is that of a commit with the working tree.
type Comparison struct {
	past        history.Past
	then, today *side
	// couples has all that may differ, and twins the earlier self of each of today's targets that has one.
	couples []*couple
	twins   map[*render.Target]*render.Target
	deltas  []*delta
	edits   parallel.Memo[filePair, []edit]
	// hidden has the values that a veil has hidden.
	hidden parallel.Set[string]
}

// side is the commit or the working tree.
type side struct {
	*deployed.Job
	other    *side
	selected map[*render.Target]bool
	// couples is by each of its targets that is in one.
	couples map[*render.Target]*couple
	heirs   parallel.Memo[*render.Target, *render.Target]
	// holders has the targets and the loose files that deploy pointers. Both sides have the same clusters.
	holders  map[deployed.Owner]bool
	clusters aliases
}

func newSide(job *deployed.Job, clusters aliases) *side {
	s := &side{Job: job, couples: map[*render.Target]*couple{}, holders: map[deployed.Owner]bool{}, clusters: clusters}
	for _, t := range job.Plan.Targets {
		if pointer := t.Pointer(); pointer != nil {
			s.holders[deployed.Owner{Path: pointer.Path}] = true
			s.holders[deployed.Owner{Target: pointer.Target}] = true
		}
	}
	return s
}

// Compare pairs the objects. The job of today has its selection, and the other is for the plan of the commit.
func Compare(past history.Past, then, today *deployed.Job) (*Comparison, error) {
	c := &Comparison{past: past, twins: map[*render.Target]*render.Target{}}
	clusters := aliases{}
	c.then, c.today = newSide(then, clusters), newSide(today, clusters)
	c.then.other, c.today.other = c.today, c.then
	c.then.selected, c.today.selected = c.selectThen(), today.Selected

	c.coupleTargets()
	if err := parallel.Try(c.couples, c.open); err != nil {
		return nil, err
	}
	c.leaveOutLost()
	targets := len(c.couples)
	c.coupleLoose()
	if err := parallel.Try(c.couples[targets:], c.open); err != nil {
		return nil, err
	}
	c.deltas = c.pairObjects()
	parallel.Each(c.deltas, func(d **delta) { (*d).compare() })
	return c, nil
}

// Names is by the label of each target on either side.
func (c *Comparison) Names() map[string]change.TargetName {
	names := map[string]change.TargetName{}
	for _, s := range []*side{c.then, c.today} {
		for _, t := range s.Plan.Targets {
			names[t.Label] = s.Plan.ShortName(t)
		}
	}
	return names
}

// Twin gives nil for a target that is new.
func (c *Comparison) Twin(t *render.Target) *render.Target { return c.twins[t] }

// Gone gives the targets of the commit that are nobody's twin, and its files that are deleted.
func (c *Comparison) Gone() (owners []deployed.Owner) {
	for _, pair := range c.couples {
		if pair.after == nil && !pair.before.IsPlain {
			owners = append(owners, deployed.Owner{Target: pair.before.Target})
		}
	}
	for _, path := range c.past.Changed {
		if !c.today.has(path) {
			owners = append(owners, deployed.Owner{Path: path})
		}
	}
	return owners
}

// Moves has, for each owner of today, the others that some of its objects come from.
func (c *Comparison) Moves() map[deployed.Owner][]deployed.Owner {
	moves := map[deployed.Owner][]deployed.Owner{}
	for _, d := range c.deltas {
		if d.before == nil || d.after == nil {
			continue
		}
		if to, from := d.after.Owner(), d.before.Owner(); !slices.Contains(moves[to], from) {
			moves[to] = append(moves[to], from)
		}
	}
	return moves
}

func (s *side) has(path string) bool { return s.Inventory.Snapshot.Exists(path) }
