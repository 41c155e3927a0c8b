package render

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/disk"
)

// Cause is what has kept a target from rendering. It is a fact, and Weigh says what it means.
type Cause uint8

const (
	// Broken is a source that the real tool fails on, whatever values it is given.
	Broken Cause = iota
	// Refused is a failure of the real tool on the values at hand.
	Refused
	// Undeclared is a template's use of a value that is not there, and that the chart nowhere asks for.
	Undeclared
	// Ungiven is a value that the chart leaves to its user, and that nobody gave.
	Ungiven
	// Unavailable is something that is not here, or that must not run.
	Unavailable
	// TooLarge is a render past one of the limits.
	TooLarge
)

// Basis is how sure we are that a target is deployed just so.
type Basis uint8

const (
	// Declared is what a deployer's object, the settings or the user ask for.
	Declared Basis = iota
	// Conventional is a root kustomization, a chart with its defaults or with a set of values in its folder, or a plain manifest.
	Conventional
	// Spare is what lies around: test data, a parked overlay or an old patch.
	Spare
	// Explored is a chart with values that we have made up. No plan has such a target.
	Explored
)

func (b Basis) String() string {
	return [...]string{Declared: "declared", Conventional: "conventional", Spare: "spare", Explored: "explored"}[b]
}

// Weight is what a failure means to the user.
type Weight uint8

const (
	// Fails is an error finding, and Warns a warning.
	Fails Weight = iota
	Warns
	// Excused counts the target as not rendered.
	Excused
)

// weights has a row for each cause, and a column for each basis.
var weights = [...][4]Weight{
	//           Declared, Conventional, Spare, Explored
	Broken:      {Fails, Fails, Warns, Fails},
	Refused:     {Fails, Fails, Warns, Fails},
	Undeclared:  {Fails, Fails, Excused, Fails},
	Ungiven:     {Fails, Excused, Excused, Excused},
	Unavailable: {Excused, Excused, Excused, Excused},
	TooLarge:    {Fails, Fails, Warns, Excused},
}

// Weigh is the one place that decides whether a failure is excused.
func Weigh(cause Cause, basis Basis) Weight { return weights[cause][basis] }

// Failure says why a target has no output.
type Failure struct {
	Cause Cause
	// Message may quote the text at its place, and nothing else. IsHarmless is set where it quotes no value at all.
	Message    string
	IsHarmless bool
	// IsInValue is set where the template that has failed is the text of a value.
	IsInValue bool
	Origin
}

// Fail gives one whose message may quote the text at its place.
func Fail(cause Cause, at Spot, message string) *Failure {
	return &Failure{Cause: cause, Message: message, Origin: Origin{At: at}}
}

// FailHarmlessly gives one whose message quotes no value.
func FailHarmlessly(cause Cause, at Spot, message string) *Failure {
	return &Failure{Cause: cause, Message: message, IsHarmless: true, Origin: Origin{At: at}}
}

// SyntaxFault gives that for the first of some documents that cannot be read, or nil.
func SyntaxFault(documents []*Document) *Failure {
	for _, doc := range documents {
		if doc.Err != nil {
			return FailHarmlessly(Broken, doc.Spot(doc.Err.Offset, doc.Err.Offset), doc.Err.Cause)
		}
	}
	return nil
}

// Output gives one that is only the failure.
func (f *Failure) Output() *Output { return &Output{Failure: f} }

// LeaveGap notes that some values cannot be known. A failure that those might mend is then for want of them.
func (o *Output) LeaveGap(gap *Gap) {
	o.Gap = gap
	f := o.Failure
	if f != nil && slices.Contains([]Cause{Refused, Undeclared, Ungiven}, f.Cause) && gap.HangsOn(f.At) {
		f.Cause, f.Message = Unavailable, gap.Why+", and without that: "+f.Message
	}
}

// Unserved is a Remote's error where a server has answered, and lacks the thing or has given something else.
type Unserved struct{ Cause error }

func (u Unserved) Error() string { return u.Cause.Error() }
func (u Unserved) Unwrap() error { return u.Cause }

// CauseOfDownload gives that of a failed one. The real tool fails too where a server has answered.
func CauseOfDownload(err error) Cause {
	if _, hasAnswered := errors.AsType[Unserved](err); hasAnswered {
		return Broken
	}
	return Unavailable
}

// CauseOfRead gives that of a file that could not be read.
func CauseOfRead(err error) Cause {
	if errors.Is(err, disk.ErrOutside) {
		return Unavailable
	}
	return Broken
}

// Absence gives the cause for a path that is not there, and the end of a sentence about it.
// It is a fault unless some step before the render plainly makes the file.
func (f *Files) Absence(path string) (cause Cause, why string) {
	switch {
	case f.IsIgnored(path):
		return Unavailable, "is not there, and git ignores it; make it first"
	case f.isInSubmodule(path):
		return Unavailable, "is in a git submodule that is not checked out"
	}
	return Broken, "does not exist"
}

// isInSubmodule looks for the empty folder that git leaves in the place of one.
func (f *Files) isInSubmodule(path string) bool {
	for !f.Exists(path) {
		path = filepath.Dir(path)
	}
	root := f.RepositoryOf(path)
	entries, err := f.List(path)
	return root != "" && f.Exists(filepath.Join(root, ".gitmodules")) && err == nil && len(entries) == 0
}
