// Package render is what Helm, kustomize and their like have in common: a target is
// rendered into documents, and a place in those is traced back to the files that people edit.
package render

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Target is one thing that is deployed, such as a chart with one set of values.
type Target interface {
	// Name tells it from the others in a report.
	Name() string
	// Home is the absolute path of the file whose settings apply to it.
	Home() string
	// MayRead reports, without rendering, whether the file at an absolute path is one of its sources.
	MayRead(path string) bool
	// Render gives an error only if the job could not be done.
	Render(*Session) (*Output, error)
}

// Session is what renders need of the world.
type Session struct {
	Context context.Context //nolint:containedctx // tracing renders again, long after Render has returned
	Files   *Files
	Pool    *sandbox.Pool
	// KubeVersion is such as "v1.34.0", and APIVersions has such as "apps/v1" and "apps/v1/Deployment".
	KubeVersion string
	APIVersions []string
	// Output gives that of another target, on which this one builds.
	Output func(Target) (*Output, error)
	// Remote is nil unless the user allows downloads.
	Remote Remote
}

// Remote gets what is somebody else's.
type Remote interface {
	// Chart gives the archive of a chart in a Helm repository or an OCI registry. The version may be a range, or "".
	Chart(ctx context.Context, repository, name, version string) (*File, error)
	// Checkout gives the folder that holds a git repository at a ref, which may be "".
	Checkout(ctx context.Context, repository, ref string) (dir string, err error)
	// File gives what is at a URL.
	File(ctx context.Context, address string) (*File, error)
}

// Unserved is a Remote's error where a server has answered, and lacks the thing or has given something else.
type Unserved struct{ Cause error }

func (u Unserved) Error() string { return u.Cause.Error() }
func (u Unserved) Unwrap() error { return u.Cause }

// CauseOf gives that of a failed download. The real tool fails too where a server has answered.
func CauseOf(download error) Cause {
	if _, hasAnswered := errors.AsType[Unserved](download); hasAnswered {
		return Broken
	}
	return Unavailable
}

// NeedsOnline ends the message of a failure that --online would prevent.
const NeedsOnline = finding.NeedsOnline

// Output is what came of rendering a target.
type Output struct {
	Documents []Rendered
	// Covers has the absolute paths of the files that are judged through this output, and not alone.
	Covers []string
	// Failure is set where there are no documents for a reason.
	Failure *Failure
	// Unread says, for each part of the home file that gives no document, why that is.
	Unread []string
	// Objections counts what the real tool would refuse in the sources, though there are documents.
	Objections int
	// Stages has the tracer of each tool that had a part in it.
	Stages []Tracer
	// Uses has the objects of other targets that say what this one is.
	Uses []Ref
	// Trusted is set where some values cannot be known. Only a fault at a place that it accepts is sure to be one.
	Trusted func(Spot) bool
	Tracer

	// Mutex guards the tracers, since other targets trace through this output too.
	sync.Mutex
	objects parallel.Memo[int, Value]
}

// Fail gives an output that is only a failure.
func Fail(cause Cause, at Spot, message string) *Output {
	return &Output{Failure: &Failure{Cause: cause, Message: message, Origin: Origin{At: at}}}
}

// LeaveOpen takes each "${…}" in the documents for a value that cannot be known.
func (o *Output) LeaveOpen() {
	for i := range o.Documents {
		o.Documents[i].HasUnknowns = strings.Contains(o.Documents[i].Text, "${")
	}
}

// Route is a document's way to the server.
type Route uint8

const (
	// ViaKubectl stands for every client that sends what is written.
	ViaKubectl Route = iota
	// ViaProvider is a kubernetes_manifest in HCL's own syntax, and ViaYAMLDecode one in YAML.
	ViaProvider
	ViaYAMLDecode
)

