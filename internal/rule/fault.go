package rule

import (
	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Severity tells a refusal from a misreading.
type Severity string

const (
	// Error means that the server refuses the document.
	Error Severity = "error"
	// Warning means that it takes the document, but probably not as meant.
	Warning Severity = "warning"
)

// Safety tells whether a fix may be applied unattended.
type Safety string

const (
	// Safe is a fix with one sensible meaning.
	Safe Safety = "safe"
	// Unsafe is a likely guess.
	Unsafe Safety = "unsafe"
)

// Fault is one thing wrong at one node.
type Fault struct {
	Rule     *Rule
	Severity Severity
	Stage    Stage
	// TooLong is set on a value past a schema's bound on its size.
	TooLong bool
	// IsOfOneValue is set on a value that has the wrong form or is out of range, whatever stands around it.
	IsOfOneValue bool
	// IsBackstop is set on a fault that is shown only if no earlier stage has found an error in the object.
	IsBackstop bool
	// IsEcho is set on a fault whose cause its pass has reported too.
	IsEcho bool
	// IsOfOtherRelease is set on a kind that this release has in no version.
	IsOfOtherRelease bool
	// Object is the index of the object in its document, or -1. The engine sets it.
	Object int32
	// Node is the faulty value or key. With Missing set, it is the nearest map that is there.
	Node *syntax.Node
	// Missing holds the keys from Node down to a field that is absent.
	Missing []string
	// Home is set on a key that stands in the wrong place. It is the nearest map to where it belongs, whose faults follow from this one.
	Home    *syntax.Node
	Message string
	Related *Related
	// Elsewhere is set where another object has a part in it.
	Elsewhere *Elsewhere
	Fix       *Fix
}

// IsAbsence reports whether the fault is that something is not there.
func (f *Fault) IsAbsence() bool { return f.Rule == Required || f.Missing != nil }

// Related is a second place that a fault is about.
type Related struct {
	Node    *syntax.Node
	Message string
}

// Relate gives the fault a second place.
func (f *Fault) Relate(n *syntax.Node, message string) { f.Related = &Related{n, message} }

// Fix is the repair of one fault. Its intents are applied together or not at all.
type Fix struct {
	Safety Safety
	// Description is short: the new value, or an imperative such as "remove it".
	Description string
	Intents     []edit.Intent
	// OrRemove is set where the value should go instead, if a later stage refuses it even in its new form.
	OrRemove bool
	// TakesEmptyText is set where "" would do in the place of a null that cannot be removed.
	TakesEmptyText bool
	// Spreads names a field in which the repair may also change the objects that share its source, and go to a cluster that asks less.
	Spreads string
}

// Repair gives the fault a fix.
func (f *Fault) Repair(safety Safety, description string, intents ...edit.Intent) {
	f.Fix = &Fix{Safety: safety, Description: description, Intents: intents}
}

// Replace gives the fault a fix that puts a JSON value in place of its node.
func (f *Fault) Replace(safety Safety, json string) {
	description := json
	if f.Node.IsSecret() {
		description = "rewrite the value"
	}
	f.Repair(safety, description, edit.Set(f.Node, json))
}

// ReplaceString is Replace with a string.
func (f *Fault) ReplaceString(safety Safety, text string) { f.Replace(safety, syntax.Quote(text)) }

// Rename gives the fault, which is at a key, a fix that writes another.
func (f *Fault) Rename(safety Safety, key string) {
	description := syntax.Quote(key)
	if f.Node.IsSecret() {
		description = "rewrite the key"
	}
	f.Repair(safety, description, edit.Rename(f.Node.Parent, key))
}

// SafeIf grades a fix.
func SafeIf(certain bool) Safety {
	if certain {
		return Safe
	}
	return Unsafe
}

// Remove gives the fault a fix that takes its entry or item away.
func (f *Fault) Remove(safety Safety) {
	n := f.Node
	if n.IsKey() {
		n = n.Parent
	}
	f.Repair(safety, "remove it", edit.Remove(n))
}
