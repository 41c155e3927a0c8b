package history

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
)

// Past is the commit, for a comparison with all of it.
type Past struct {
	// Name is as the user gave it.
	Name string
	Plan *plan.Plan
	// Changed has the absolute paths of the files that differ from today's, in order.
	Changed []string
	// Lent has those that a flag names, and that the commit lacks. It is given today's.
	Lent []string
	// Twin gives the earlier self of one of today's targets, or nil.
	Twin func(*render.Target) *render.Target
}

// IsChanged takes an absolute path.
func (p Past) IsChanged(path string) bool {
	_, isChanged := slices.BinarySearch(p.Changed, path)
	return isChanged
}

// Past needs a history that has a commit.
func (h *History) Past() (Past, error) {
	c := h.commit
	then, err := c.then()
	return Past{Name: c.name, Plan: then, Changed: c.changed, Lent: c.lent, Twin: c.twinOf}, err
}
