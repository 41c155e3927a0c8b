package syntax

import (
	"strings"
	"unicode/utf8"
)

// Position is a place in a text. Both numbers start at 1, and columns count characters.
type Position struct{ Line, Column int }

// Start is the position of a text's first character.
var Start = Position{1, 1}

// After gives the position that lies text further on.
func (p Position) After(text string) Position {
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		p, text = Position{p.Line + strings.Count(text, "\n"), 1}, text[last+1:]
	}
	if p.Column == 1 {
		text = strings.TrimPrefix(text, bom)
	}
	p.Column += utf8.RuneCountInString(text)
	return p
}
