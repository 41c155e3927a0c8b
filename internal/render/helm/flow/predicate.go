package flow

import (
	"strconv"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
)

// This file turns the functions that test a value, such as eq and hasKey, into conditions.

func (g *guide) testOf(function string, args []parse.Node) (c *Condition, isTest bool) {
	first, last := args[0], args[len(args)-1]
	switch function {
	case "and":
		for _, arg := range args {
			c = allOf(c, g.outcomesOf(arg).areTrue())
		}
		return c, true
	case "not", "empty":
		return Negation(g.outcomesOf(last).areTrue()), true
	case "len":
		return g.outcomesOf(last).areTrue(), true
	case "eq":
		return g.isAmong(first, args[1:]), true
	case "ne":
		return Negation(g.isAmong(first, args[1:])), true
	case "has", "mustHas":
		if function, items := gotemplate.Call(last); function == "list" {
			return g.isAmong(first, items), true
		}
	case "contains", "hasPrefix", "hasSuffix":
		return g.compare(last, Contains, first), true
	case "kindIs", "typeIs":
		return g.compare(last, IsKind, first), true
	case "gt", "ge", "lt", "le":
		return g.order(function, first, last), true
	case "hasKey":
		return g.hasKey(first, last), true
	}
	return nil, false
}

func (g *guide) compare(subject parse.Node, op Op, operand parse.Node) *Condition {
	literal, isLiteral := g.outcomesOf(operand).only()
	function, args := gotemplate.Call(subject)
	isEmptiness := literal.Text == "" || literal.Text == "0" && function == "len"
	switch {
	case !isLiteral:
		return unknown
	case op == Equals && isEmptiness:
		return Negation(g.outcomesOf(subject).areTrue())
	case function == "len":
		return g.outcomesOf(subject).areTrue()
	case (function == "kindOf" || function == "typeOf") && len(args) == 1:
		return g.outcomesOf(args[0]).are(IsKind, literal)
	}
	return g.outcomesOf(subject).are(op, literal)
}

func (g *guide) isAmong(subject parse.Node, others []parse.Node) *Condition {
	var ways []*Condition
	for _, other := range others {
		if _, isLiteral := g.outcomesOf(other).only(); isLiteral {
			ways = append(ways, g.compare(subject, Equals, other))
		} else {
			ways = append(ways, g.compare(other, Equals, subject))
		}
	}
	return eitherOf(ways...)
}

// order takes all numbers for whole ones.
func (g *guide) order(function string, subject, operand parse.Node) *Condition {
	bound, isLiteral := g.outcomesOf(operand).only()
	if !isLiteral {
		return unknown
	}
	highest := int(numberOf(bound.Text))
	if function == "ge" || function == "lt" {
		highest--
	}
	exceeds := g.compare(subject, Exceeds, &parse.NumberNode{Text: strconv.Itoa(highest)})
	if function == "lt" || function == "le" {
		return Negation(exceeds)
	}
	return exceeds
}

func (g *guide) hasKey(collection, key parse.Node) *Condition {
	name, isLiteral := g.outcomesOf(key).only()
	maps := g.valuesIn(collection)
	if !isLiteral || maps[0].path == "" {
		return unknown
	}
	for i := range maps {
		maps[i].path += PathOf(name.Text)
	}
	return maps.are(Exists, Literal{})
}
