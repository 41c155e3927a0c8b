package flow

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Condition is what the values must be for a render to go some way. Nil always holds.
type Condition struct {
	Op Op
	// Of has the parts of a Not, an All or an Either. The others ask about the value at Path.
	Of      []*Condition
	Path    Path
	Operand Literal
}

// Op is the kind of a condition.
type Op uint8

const (
	// Unknown is one that the text does not tell.
	Unknown Op = iota
	Not
	All
	Either
	// IsTrue is as an if takes a value, and Exists as hasKey does.
	IsTrue
	Exists
	Equals
	Contains
	Exceeds
	// IsKind has the name that kindOf gives.
	IsKind
)

// Literal is a scalar that a template spells out.
type Literal struct {
	Kind syntax.Kind
	Text string
}

// IsTrue is as an if takes it.
func (l Literal) IsTrue() bool {
	return l.Text != "" && (l.Kind == syntax.String || l.Text != "false" && l.Text != "0")
}

// The paths that stand for what Helm is told besides the values. An API is a step below its path.
const (
	Upgrade Path = "Release\x00IsUpgrade\x00"
	APIs    Path = "APIs\x00"
)

var (
	unknown    = &Condition{Op: Unknown}
	impossible = &Condition{Op: Either}
)

func holdsIf(isSo bool) *Condition {
	if isSo {
		return nil
	}
	return impossible
}

// Negation holds where a condition does not.
func Negation(c *Condition) *Condition {
	switch {
	case c == nil, c == impossible:
		return holdsIf(c != nil)
	case c == unknown:
		return c
	case c.Op == Not:
		return c.Of[0]
	}
	return &Condition{Op: Not, Of: []*Condition{c}}
}

func allOf(parts ...*Condition) *Condition { return joined(All, nil, impossible, parts) }

func eitherOf(parts ...*Condition) *Condition { return joined(Either, impossible, nil, parts) }

func joined(op Op, neutral, deciding *Condition, parts []*Condition) *Condition {
	parts = slices.DeleteFunc(slices.Clone(parts), func(c *Condition) bool { return c == neutral })
	switch {
	case len(parts) == 0:
		return neutral
	case slices.Contains(parts, deciding):
		return deciding
	case len(parts) == 1:
		return parts[0]
	}
	return &Condition{Op: op, Of: parts}
}
