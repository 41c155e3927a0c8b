package render

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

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
	Uses []Use
	// Gap is set where some values cannot be known.
	Gap *Gap
	// Lack is set where a part of it is not here, and the documents are those of the rest.
	Lack *Lack
	// Slips has what its deployer will not do as it is written.
	Slips []Slip
	// LateSlips find more, which is dear, and in vain for an output that is never judged.
	LateSlips []func() []Slip
	// Release is set where a chart allows only another than the session's guess.
	Release schema.Release
	// InventedName is that of the release, if it is ours and no deployer would give it.
	InventedName string
	Tracer

	// Mutex guards the tracers, since other targets trace through this output too.
	sync.Mutex
	objects parallel.Memo[int, Value]
}

// Use is an object as it was for a render.
type Use struct {
	Ref
	Value
}

// Gap is some values that cannot be known.
type Gap struct {
	Why string
	// IsUntouched reports whether a fault at a place is one whatever those values are.
	IsUntouched func(Spot) bool
}

// HangsOn reports whether values that cannot be known may mend or change what is at a place. The gap may be nil.
func (g *Gap) HangsOn(at Spot) bool { return g != nil && !g.IsUntouched(at) }

// Lack is a remote part of a target that is not to be had.
type Lack struct {
	Why string
	// Reaches reports whether an edit at a place may change that part.
	Reaches func(Spot) bool
}

// And joins two, of which either may be nil.
func (l *Lack) And(other *Lack) *Lack {
	if l == nil || other == nil {
		return cmp.Or(l, other)
	}
	return &Lack{Why: l.Why, Reaches: func(at Spot) bool { return l.Reaches(at) || other.Reaches(at) }}
}

// ReachesLack reports whether an edit at a place may change a part that is not here.
func (o *Output) ReachesLack(at Spot) bool {
	o.Lock()
	defer o.Unlock()
	return o.Lack != nil && o.Lack.Reaches(at)
}

// WhyPartial gives "" for an output that is all that will be deployed, and just so.
func (o *Output) WhyPartial() string {
	switch {
	case o.Lack != nil:
		return o.Lack.Why
	case o.Gap != nil:
		return o.Gap.Why
	}
	return ""
}

// Slip is something that a deployer is told, and that it will not do as it is meant. Its message may quote the text at its place.
type Slip struct {
	Message string
	// Gist says the same and quotes nothing. It is "" where the message does not either.
	Gist string
	// IsFatal is set where the deployer then surely stops.
	IsFatal bool
	Origin
}

// AllSlips may trace, so its caller holds the lock.
func (o *Output) AllSlips() []Slip {
	all := slices.Clone(o.Slips)
	for _, find := range o.LateSlips {
		all = append(all, find()...)
	}
	return all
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
	// ViaTyped is a resource such as kubernetes_service_v1. Its document has what the provider converts and fills in.
	ViaTyped
)

// IsManifest reports whether it leads through a kubernetes_manifest.
func (r Route) IsManifest() bool { return r == ViaProvider || r == ViaYAMLDecode }

// Rendered is one document of an output.
type Rendered struct {
	Text string
	// From is the file that it mostly comes from.
	From *File
	// SchemaOnly is set on a CRD that is checked elsewhere, or is somebody else's, and on what Helm leaves out for its hook.
	SchemaOnly bool
	// IsInstalled is set on such a one that is a file of a chart's crds folder, and is sent ahead of the rest.
	IsInstalled bool
	// HasUnknowns is set where each "${…}" in the text stands for a value that cannot be known.
	HasUnknowns bool
	// MayBeAbsent, if set, reports whether such values decide if a node of the text is sent at all, and how often.
	MayBeAbsent func(*syntax.Node) bool
	// IsGuess is set where it hangs on a part that is lacking, so that only its literals are sure.
	IsGuess bool
	Via     Route
	// IsPartial is set on what may be only a part of an object, since a patch or an object that is there already completes it.
	IsPartial bool
	// Computed has the paths in which Terraform lets the server change anything.
	Computed []string
	// Reads, if set, narrows the target's MayRead to the sources of this document.
	Reads func(path string) bool
}

// MayLack is MayBeAbsent, and false where that is not set.
func (r *Rendered) MayLack(n *syntax.Node) bool { return r.MayBeAbsent != nil && r.MayBeAbsent(n) }
