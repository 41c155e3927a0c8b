package hcl

import (
	"bytes"
	"slices"

	hashicorp "github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// piece is one value of a typed resource's object, with what it is written as.
type piece struct {
	key string
	// shape is a Map or a List, whose children are its parts. For a scalar it is Absent.
	shape  syntax.Kind
	scalar string
	parts  []*piece
	t      *schema.Type

	// at is where a finding about the value points, and name where one about its key does.
	at, name hashicorp.Range
	// value is set where it is an expression, and block where it is one of those. whole is all of an argument or a block.
	value hclsyntax.Expression
	block *hclsyntax.Block
	whole hashicorp.Range
	// isDynamic is set where expressions decide how many of it there are, if any.
	isDynamic bool
	// isFilledIn is set on a default of the provider's. Its place is the header of the block that lacks it.
	isFilledIn bool
}

func (p *piece) get(key string) *piece {
	if i := slices.IndexFunc(p.parts, func(part *piece) bool { return part.key == key }); i >= 0 {
		return p.parts[i]
	}
	return nil
}

func (p *piece) add(key string, part *piece) {
	part.key = key
	p.parts = append(p.parts, part)
}

func (p *piece) remove(key string) {
	p.parts = slices.DeleteFunc(p.parts, func(part *piece) bool { return part.key == key })
}

// find takes a node of the root's document.
func (p *piece) find(n *syntax.Node) *piece {
	if n.IsKey() {
		n = n.Parent
	}
	if n.Parent == nil {
		return p
	}
	return p.find(n.Parent).parts[n.Index]
}

func (p *piece) JSON() string { return string(p.appendJSON(nil)) }

func (p *piece) appendJSON(out []byte) []byte {
	brackets := "[]"
	switch p.shape {
	case syntax.Absent:
		return append(out, p.scalar...)
	case syntax.Map:
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for _, part := range p.parts {
		if p.shape == syntax.Map {
			out = append(syntax.AppendQuoted(out, part.key), ':')
		}
		out = append(part.appendJSON(out), ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), brackets[1])
}

// fill adds the entries of some defaults that a map lacks. Those of an inner map go only into a block that is there.
func (p *piece) fill(defaults *syntax.Node) {
	for entry := range defaults.Children() {
		field, part := p.t.Field(entry.Name()), p.get(entry.Name())
		switch {
		case part != nil && part.block != nil:
			part.fill(entry)
		case part == nil && field != nil && entry.First == nil:
			p.add(field.Name, &piece{scalar: entry.JSON(), t: field.Type, at: p.name, name: p.name, isFilledIn: true})
		}
	}
}
