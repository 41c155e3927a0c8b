package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// tally counts changes, by their action and by what follows from them.
type tally struct {
	Changed  int `json:"changed"`
	Added    int `json:"added"`
	Removed  int `json:"removed"`
	DataLoss int `json:"dataLoss"`
	Refused  int `json:"refused"`
	Restarts int `json:"restarts"`
}

func tallyOf(changes []change.Change) (t tally) {
	for _, c := range changes {
		switch c.Action {
		case change.Changed:
			t.Changed++
		case change.Added:
			t.Added++
		case change.Removed:
			t.Removed++
		}
		if losesData(c) {
			t.DataLoss++
		}
		if isRefused(c) {
			t.Refused++
		}
		if restarts(c) {
			t.Restarts++
		}
	}
	return t
}

// headline is the first sentence of a summary. The format has escaped the name of the commit.
func (c *Comparison) headline(since string) string {
	if len(c.Changes) == 0 && c.mayMissChanges() {
		return "Not all could be compared with " + since + ". The rest is the same."
	}
	if len(c.Changes) == 0 && len(c.Targets) == 0 {
		return "No change since " + since + "."
	}
	if len(c.Changes) == 0 {
		return "No change in " + rule.Plural(len(c.Targets), "target") + " since " + since + "."
	}

	t := tallyOf(c.Changes)
	var parts []string
	add := func(count int, action change.Action) {
		if count > 0 && parts == nil {
			parts = append(parts, fmt.Sprintf("%s %s", rule.Plural(count, "object"), action))
		} else if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, action))
		}
	}
	add(t.Changed, change.Changed)
	add(t.Added, change.Added)
	add(t.Removed, change.Removed)
	return "Since " + since + ": " + strings.Join(parts, ", ") + c.reach() + "."
}

func (c *Comparison) mayMissChanges() bool {
	isMissed := func(u finding.Unchecked) bool {
		return u.Reason != finding.Foreign && u.Reason != finding.NoSchema && u.Reason != finding.Limit
	}
	return slices.ContainsFunc(c.Unchecked, isMissed)
}

func (c *Comparison) reach() string {
	reached := targetsOf(c.Changes)
	all := distinct(slices.Concat(reached, c.Targets)) // one that is removed may not be among those looked at
	if len(reached) == 0 {
		return ""
	}
	if len(reached) == len(all) {
		return " in " + rule.Plural(len(all), "target")
	}
	return fmt.Sprintf(" in %d of %d targets", len(reached), len(all))
}

// news is the second sentence of a summary, or "".
func (c *Comparison) news() string {
	var parts []string
	add := func(lead string, count int, noun, style string) {
		if count > 0 {
			parts = append(parts, c.paint(style, lead+rule.Plural(count, noun)))
		}
	}
	t := tallyOf(c.Changes)
	counts := c.Counts()
	add("data loss in ", t.DataLoss, "object", red)
	add("", t.Refused, "refused update", red)
	add("", t.Restarts, "restart", yellow)
	add("", counts.Errors, "new error", red)
	add("", counts.Warnings, "new warning", yellow)
	add("", len(c.Unchecked), "unchecked part", yellow)
	if parts == nil {
		return ""
	}
	return "It brings " + strings.Join(parts, ", ") + "."
}
