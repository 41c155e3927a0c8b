package flow

import (
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file says what an expression gives under which conditions.

// outcome is one thing that an expression may give: the value at a path, a literal, or else something unknown.
type outcome struct {
	when    *Condition
	path    Path
	literal Literal
}

// outcomes are all of them. Where none applies, the expression gives nothing.
type outcomes []outcome

var anything = outcomes{{}}

// mostOutcomes keeps a long define from making each condition that calls it as long.
const mostOutcomes = 24

func literally(kind syntax.Kind, text string) outcomes {
	return outcomes{{literal: Literal{kind, text}}}
}

func (all outcomes) where(c *Condition) (narrowed outcomes) {
	for _, o := range all {
		if o.when = allOf(c, o.when); o.when != impossible {
			narrowed = append(narrowed, o)
		}
	}
	return narrowed
}

func choice(c *Condition, then, otherwise outcomes) outcomes {
	return append(then.where(c), otherwise.where(Negation(c))...).bounded()
}

func (all outcomes) bounded() outcomes {
	if len(all) > mostOutcomes {
		return anything
	}
	return all
}

func verdict(c *Condition) outcomes {
	return choice(c, literally(syntax.Bool, "true"), literally(syntax.Bool, "false"))
}

// are gives the condition under which the expression passes a test.
func (all outcomes) are(op Op, operand Literal) *Condition {
	var ways []*Condition
	for _, o := range all {
		passes := unknown
		switch {
		case o.path != "":
			passes = &Condition{Op: op, Path: o.path, Operand: operand}
		case o.literal != Literal{}:
			passes = holdsIf(o.literal.Passes(op, operand))
		}
		ways = append(ways, allOf(o.when, passes))
	}
	return eitherOf(ways...)
}

func (all outcomes) areTrue() *Condition { return all.are(IsTrue, Literal{}) }

// Passes reports whether a scalar that is there passes a test.
func (l Literal) Passes(op Op, operand Literal) bool {
	switch op {
	case IsTrue:
		return l.IsTrue()
	case Equals:
		return strings.EqualFold(l.Text, operand.Text)
	case Contains:
		return strings.Contains(l.Text, operand.Text)
	case Exceeds:
		return numberOf(l.Text) > numberOf(operand.Text)
	case IsKind:
		return KindNamed(operand.Text) == l.Kind
	}
	return true
}

func numberOf(text string) float64 {
	number, _ := strconv.ParseFloat(text, 64) // int gives 0 for any other text too
	return number
}

// KindNamed takes a word of kindIs or typeIs.
func KindNamed(name string) syntax.Kind {
	switch {
	case name == "string":
		return syntax.String
	case name == "bool":
		return syntax.Bool
	case name == "invalid", name == "<nil>":
		return syntax.Null
	case strings.HasPrefix(name, "map"):
		return syntax.Map
	case name == "slice", strings.HasPrefix(name, "[]"):
		return syntax.List
	}
	return syntax.Int
}

// only gives the one literal that the expression always is.
func (all outcomes) only() (literal Literal, isOne bool) {
	if len(all) != 1 || all[0].when != nil {
		return literal, false
	}
	return all[0].literal, all[0].literal != Literal{}
}

func (g *guide) outcomesOf(node parse.Node) outcomes {
	switch n := node.(type) {
	case *parse.StringNode:
		return literally(syntax.String, n.Text)
	case *parse.BoolNode:
		return literally(syntax.Bool, n.String())
	case *parse.NumberNode:
		return literally(syntax.Int, n.Text)
	case *parse.NilNode:
		return nil
	case *parse.IdentifierNode:
		return g.outcomesOfCall(n.Ident, nil, n)
	case *parse.PipeNode:
		return g.outcomesOfPipe(n)
	case *parse.VariableNode:
		if held, isKnown := g.held[g.variables[n.Ident[0]]]; isKnown && len(n.Ident) == 1 {
			return held
		}
	}
	return g.valuesIn(node)
}

// valuesIn takes an expression for the values that it is made of.
func (g *guide) valuesIn(node parse.Node) (values outcomes) {
	for _, p := range g.value(node).only(isValue) {
		switch {
		case p.path == PathOf("Release", "IsInstall"):
			return verdict(Negation(&Condition{Op: IsTrue, Path: Upgrade}))
		case p.at != "", p.how != Named, p.path != Upgrade && !p.path.isSettable():
			return anything
		}
		values = append(values, outcome{path: p.path})
	}
	if values == nil {
		return anything
	}
	return values.bounded()
}

func (g *guide) outcomesOfPipe(pipe *parse.PipeNode) outcomes {
	function, args := gotemplate.Call(pipe)
	head := pipe.Cmds[len(pipe.Cmds)-1].Args[0]
	switch {
	case function != "":
		return g.outcomesOfCall(function, args, pipe)
	case len(args) == 0:
		return g.outcomesOf(head)
	}
	api, isLiteral := g.outcomesOf(args[0]).only()
	if isLiteral && strings.HasSuffix(head.String(), ".APIVersions.Has") {
		return outcomes{{path: APIs + PathOf(api.Text)}}
	}
	return anything
}

// keepers give what is as empty as their last argument, and mostly as equal to a word.
var keepers = []string{
	"toString", "int", "int64", "float64", "lower", "upper", "trim", "trimAll", "trimSuffix", "trimPrefix", "trunc", "indent", "nindent", "toYaml",
	"required", "deepCopy", "mustDeepCopy", "keys", "values", "sortAlpha", "uniq", "compact", "join", "print", "until",
}

func (g *guide) outcomesOfCall(function string, args []parse.Node, whole parse.Node) outcomes {
	if len(args) == 0 && (function == "dict" || function == "list") {
		return nil
	}
	if len(args) == 0 {
		return anything
	}
	last := args[len(args)-1]
	switch {
	case slices.Contains(keepers, function):
		return g.outcomesOf(last)
	case function == "tpl":
		return g.outcomesOf(args[0])
	case function == "include":
		return g.printedBy(g.value(args[0]), g.value(last))
	case function == "default":
		return g.firstTrue(last, args[0])
	case function == "or", function == "coalesce", function == "concat":
		return g.firstTrue(args...)
	case function == "ternary" && len(args) == 3:
		return choice(g.outcomesOf(last).areTrue(), g.outcomesOf(args[0]), g.outcomesOf(args[1]))
	}
	if c, isTest := g.testOf(function, args); isTest {
		return verdict(c)
	}
	return g.valuesIn(whole)
}

func (g *guide) firstTrue(nodes ...parse.Node) outcomes {
	first := g.outcomesOf(nodes[0])
	if len(nodes) == 1 {
		return first
	}
	return choice(first.areTrue(), first, g.firstTrue(nodes[1:]...))
}
