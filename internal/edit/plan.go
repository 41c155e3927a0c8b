package edit

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Status is what a plan does with one fix.
type Status uint8

const (
	// Planned is a fix that the plan makes.
	Planned Status = iota
	// Postponed is one that touches the same value as another.
	Postponed
	// Impossible is one that no edit can make without changing something else.
	Impossible
)

// Plan is the fixes of one document that can be made together.
type Plan struct {
	// Status has an entry for each fix.
	Status []Status

	doc   *syntax.Document
	fixes [][]Intent
	// intents is by target, and holds all that follows from the planned fixes.
	intents map[*syntax.Node]Intent
	// additions has the entries that maps gain.
	additions additions
	sharing   sharing
	// foreign has the nodes in, under and around another tool's tag. That tool decides what they become.
	foreign map[*syntax.Node]bool
	// enclosed remembers for a collection whether it, or one around it, has an intent.
	enclosed map[*syntax.Node]bool
}

// NewPlan sorts out fixes, each of which is made whole or not at all. Unread
// are values that nobody judged, so that an anchor in them may change.
func NewPlan(doc *syntax.Document, fixes [][]Intent, unread []*syntax.Node) *Plan {
	p := &Plan{Status: make([]Status, len(fixes)), doc: doc, fixes: fixes, sharing: newSharing(doc, unread)}
	if doc.HasForeignTags {
		p.foreign = map[*syntax.Node]bool{}
		p.markForeign(doc.Root, false)
	}
	for again := true; again; {
		again = p.gather()
	}
	return p
}

func (p *Plan) markForeign(n *syntax.Node, under bool) (holdsTag bool) {
	holdsTag = n.HasForeignTag() || n.Key.HasForeignTag()
	for child := range n.Children() {
		if p.markForeign(child, under || n.HasForeignTag()) {
			holdsTag = true
		}
	}
	if under || holdsTag {
		p.foreign[n] = true
	}
	if n.Key != nil && (under || n.Key.HasForeignTag()) {
		p.foreign[n.Key] = true
	}
	return holdsTag
}

func (p *Plan) isForeign(in Intent) bool {
	return p.foreign[in.target()] || in.to != nil && p.foreign[in.to.parent]
}

// lacksLines is for a text whose lines end in CR alone. A new entry's indentation cannot be told there.
func (p *Plan) lacksLines(in Intent) bool {
	if in.to == nil {
		return false
	}
	line, _, _ := strings.Cut(p.doc.Text[in.to.parent.Start:], "\n")
	return strings.Contains(strings.TrimSuffix(line, "\r"), "\r")
}

// gather collects the intents, and reports whether it had to give up a fix that others may depend on.
func (p *Plan) gather() (again bool) {
	p.intents = make(map[*syntax.Node]Intent, len(p.fixes))
	p.enclosed, p.additions = map[*syntax.Node]bool{}, nil
	if p.sharing.uses != nil {
		p.sharing.agreed = map[place]bool{}
	}
	taken := func(in Intent) bool {
		_, found := p.intents[in.target()]
		return found || p.additions.clashWith(in)
	}
	for i, fix := range p.fixes {
		switch {
		case p.Status[i] != Planned:
		case slices.ContainsFunc(fix, p.losesText), slices.ContainsFunc(fix, p.isForeign), slices.ContainsFunc(fix, p.lacksLines):
			p.Status[i] = Impossible
		case slices.ContainsFunc(fix, taken):
			p.Status[i] = Postponed
		default:
			for _, in := range fix {
				p.additions.add(in)
				if in.action != insert {
					p.intents[in.target()] = in
				}
			}
		}
	}
	for i, fix := range p.fixes {
		switch {
		case p.Status[i] != Planned:
		case slices.ContainsFunc(fix, p.covered):
			p.Status[i], again = Postponed, true
		case slices.ContainsFunc(fix, p.disputed):
			p.Status[i], again = Impossible, true
		}
	}
	return again
}

// covered reports whether another intent replaces or removes the text around this one.
func (p *Plan) covered(in Intent) bool {
	if in.action == rename && p.intents[in.node].Leaves() {
		return true
	}
	if in.to != nil && p.isEnclosed(in.to.parent) {
		return true
	}
	return len(p.intents) > 1 && p.isEnclosed(in.node.Parent)
}

func (p *Plan) isEnclosed(n *syntax.Node) bool {
	if n == nil {
		return false
	}
	enclosed, known := p.enclosed[n]
	if !known {
		_, hasIntent := p.intents[n]
		enclosed = hasIntent || p.isEnclosed(n.Parent)
		p.enclosed[n] = enclosed
	}
	return enclosed
}

// losesText reports whether an intent would take a comment or an anchor with it, or bring back an overridden value.
func (p *Plan) losesText(in Intent) bool {
	if in.shape != 0 {
		return p.sharing.isShared(in.node) || p.reshapings(in) == nil
	}
	switch in.action {
	case set:
		return hasInnerComment(p.doc, in.node) || in.node.First != nil && in.node.Style != syntax.Alias && p.sharing.anchorsWithin(in.node)
	case insert:
		return in.node.Style == syntax.Alias || p.refusesEntries(in.node)
	case move:
		isPair := in.node.Parent.Style == syntax.Pair
		return isPair || p.sharing.winners[in.node] || p.refusesEntries(in.to.parent) || p.moveLosesComment(in.node, in.to.parent)
	case attach:
		return p.attaching(in.node) == nil
	case remove:
		return hasCommentAfterKey(p.doc, in.node) || hasInnerComment(p.doc, in.node) || p.sharing.anchorsWithin(in.node) || p.sharing.winners[in.node]
	}
	return false
}

// refusesEntries holds for a pair, which has just one, and for empty braces around a comment, since they are written anew.
func (p *Plan) refusesEntries(parent *syntax.Node) bool {
	return parent.Style == syntax.Pair || parent.First == nil && hasInnerComment(p.doc, parent)
}

// moveLosesComment knows that only an entry that goes from block to block is copied whole.
func (p *Plan) moveLosesComment(entry, parent *syntax.Node) bool {
	if entry.Parent.Style != syntax.Block {
		return hasCommentAfterKey(p.doc, entry)
	}
	return !takesBlock(parent) && strings.Contains(p.wholeText(entry), "#")
}

// Planned reports whether the plan makes any fix.
func (p *Plan) Planned() bool { return len(p.intents) > 0 || p.additions != nil }

// Apply gives the text with all planned fixes.
func (p *Plan) Apply() string {
	var intents []Intent
	for i, fix := range p.fixes {
		if p.Status[i] == Planned {
			intents = append(intents, fix...)
		}
	}
	return splice(p.doc.Text, p.edits(intents))
}

// Edits gives the edits of one fix, as if it were the only one.
func (p *Plan) Edits(fix int) []Edit { return joined(p.edits(p.fixes[fix])) }
