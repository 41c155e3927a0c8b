package lsp

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
)

// encoding is what a position's column counts: bytes of UTF-8, or units of UTF-16.
type encoding protocol.PositionEncodingKind

func (e encoding) width(r rune, size int) int {
	if protocol.PositionEncodingKind(e) == protocol.PositionEncodingKindUTF8 {
		return size
	}
	return utf16.RuneLen(r)
}

// lines turns the offsets of a text into an editor's positions, and back.
type lines struct {
	text string
	encoding
	// starts has the offset of each line.
	starts []int
}

func (e encoding) linesOf(text string) lines {
	l := lines{text: text, encoding: e, starts: []int{0}}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			l.starts = append(l.starts, i+1)
		}
	}
	return l
}

func (l lines) position(offset int) protocol.Position {
	offset = max(min(offset, len(l.text)), l.starts[0])
	line, isAtStart := slices.BinarySearch(l.starts, offset)
	if !isAtStart {
		line--
	}
	column := 0
	for rest := l.text[l.starts[line]:offset]; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		column, rest = column+l.width(r, size), rest[size:]
	}
	return protocol.Position{Line: uint32(line), Character: uint32(column)}
}

func (l lines) span(start, end int) protocol.Range {
	return protocol.Range{Start: l.position(start), End: l.position(end)}
}

// offset takes a position past the end of its line, or of the text, for that end.
func (l lines) offset(p protocol.Position) int {
	if int(p.Line) >= len(l.starts) {
		return len(l.text)
	}
	offset := l.starts[p.Line]
	for column := 0; column < int(p.Character) && offset < len(l.text); {
		r, size := utf8.DecodeRuneInString(l.text[offset:])
		if r == '\n' || r == '\r' {
			break
		}
		column, offset = column+l.width(r, size), offset+size
	}
	return offset
}