// Rendered is one document of an output.
type Rendered struct {
	Text string
	// From is the file that it mostly comes from.
	From *File
	// SchemaOnly is set on a CRD that is checked elsewhere, or is somebody else's.
	SchemaOnly bool
	// HasUnknowns is set where each "${…}" in the text stands for a value that cannot be known.
	HasUnknowns bool
	Via         Route
	// Computed has the paths in which Terraform lets the server change anything.
	Computed []string
	// Reads, if set, narrows the target's MayRead to the sources of this document.
	Reads func(path string) bool
}

// Cause is the kind of a failure.
type Cause uint8

const (
	// Broken is a source that the real tool fails on too.
	Broken Cause = iota
	// NeedsValue is a value that nobody gave.
	NeedsValue
	// Unavailable is something that is not here, or that must not run.
	Unavailable
	// TooLarge is a render past one of the limits.
	TooLarge
)

// Failure says why a target has no output.
type Failure struct {
	Cause   Cause
	Message string
	Origin
	// MayLackValue is set on what is Broken unless somebody gives more values.
	MayLackValue bool
}

// Tracer leads from an output back to its sources. It is not safe for concurrent use.
type Tracer interface {
	Trace(Fault) Origin
	Secrets() Secrets
}

// ShortestSecret keeps such as "80" and "app" from hiding every text that has them.
const ShortestSecret = 4

// Secrets is what feeds a Secret, or may.
type Secrets struct {
	// Spots are the parts of the sources, and Texts the values as an output would have them.
	Spots []Spot
	Texts []string
	// Doubtful has the paths of the files in which any line could feed one, with other switches.
	Doubtful []string
}

// Join takes in those of another stage.
func (s *Secrets) Join(other Secrets) {
	s.Spots = append(s.Spots, other.Spots...)
	s.Texts = append(s.Texts, other.Texts...)
	s.Doubtful = append(s.Doubtful, other.Doubtful...)
}

// Add takes a value with all below it. It need not be in a file.
func (s *Secrets) Add(v Value) {
	if v.Doc != nil {
		s.Spots = append(s.Spots, v.Whole()...)
	}
	for n := range v.All() {
		if n.IsScalar() && n.Kind != syntax.Bool {
			s.Texts = append(s.Texts, n.Text)
		}
	}
}

// Fault is a place in an output that something is wrong with.
type Fault struct {
	// Index is that of the rendered document, and Document is its tree.
	Index    int
	Document *syntax.Document
	Node     *syntax.Node
	// Missing has the keys from Node down to a field that is absent.
	Missing []string
	// Start and End are the text that a finding would point at.
	Start, End int
	// Intents would repair the output, and Edits is the same as text. Description says it in short.
	Intents     []edit.Intent
	Edits       []edit.Edit
	Description string
}

// FaultAt is a fault without a repair.
func FaultAt(index int, doc *syntax.Document, n *syntax.Node) Fault {
	start, end := doc.Extent(n)
	return Fault{Index: index, Document: doc, Node: n, Start: start, End: end}
}

// Origin is where a part of an output comes from.
type Origin struct {
	// At is where a person would edit, unless one of the repairs says otherwise.
	At Spot
	// Written is the value at that place, if it is one.
	Written Value
	Related []Related
	// Cause says how the fault comes about on its way, where the source looks right.
	Cause string
	// Repairs are the ways that might work, the best first. Only rendering again can tell.
	Repairs []Repair
}

// Related is another place on the way.
type Related struct {
	Spot
	Message string
}

// Repair is a change to the sources, with all that it may change in the output.
type Repair struct {
	At          Spot
	Description string
	// Unsafe is set where it is a guess even though the repair of the output is none.
	Unsafe bool
	Edits  []Edit
	// Intents are on the tree of the fault's document.
	Intents []edit.Intent
	// Respells, if set, lets any string of the output have the second text in place of the first.
	Respells [2]string
}

// Public gives an address without its scheme, and without what may be a password or a token.
func Public(address string) string {
	address, _, _ = strings.Cut(address, "?")
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = rest
	}
	return strings.TrimLeft(address[strings.LastIndexByte(strings.Split(address, "/")[0], '@')+1:], "/")
}
