package render

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file says what a tracer is asked about an output, and what it answers.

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
