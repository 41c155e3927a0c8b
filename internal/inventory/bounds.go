package inventory

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/parallel"
)

// Reach is how far a run's repairs may go.
type Reach uint8

const (
	// WhatIsNamed is the folders of the arguments, or the current one for a file below that.
	WhatIsNamed Reach = iota
	// StreamsOnly is for a filter, which writes only to stdout.
	StreamsOnly
	// Anywhere is for an editor, which decides that itself.
	Anywhere
)

// Bounds keeps a repair within the job. It is safe for concurrent use.
type Bounds struct {
	Inventory *Inventory
	Reach     Reach
	refused   parallel.Set[string]
}

// MayWrite is asked only about a file that has a repair.
func (b *Bounds) MayWrite(abs string) bool {
	v := b.Inventory
	switch {
	case b.Reach == Anywhere:
		return true
	case v.Snapshot.IsUnsaved(abs):
		return v.IsNamed(abs)
	case b.Reach == StreamsOnly:
		return false
	case v.LeadsOut(abs):
		b.refused.Add(abs)
		return false
	}
	return true
}

// Notes tell of the files that a repair would have needed.
func (b *Bounds) Notes() (notes []string) {
	for _, path := range slices.Sorted(slices.Values(b.refused.Members())) {
		notes = append(notes, b.Inventory.Name(path)+" is left as it was: it lies outside what was named; name it too")
	}
	return notes
}
