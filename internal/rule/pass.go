package rule

import "github.com/kubetrue/kubetrue/internal/syntax"

// Stage is the step at which a payload would trip over a fault. A fault of an
// earlier stage is nearer to the cause, and so says more about the same value.
type Stage uint8

const (
	// Text is the reading of a document. Its passes run once for all of its objects.
	Text Stage = iota
	// Decode is the server's reading of the values. It is the last stage for patches, and for the repair of requests.
	Decode
	// Validate is the rules of a kind.
	Validate
	// Logic is the rules that the server runs only once the basics are right.
	Logic
	// Admit is what the other objects of its cluster say of it, and of its Pods.
	Admit
	// Consumer is a tool that takes less than the server does.
	Consumer
)

// Pass judges a subject. It only adds faults, and cannot see those of other passes.
type Pass struct {
	Stage Stage
	// Rules are all that it can report.
	Rules []*Rule
	Run   func(*Subject)
}

// Log collects the faults of one document.
type Log struct {
	Faults []Fault
	// Unread lists the values that no rule has looked into, such as those of unknown fields.
	Unread []*syntax.Node
	// Room is the most faults that are kept. Past it, Overflowed is set.
	Room       int
	Overflowed bool
	// HasTimedOut is set where a rule was given up, so that another run may find more.
	HasTimedOut bool
}

// Run lets a pass judge a subject.
func (l *Log) Run(pass Pass, s *Subject) {
	s.log, s.stage = l, pass.Stage
	pass.Run(s)
}

// Watch runs some checks, and gives the faults that they add. The result is valid until the next report.
func (s *Subject) Watch(checks func(*Subject)) []Fault {
	before := len(s.log.Faults)
	checks(s)
	return s.log.Faults[before:]
}

// Try gives the faults that some checks find in another tree in the place of the object. It reports none of them.
func (s *Subject) Try(object *syntax.Node, checks func(*Subject)) []Fault {
	other := *s
	other.Node, other.log = object, &Log{Room: s.log.Room}
	return other.Watch(checks)
}

// Latest gives the fault that was reported last, or nil. The result is valid until the next report.
func (s *Subject) Latest() *Fault {
	if len(s.log.Faults) == 0 {
		return nil
	}
	return &s.log.Faults[len(s.log.Faults)-1]
}
