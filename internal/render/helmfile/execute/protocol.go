package execute

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
)

// JobName is that of Run in the sandbox.
const JobName = "helmfile"

// MaxOutput bounds what one template prints.
const MaxOutput = 16 << 20

// Unknown stands for a value that hangs on the environment, a program, the network or chance.
// It has the form that render.Output.LeaveOpen looks for.
const Unknown = "${unknown}"

// IsUnknown reports whether any part of a text is.
func IsUnknown(text string) bool { return strings.Contains(text, Unknown) }

// Request is one run of a template.
type Request struct {
	Text string
	// Helpers has the texts of the _*.tpl files beside it.
	Helpers []string
	Data    Data
	// Answers is by the String of a question. The sandbox reads no file.
	Answers map[string]Answer
}

// Data is what a template gets as its dot. All values are YAML.
type Data struct {
	Values      string
	Environment Environment
	// Release is nil for a state file and for the values of an environment.
	Release                       *Release
	Namespace, KubeContext, Chart string
}

// Environment is the one that -e picks.
type Environment struct{ Name, KubeContext, Values, Defaults string }

// Release is as a template sees it.
type Release struct {
	Name, Namespace                  string
	Labels                           map[string]string
	Chart, ChartVersion, KubeContext string
}

// Question asks for a path as the template names it.
type Question struct {
	Path string
	// NeedsContent is false where it only matters what is there.
	NeedsContent bool
}

func (q Question) String() string {
	if q.NeedsContent {
		return "read " + q.Path
	}
	return "stat " + q.Path
}

// Answer is what is at a path.
type Answer struct {
	IsUnknown bool
	Kind      disk.Kind
	Text      string
	Entries   []Entry
}

// Entry is a file or a folder in a folder.
type Entry struct {
	Base     string
	IsFolder bool
}

// Name is as in fs.DirEntry, for a template.
func (e Entry) Name() string { return e.Base }

// IsDir is as in fs.DirEntry, for a template.
func (e Entry) IsDir() bool { return e.IsFolder }

// Response has a question, a failure, or a text.
type Response struct {
	Question *Question
	Failure  *Failure
	Text     string
	Pieces   []Piece
	// HasGaps is set where lines are left out, since their condition is not known.
	HasGaps bool
	// ChangesValues is set where it has written into the values, which helmfile hands to the next template.
	ChangesValues bool
}

// Piece is a text or an action, with the offset at which its output starts.
type Piece struct {
	Output     int
	Start, End int
	IsAction   bool
}

// Fault says what kind of failure a template has.
type Fault uint8

// Deliberate is a call of fail or required, and Unsure a failure that an unknown value may have a part in.
const (
	Unparsable Fault = iota
	MissingKey
	MissingFile
	Deliberate
	Unsure
	TooLarge
	Other
)

// Failure is why a template gives no text.
type Failure struct {
	Fault Fault
	// Message may quote any value. It is the key or the path where one is missing.
	Message string
	// Offset is within the text. Helper counts from 1 where it is within that of a helper.
	Offset, Helper int
}
