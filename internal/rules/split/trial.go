package split

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// symptom is what stays the same of a fault when some pieces are joined.
type symptom struct {
	rule    *rule.Rule
	offset  int32
	missing string
}

func symptomOf(f *rule.Fault, pieces []*syntax.Node) symptom {
	n := f.Node
	if slices.Contains(pieces, n) {
		n = pieces[0]
	}
	return symptom{f.Rule, n.Start, strings.Join(f.Missing, ".")}
}

// try validates the object with some pieces as one item. Nothing counts as mended if that brings a new error,
// or joins two pieces that are valid apart.
func (x *search) try(pieces []*syntax.Node) group {
	x.budget -= int(x.Node.End - x.Node.Start)
	if x.budget < 0 {
		return group{}
	}
	remains := map[symptom]bool{}
	for _, f := range x.errors {
		remains[symptomOf(f, pieces)] = false
	}
	for _, f := range errorsAmong(x.Try(joined(x.Node, x.Node.Parent, pieces), x.validate)) {
		s := symptomOf(f, pieces)
		if _, isOld := remains[s]; !isOld {
			return group{}
		}
		remains[s] = true
	}

	g := group{pieces: slices.Clone(pieces)}
	g.mended = slices.DeleteFunc(slices.Clone(x.errors), func(f *rule.Fault) bool { return remains[symptomOf(f, pieces)] })
	if validApart := slices.DeleteFunc(slices.Clone(pieces), g.needsOthers); len(validApart) > 1 {
		return group{}
	}
	return g
}

// joined copies a tree, in which the first piece then has the entries of all. Each node keeps its place in the text.
func joined(n, parent *syntax.Node, pieces []*syntax.Node) *syntax.Node {
	twin := *n
	twin.Parent, twin.First, twin.Next = parent, nil, nil
	if n.Key != nil {
		twin.Key = joined(n.Key, &twin, pieces)
	}
	sources := []*syntax.Node{n}
	if n == pieces[0] {
		sources = pieces
	}
	link, index := &twin.First, int32(0)
	for _, source := range sources {
		for child := range source.Children() {
			if !slices.Contains(pieces[1:], child) {
				*link = joined(child, &twin, pieces)
				(*link).Index = index
				link, index = &(*link).Next, index+1
			}
		}
	}
	return &twin
}
