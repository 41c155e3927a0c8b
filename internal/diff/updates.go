package diff

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rules/update"
)

// This file finds the changed objects that the rules for updates have taken for new ones.

// unjudgedUpdates are no errors: a webhook may convert between versions, and the old target may delete the object first.
func (c *Comparison) unjudgedUpdates() (entries []finding.Unchecked) {
	for _, d := range c.deltas {
		if !c.counts(d) || !d.mayBeRefused() {
			continue
		}
		if why := d.whyTakenForNew(); why != "" {
			what := d.after.Head.Kind + " " + d.after.Head.Name + " of " + d.after.Target.Label
			entries = append(entries, c.partLeftOut(d.after.Target.Home(), what+" is not checked as an update, since "+why))
		}
	}
	return entries
}

func (d *delta) mayBeRefused() bool {
	if d.before == nil || d.after == nil || d.before.Head.Name != d.after.Head.Name {
		return false
	}
	by := d.after.Target.Deployer
	isUpdated := !by.Replaces && by.Updates(d.after.Node)
	isOfContent := func(x difference) bool { return x.path != "apiVersion" && !strings.HasPrefix(x.path, "metadata.") }
	return isUpdated && update.HasRules(d.after.Resource) && slices.ContainsFunc(d.differences, isOfContent)
}

// whyTakenForNew gives "" for an object whose earlier self the history finds. That follows a loose file to its next target.
func (d *delta) whyTakenForNew() string {
	switch {
	case d.before.Head.APIVersion != d.after.Head.APIVersion:
		return "its API version changes too"
	case d.before.version.couple != d.after.version.couple && !d.before.isLoose():
		return "it comes from " + d.before.Target.Label
	}
	return ""
}
