package source

import (
	"strings"
	"unicode/utf8"
)

// markEvery bounds the cost of a position, also on a line of many megabytes.
const markEvery = 512

// Text is a file, or a part of one. It is not safe for concurrent use.
type Text struct {
	File    string
	Content string
	// marks has a position at or just before each multiple of markEvery, as far as any was asked for.
	marks []Position
}

// At gives the position of an offset.
func (t *Text) At(offset int) Position {
	if t.marks == nil {
		t.marks = []Position{Start}
	}
	for len(t.marks) <= offset/markEvery {
		last := t.marks[len(t.marks)-1]
		next := t.characterStart(len(t.marks) * markEvery)
		t.marks = append(t.marks, last.After(t.Content[last.Offset:next]))
	}
	mark := t.marks[offset/markEvery]
	return mark.After(t.Content[mark.Offset:offset])
}

func (t *Text) characterStart(offset int) int {
	for back := range utf8.UTFMax {
		if offset-back == len(t.Content) || utf8.RuneStart(t.Content[offset-back]) {
			return offset - back
		}
	}
	return offset
}

// Place gives the range between two offsets.
func (t *Text) Place(start, end int) Place { return Place{t.File, t.At(start), t.At(end)} }

// Excerpt is one line, cut to a readable length, in three parts.
type Excerpt struct{ Before, Marked, After string }

// Excerpt gives a copy of the line at which a range starts.
func (t *Text) Excerpt(start, end int) Excerpt {
	const room = 80
	before := t.Content[max(start-room, 0):start]
	lineBreak := strings.LastIndexByte(before, '\n')
	if lineBreak >= 0 || start <= room {
		before = strings.TrimPrefix(before[lineBreak+1:], byteOrderMark)
	} else {
		before = "…" + strings.ToValidUTF8(before[room/2:], "")
	}
	rest, _, ended := strings.Cut(t.Content[start:min(start+room, len(t.Content))], "\n")
	rest = strings.TrimSuffix(rest, "\r")
	if !ended && start+room < len(t.Content) {
		rest = strings.ToValidUTF8(rest, "") + "…"
	}
	line := strings.Clone(before + rest)
	marked := len(before) + min(end-start, len(rest))
	return Excerpt{line[:len(before)], line[len(before):marked], line[marked:]}
}
