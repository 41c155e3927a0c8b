// Package change has what a diff has found, as plain values. All in them may be printed, but a format must escape it.
package change

// Action is what becomes of an object.
type Action string

// The actions, as the JSON report names them.
const (
	Added   Action = "added"
	Removed Action = "removed"
	Changed Action = "changed"
)

// Effect is what follows from a change in a running cluster.
type Effect string

// The effects, as the JSON report names them.
const (
	Restart  Effect = "restart"
	DataLoss Effect = "data-loss"
)

// Change is what happens to one object, alike in each of some targets.
type Change struct {
	Action Action
	// Name is the new one. OldName is set where a generator has given it another hash.
	Kind, Name, OldName string
	// Namespaces has several where the targets differ in nothing else, and none for an object without one.
	Namespaces []string
	// Targets has their labels, and Clusters the names of those that are known.
	Targets, Clusters []string
	// Cause is that of an object which is added or removed.
	Cause  Line
	Fields []Field

	Effects []Effect
	// IsRefused is set where the server will not make the update. A finding says why.
	IsRefused bool
	// Pruner names the tool that deletes a removed object, such as "Flux". Without one, the object stays in the cluster.
	Pruner string
}

// Line is that of an edit. It is the zero value where none is known.
type Line struct {
	File   string
	Number int
	// IsGone is set where the file is deleted, so that the number counts in the commit's.
	IsGone bool
}

// Field is one that differs.
type Field struct {
	// Path is as in a finding.
	Path string
	// Old and New are JSON, or "" where the field is not there. Both may be "" where Lines or Summary stands for them.
	Old, New string
	// Lines compares a text of several. Each starts with "-", "+" or " ", or is Gap.
	Lines []string
	// Summary tells in a few words of what is too large to show, such as a CRD's schema.
	Summary string
	// FollowsVersion is set on a label or a checksum that has changed only with its chart's version.
	FollowsVersion bool
	Cause          Line
}

// Gap stands among Lines for those that are left out.
const Gap = "…"

// TargetName is shorter than a label, and need not be unique.
type TargetName struct {
	Short string
	// Origin is the path at which the target's chain of pointers starts, or "".
	Origin string
}
