// Package source turns byte offsets into places that people and editors can find.
package source

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// Position is a place in a text. Offset counts bytes of UTF-8 from 0. Line and Column start at 1, and columns count characters.
type Position struct{ Offset, Line, Column int }

// Start is the position of a text's first character.
var Start = Position{0, 1, 1}

const byteOrderMark = "\ufeff"

// After gives the position that lies text further on.
func (p Position) After(text string) Position {
	p.Offset += len(text)
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		p.Line += strings.Count(text, "\n")
		p.Column = 1
		text = text[last+1:]
	}
	if p.Column == 1 {
		text = strings.TrimPrefix(text, byteOrderMark)
	}
	p.Column += utf8.RuneCountInString(text)
	return p
}

// From moves a position into a larger text, in which its own text starts at origin.
func (p Position) From(origin Position) Position {
	if p.Line == 1 {
		p.Column += origin.Column - 1
	}
	p.Line += origin.Line - 1
	p.Offset += origin.Offset
	return p
}

// Place is a range of a file. End is the first position after it.
type Place struct {
	File       string
	Start, End Position
}

// From is Position.From for both ends.
func (p Place) From(origin Position) Place {
	return Place{p.File, p.Start.From(origin), p.End.From(origin)}
}

// Compare orders places by file and start.
func (p Place) Compare(other Place) int {
	return cmp.Or(strings.Compare(p.File, other.File), p.Start.Offset-other.Start.Offset)
}
