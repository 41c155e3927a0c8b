package rule

import (
	"fmt"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Form is what a body is to the server: a whole object, or a kind of patch.
type Form uint8

// The forms of body. In all but Object, nulls and empties are instructions,
// and missing fields are no fault.
const (
	Object Form = iota
	Apply
	MergePatch
	StrategicPatch
	JSONPatch
)

// StatefulSetPodsValidated is the first release that validates the Pod template of a StatefulSet.
const StatefulSetPodsValidated schema.Release = 34

// Subject is one object under judgement: a document's root, or an item of a List.
type Subject struct {
	Document *syntax.Document
	Node     *syntax.Node
	// APIVersion and Kind come from the object, its typed list, or the request's URL.
	APIVersion, Kind string
	// Resource is nil where there is no schema.
	Resource *schema.Resource
	Release  schema.Release
	Form     Form
	// Wire is set for a request body, whose serializer has already chosen the spelling of numbers.
	Wire bool
	// SpellingLost is set where the sender has retyped the author's YAML, as kubectl and Helm do.
	SpellingLost bool
	// Follows is set where the input has another object before this one.
	Follows bool

	// Room is the most faults that are kept. Past it, Overflowed is set.
	Room       int
	Overflowed bool

	Faults []Fault
	// Unread lists the values that no rule has looked into, such as those of unknown fields.
	Unread []*syntax.Node
}

// Pass judges a subject and adds to its faults.
type Pass func(*Subject)

// Report adds a fault at n. The result is valid until the next report.
// The input's text goes into messages only through Show, Label and Reveal, which keep secrets.
func (s *Subject) Report(severity Severity, r *Rule, n *syntax.Node, format string, args ...any) *Fault {
	if len(s.Faults) >= s.Room {
		s.Overflowed = true
		return &Fault{Rule: r, Node: n}
	}
	s.Faults = append(s.Faults, Fault{Rule: r, Severity: severity, Node: n, Message: fmt.Sprintf(format, args...)})
	return &s.Faults[len(s.Faults)-1]
}

// Errorf reports something that the server refuses.
func (s *Subject) Errorf(r *Rule, n *syntax.Node, format string, args ...any) *Fault {
	return s.Report(Error, r, n, format, args...)
}

// Warnf reports something that the server takes, but probably not as meant.
func (s *Subject) Warnf(r *Rule, n *syntax.Node, format string, args ...any) *Fault {
	return s.Report(Warning, r, n, format, args...)
}

// AsWarnings runs checks whose errors the server may not share.
func (s *Subject) AsWarnings(checks func()) {
	before := len(s.Faults)
	checks()
	for i := before; i < len(s.Faults); i++ {
		s.Faults[i].Severity = Warning
	}
}
