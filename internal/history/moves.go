package history

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/update"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file counts the objects that change, and also move to another target or API version.
// They are not judged: a webhook may convert between versions, and the old target may delete the object first.

// arrival is where some of today's objects are. The target is nil for a loose file.
type arrival struct {
	target *render.Target
	path   string
	// before has the objects that were there.
	before *objects
}

// countingMoves takes a history, which may be nil, and has it count the objects that only seem to be new.
func (c *commit) countingMoves(history rule.History, a arrival) rule.History {
	if history == nil && len(c.formerHomesOf(a.target)) == 0 {
		return nil
	}
	return either(history, func(s *rule.Subject) *rule.Earlier {
		if !update.HasRules(s.Resource) {
			return nil
		}
		if why := c.whyTakenForNew(s, a); why != "" {
			c.leaveObject(s, a, why)
		}
		return nil
	})
}

func (c *commit) leaveObject(s *rule.Subject, a arrival, why string) {
	what := s.Kind + " " + rule.Shorten(s.Node.At("metadata", "name").Str())
	if a.target != nil {
		what += " of " + a.target.Label
	}
	message := what + " is not checked as an update, since " + why
	c.left.Add(finding.Unchecked{File: c.today.Inventory.Name(a.path), Reason: finding.NotCompared, Message: message, IsPartial: true})
}

// whyTakenForNew gives "" for an object that is new, or that keeps its content, or whose earlier self the history finds.
func (c *commit) whyTakenForNew(s *rule.Subject, a arrival) string {
	namespace := ""
	if a.target != nil {
		namespace = a.target.Deployer.Namespace
	}
	if a.before.find(s, namespace) != nil {
		return ""
	}
	if differsInContent(a.before.findInAnyVersion(s, namespace), s.Node) {
		return "its API version changes too"
	}
	for _, earlier := range c.formerHomesOf(a.target) {
		if differsInContent(c.objectsOf(earlier).findInAnyVersion(s, namespace), s.Node) && !c.keeps(earlier, s, namespace) {
			return "it comes from " + earlier.Label
		}
	}
	return ""
}

// differsInContent is false without an earlier object.
func differsInContent(earlier, today *syntax.Node) bool {
	if earlier == nil {
		return false
	}
	for _, object := range []*syntax.Node{earlier, today} {
		for entry := range object.Children() {
			key := entry.Name()
			if key != "apiVersion" && key != "metadata" && !syntax.Equal(earlier.Get(key), today.Get(key)) {
				return true
			}
		}
	}
	return false
}

// keeps reports whether a target of then still has an object today.
func (c *commit) keeps(earlier *render.Target, s *rule.Subject, namespace string) bool {
	successor := c.pairs().successors[earlier]
	if successor == nil {
		return false
	}
	has := c.current.Value(successor, func() *objects { return objectsIn(c.today.Outputs, successor) })
	return has.findInAnyVersion(s, namespace) != nil
}

// formerHomesOf gives the other targets of then from which an object may have come into one of today, which may be nil.
func (c *commit) formerHomesOf(t *render.Target) []*render.Target {
	if t == nil || t.IsOwnSet() {
		return nil
	}
	return c.formerHomes.Value(t, func() []*render.Target {
		return slices.DeleteFunc(slices.Clone(c.altered()), func(earlier *render.Target) bool { return !c.mayHandOver(earlier, t) })
	})
}

// findAltered gives the targets of then that may have lost an object.
func (c *commit) findAltered() []*render.Target {
	then, err := c.then()
	if err != nil {
		return nil
	}
	altered := then.Affected(c.changed)
	for _, gone := range c.pairs().gone {
		altered[gone] = true
	}
	byLabel := func(a, b *render.Target) int { return strings.Compare(a.Label, b.Label) }
	return slices.SortedFunc(maps.Keys(altered), byLabel)
}

// mayHandOver is false for two targets that are likely meant for different clusters.
func (c *commit) mayHandOver(earlier, t *render.Target) bool {
	then, _ := c.then() // the target comes from it
	switch {
	case earlier == c.twinOf(t), earlier.Basis == render.Spare, earlier.IsOwnSet(), earlier.ID.Cluster != t.ID.Cluster:
		return false
	case t.ID.Cluster != render.ClusterID{}:
		return true
	}
	doBothStay := c.twinOf(t) != nil && c.pairs().successors[earlier] != nil
	return !doBothStay && !plan.AreKnownToDiffer(then.StageOf(earlier), c.today.StageOf(t))
}
