package render

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/rule"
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

// Tracer leads from an output back to its sources. It is not safe for concurrent use.
type Tracer interface {
	Trace(Clue) Origin
	Secrets() Secrets
}

// Clue is what a trace starts from: a place in an output, with the repair that it would need there.
type Clue struct {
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
	// TakesEmptyText is as in rule.Fix.
	TakesEmptyText bool
	// Home is the key under which the node belongs, or "".
	Home string
	// IsFault is set where something is wrong with the node. IsMisplaced says that it cannot be read as what stands there, and Dangles
	// that it is a name which leads nowhere.
	IsFault, IsMisplaced, Dangles bool
	// IsAskedFor is set where the object is right in itself, and its cluster wants more.
	IsAskedFor bool
}

// ClueAt gives one without a repair.
func ClueAt(index int, doc *syntax.Document, n *syntax.Node) Clue {
	start, end := doc.Extent(n)
	return Clue{Index: index, Document: doc, Node: n, Start: start, End: end}
}

// ClueOf gives the one for a fault. Its edits are nil unless its fix can be made.
func ClueOf(index int, doc *syntax.Document, fault *rule.Fault, edits []edit.Edit) Clue {
	c := ClueAt(index, doc, fault.Node)
	c.Missing, c.Home, c.Dangles = fault.Missing, fault.Home.Name(), fault.Rule == rule.Reference
	c.IsFault, c.IsMisplaced = true, fault.Stage == rule.Decode && (fault.Node.IsKey() || fault.Node.Kind >= syntax.Map)
	c.IsAskedFor = fault.Stage == rule.Admit
	if edits != nil {
		c.Intents, c.Edits, c.Description, c.TakesEmptyText = fault.Fix.Intents, edits, fault.Fix.Description, fault.Fix.TakesEmptyText
	}
	return c
}

// Wanted gives the document as the edits would leave it.
func (f Clue) Wanted() *syntax.Node {
	return new(syntax.Parser).YAML(edit.Splice(f.Document.Text, slices.Clone(f.Edits))).Root
}

// WantedText gives the string that would repair the node, if that is all it needs.
func (f Clue) WantedText() (text string, isWanted bool) {
	if len(f.Intents) != 1 {
		return "", false
	}
	n, value, isSet := f.Intents[0].Value()
	isWanted = isSet && n == f.Node && strings.HasPrefix(value, `"`) && json.Unmarshal([]byte(value), &text) == nil
	return text, isWanted
}

// RepairBy gives the one that makes its change with some edits of the sources, or none without those.
func (f Clue) RepairBy(at Spot, edits []Edit) []Repair {
	if edits == nil {
		return nil
	}
	return []Repair{{At: at, Description: f.Description, Edits: edits, Intents: f.Intents}}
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
	// Spelling is the text that a person wrote for a scalar which a tool has printed anew, or "".
	Spelling string
	// IsLiteral is set where a template has the scalar as it is, so that no value has a part in it.
	IsLiteral bool
	// IsMisprinted is set where the values are right, and a template has spoiled them: by its indentation, its quotes or its dot.
	IsMisprinted bool
	// IsAssigned is set where a value from a --set has a part in it, other than a switch.
	IsAssigned bool
	// IsUnsure is set where another version of the tool would not give the fault.
	IsUnsure bool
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
	Intents  []edit.Intent
	Respells Respelling
	// Rewrites is set in place of intents where the new output cannot be foretold. It then only has to end the fault, and bring no other.
	Rewrites bool
}

// Respelling lets any string of an output have a new text in the place of an old one.
type Respelling struct{ Old, New string }

// Brancher is the tracer of a tool whose sources have branches, of which a render sees only some.
type Brancher interface {
	// Branches lists those that print or test what some edits change. The other is the same stage after them.
	Branches(edits []Edit, after Tracer) []Branch
}

// Branch is one that a change would reach with other values.
type Branch struct {
	BranchID
	// WasSeen reports whether this render has shown what comes of the change there. It may render again.
	WasSeen func() bool
	// NeedsRealValues is set where other values have a say in that, so that none which we make up can show it.
	NeedsRealValues bool
}

// BranchID is the same for all targets that have that branch.
type BranchID struct {
	// Changed is the text that the edits touch.
	Changed Spot
	// At is the branch, and Through the action that includes it, if any.
	At, Through Spot
	// Way tells apart the ways through one place.
	Way int
}
