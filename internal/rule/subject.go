package rule

import (
	"fmt"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/gate"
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
	Gates    gate.Set
	Form     Form
	// IsReleaseNamed is set where the user or a cluster has said which release it is.
	IsReleaseNamed bool
	// Wire is set for a request body, whose serializer has already chosen the spelling of numbers.
	Wire bool
	// SpellingLost is set where the sender has retyped the author's YAML, as kubectl and Helm do.
	SpellingLost bool
	// Deployed is set on a target's output, which its tool reads before the server does.
	Deployed bool
	// Deployer is the zero value where none is known.
	Deployer deployer.Deployer
	// Follows is set where the input has another object before this one.
	Follows bool
	// History is nil unless the object is to be judged as an update.
	History History
	// Cluster is nil where none of its controls is known. Catalog has the schemas of their custom kinds, and may be nil.
	Cluster Cluster
	Catalog *schema.Catalog

	log   *Log
	stage Stage
}

// History finds what an object was before. It gives nil for one that is new.
type History func(*Subject) *Earlier

// Earlier is an object before an update.
type Earlier struct {
	Node *syntax.Node
	// IsStored is set where it comes from a cluster, and so has what the server and the controllers have added.
	IsStored bool
	// Resource, if set, gives the schema of then, whose defaults the server has stored. It may give nil.
	Resource func() *schema.Resource
}

// LastApplied gives what kubectl has sent for a stored one, or nil.
func (e *Earlier) LastApplied() *syntax.Node {
	text := e.Node.At("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration").Str()
	return new(syntax.Parser).JSON(text).Root
}

// Report adds a fault at n. The result is valid until the next report.
// The input's text goes into messages only through Show, Label and Reveal, which keep secrets.
func (s *Subject) Report(severity Severity, r *Rule, n *syntax.Node, format string, args ...any) *Fault {
	l := s.log
	if len(l.Faults) >= l.Room {
		l.Overflowed = true
		return &Fault{Rule: r, Node: n}
	}
	l.Faults = append(l.Faults, Fault{Rule: r, Severity: severity, Stage: s.stage, Node: n, Message: fmt.Sprintf(format, args...)})
	return &l.Faults[len(l.Faults)-1]
}

// MayReshape reports whether a repair may change the object's structure. A patch is somebody's exact instruction.
func (s *Subject) MayReshape() bool { return s.Form == Object }

// LeaveUnread says that no rule has looked into a value, so that an anchor in it may change with a fix elsewhere.
func (s *Subject) LeaveUnread(n *syntax.Node) { s.log.Unread = append(s.log.Unread, n) }

// TimeOut says that a rule was given up for the time that it took.
func (s *Subject) TimeOut() { s.log.HasTimedOut = true }

// Errorf reports something that the server refuses.
func (s *Subject) Errorf(r *Rule, n *syntax.Node, format string, args ...any) *Fault {
	return s.Report(Error, r, n, format, args...)
}

// Warnf reports something that the server takes, but probably not as meant.
func (s *Subject) Warnf(r *Rule, n *syntax.Node, format string, args ...any) *Fault {
	return s.Report(Warning, r, n, format, args...)
}

// AsPodRefused runs checks that the server makes of a workload's Pods, and not of the workload.
func (s *Subject) AsPodRefused(checks func()) {
	before := len(s.log.Faults)
	checks()
	for i := before; i < len(s.log.Faults); i++ {
		if f := &s.log.Faults[i]; f.Severity == Error {
			f.Rule, f.Message = PodRefused, f.Message+"; the workload is stored, and its Pods are refused"
		}
	}
}

// AsWarnings runs checks whose errors the server may not share.
func (s *Subject) AsWarnings(checks func()) {
	before := len(s.log.Faults)
	checks()
	for i := before; i < len(s.log.Faults); i++ {
		s.log.Faults[i].Severity = Warning
	}
}
