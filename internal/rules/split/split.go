// Package split finds the item of a list that a stray dash has cut into pieces.
// It knows no list: it joins the neighbours of a refused item, and asks the rules again.
package split

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Pass runs the passes that validate an object, and reports a stray dash in the place of the errors that follow from it.
func Pass(passes ...rule.Pass) rule.Pass {
	var rules []*rule.Rule
	for _, pass := range passes {
		rules = append(rules, pass.Rules...)
	}
	validate := func(s *rule.Subject) {
		for _, pass := range passes {
			pass.Run(s)
		}
	}
	return rule.Pass{Stage: rule.Validate, Rules: rules, Run: func(s *rule.Subject) {
		if faults := s.Watch(validate); len(faults) > 0 && s.Resource != nil {
			newSearch(s, validate, faults).run()
		}
	}}
}

// search is the look at one object that has faults.
type search struct {
	*rule.Subject
	validate func(*rule.Subject)
	errors   []*rule.Fault
	// refused has each item with an error in it, and each list of those. lists has the latter in order.
	refused map[*syntax.Node]bool
	lists   []*syntax.Node
	// budget is how many more bytes may be validated again.
	budget int
}

func newSearch(s *rule.Subject, validate func(*rule.Subject), faults []rule.Fault) *search {
	const budget = 8 << 20
	x := &search{Subject: s, validate: validate, errors: errorsAmong(faults), refused: map[*syntax.Node]bool{}, budget: budget}
	for _, f := range x.errors {
		for n := f.Node; n != s.Node && n.Parent != nil && !x.refused[n]; n = n.Parent {
			x.refused[n] = true
			if n.Kind == syntax.List {
				x.lists = append(x.lists, n)
			}
		}
	}
	return x
}

func errorsAmong(faults []rule.Fault) (errors []*rule.Fault) {
	for i := range faults {
		if faults[i].Severity == rule.Error {
			errors = append(errors, &faults[i])
		}
	}
	return errors
}

// group is some neighbours in a list that are meant as one item.
type group struct {
	pieces []*syntax.Node
	// mended has the errors that end once they are joined.
	mended []*rule.Fault
	safety rule.Safety
}

func (g group) last() *syntax.Node { return g.pieces[len(g.pieces)-1] }

// needsOthers reports whether a piece is refused for want of the rest.
func (g group) needsOthers(piece *syntax.Node) bool {
	return slices.ContainsFunc(g.mended, func(f *rule.Fault) bool { return isWithin(f.Node, piece) })
}

func isWithin(n, outer *syntax.Node) bool {
	for n != nil && n != outer {
		n = n.Parent
	}
	return n != nil
}

func (x *search) run() {
	var found []group
	for _, list := range x.lists {
		found = append(found, x.splitItems(list)...)
	}
	// A report may move the faults, so all are marked first.
	for _, g := range found {
		for _, f := range x.errors {
			f.IsEcho = f.IsEcho || slices.Contains(g.mended, f) || slices.Contains(g.pieces[1:], f.Node)
		}
	}
	for _, g := range found {
		for _, piece := range g.pieces[1:] {
			x.report(piece, g.safety)
		}
	}
}

func (x *search) report(piece *syntax.Node, safety rule.Safety) {
	cause, remedy := "a stray dash", "take the dash away"
	if piece.Style != syntax.Block {
		cause, remedy = "a stray pair of braces", "join the two items"
	}
	const message = "%s before %s splits an item of %s, and the server refuses the pieces"
	f := x.Errorf(rule.Required, piece, message, cause, rule.Label(piece.First), rule.Label(piece.Parent))
	f.Repair(safety, remedy, edit.Attach(piece))
}

func (x *search) splitItems(list *syntax.Node) (found []group) {
	var groups []group
	for item := list.First; item != nil; {
		g := x.groupFrom(item)
		groups = append(groups, g)
		item = g.last().Next
	}
	for i, g := range groups {
		if len(g.pieces) > 1 {
			fitsBelow := i+1 < len(groups) && x.mayGoWith(g.last(), groups[i+1])
			g.safety = rule.SafeIf(!fitsBelow && !x.mayBeUnfinished(g) && !decode.DecidesWho(x.Subject, list))
			found = append(found, g)
		}
	}
	return found
}

// groupFrom takes as many items as it needs to mend the most. That may be just the first.
func (x *search) groupFrom(first *syntax.Node) group {
	const mostPieces = 16
	pieces := []*syntax.Node{first}
	best := group{pieces: pieces}
	for next := first.Next; next != nil && len(pieces) < mostPieces; next = next.Next {
		pieces = append(pieces, next)
		if !x.fitTogether(pieces) {
			break
		}
		if g := x.try(pieces); len(g.mended) > len(best.mended) {
			best = g
		}
	}
	return best
}

// fitTogether reports whether some items have only fields of their type, and none of those twice.
func (x *search) fitTogether(pieces []*syntax.Node) bool {
	if !slices.ContainsFunc(pieces, func(piece *syntax.Node) bool { return x.refused[piece] }) {
		return false
	}
	t, seen := decode.TypeOf(x.Subject, pieces[0]), map[string]bool{}
	for _, piece := range pieces {
		if piece.Kind != syntax.Map || piece.First == nil {
			return false
		}
		for entry := range piece.Children() {
			if seen[entry.Name()] || t.Field(entry.Name()) == nil && !t.Open {
				return false
			}
			seen[entry.Name()] = true
		}
	}
	return true
}

// mayGoWith reports whether a piece could be the start of the item below it.
func (x *search) mayGoWith(piece *syntax.Node, below group) bool {
	pieces := slices.Concat([]*syntax.Node{piece}, below.pieces)
	return x.fitTogether(pieces) && (len(x.try(pieces).mended) > len(below.mended) || x.budget < 0)
}

// mayBeUnfinished reports whether a later piece could be an item of its own: it has a name, or the first is whole without it.
func (x *search) mayBeUnfinished(g group) bool {
	first := g.pieces[0]
	// The server takes a variable or a volume that is only a name, but hardly anybody means one.
	isBareName := first.Len() == 1 && first.First.Name() == "name" && x.Resource.Type.Custom == nil
	isNamed := func(piece *syntax.Node) bool { return piece.Get("name") != nil }
	return !g.needsOthers(first) && !isBareName || slices.ContainsFunc(g.pieces[1:], isNamed)
}
