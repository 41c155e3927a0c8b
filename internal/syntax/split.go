package syntax

import (
	"encoding/binary"
	"encoding/json"
	"iter"
	"strings"
	"unsafe"
)

// Piece is one document of an input, as kubectl cuts it.
type Piece struct {
	// Size is the length of the document. Whole includes the separator after it.
	Size, Whole int
	JSON        bool
	// BadSeparator is set where kubectl refuses that separator.
	BadSeparator bool
}

type splitMode uint8

const (
	undecided splitMode = iota
	jsonValues
	yamlDocuments
)

// Splitter cuts an input into documents, as apimachinery's YAMLOrJSONDecoder
// does. The zero value is at the start of an input.
type Splitter struct {
	mode   splitMode
	values int
}

// Next finds the piece that text starts with. It returns false if text is
// empty, or if more of the input is needed.
func (s *Splitter) Next(text string, atEOF bool) (Piece, bool) {
	if text == "" {
		return Piece{}, false
	}
	if s.mode != yamlDocuments {
		body := strings.TrimLeft(strings.TrimPrefix(text, bom), " \t\r\n")
		if body == "" {
			return Piece{Size: len(text), Whole: len(text)}, atEOF
		}
		// After two JSON values, kubectl no longer falls back to YAML.
		if committed := s.values > 1; committed || body[0] == '{' {
			size := jsonValueSize(body)
			if len(body)-size < len(`\r\n{"`) && !atEOF {
				return Piece{}, false
			}
			// One broken line must not hide the others of a JSON Lines file.
			amongLines := strings.HasPrefix(body, `{"`) && strings.HasPrefix(strings.TrimLeft(body[size:], "\r\n"), `{"`)
			if committed || amongLines || json.Valid(unsafe.Slice(unsafe.StringData(body), size)) {
				s.mode, s.values = jsonValues, s.values+1
				size += len(text) - len(body)
				return Piece{Size: size, Whole: size, JSON: true}, true
			}
		}
		s.mode = yamlDocuments
	}
	return nextYAML(text, atEOF)
}

// Documents parses a whole text, and yields each document with its offset. Each has its own nodes.
func Documents(text string) iter.Seq2[int, *Document] {
	return func(yield func(int, *Document) bool) {
		for offset, piece := range Pieces(text) {
			parser := &Parser{FinalBreak: true}
			if !yield(offset, parser.Read(text[offset:][:piece.Size], piece.JSON)) {
				return
			}
		}
	}
}

// Pieces is Documents without the parsing.
func Pieces(text string) iter.Seq2[int, Piece] {
	return func(yield func(int, Piece) bool) {
		var splitter Splitter
		for offset := 0; offset < len(text); {
			piece, _ := splitter.Next(text[offset:], true)
			if !yield(offset, piece) {
				return
			}
			offset += piece.Whole
		}
	}
}

func nextYAML(text string, atEOF bool) (Piece, bool) {
	size := len(text) - len(strings.TrimPrefix(text, bom))
	for first := size; ; size++ {
		next := indexDashes(text[size:])
		if next < 0 {
			return Piece{Size: len(text), Whole: len(text)}, atEOF
		}
		size += next
		if size == first || text[size-1] == '\n' {
			break
		}
	}
	line, _, ended := strings.Cut(text[size:], "\n")
	rest := strings.TrimSpace(line[len("---"):])
	piece := Piece{Size: size, Whole: min(size+len(line)+1, len(text)), BadSeparator: rest != "" && rest[0] != '#'}
	return piece, ended || atEOF
}

// indexDashes finds "---" some times faster than strings.Index, which stops at every dash.
// Any three dashes hold a pair at an even offset, so it looks for such a pair in eight bytes at once.
func indexDashes(text string) int {
	const dashes, lowBits, highBits = 0x2d2d2d2d2d2d2d2d, 0x0001000100010001, 0x8000800080008000
	data := unsafe.Slice(unsafe.StringData(text), len(text))
	at := 0
	for ; at+8 <= len(data); at += 8 {
		pairs := binary.LittleEndian.Uint64(data[at:]) ^ dashes
		if (pairs-lowBits)&^pairs&highBits == 0 {
			continue
		}
		from := max(at-1, 0)
		if found := strings.Index(text[from:min(at+9, len(text))], "---"); found >= 0 {
			return from + found
		}
	}
	from := max(at-1, 0)
	if found := strings.Index(text[from:], "---"); found >= 0 {
		return from + found
	}
	return -1
}

// jsonValueSize finds the end of a map or list by its brackets, or the line where the next one begins, or else gives all of text.
func jsonValueSize(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"' && text[i] != '\n'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			if depth > 0 && text[i-1] == '\n' && !strings.ContainsAny(lastVisible(text[:i]), ",:[") {
				return len(strings.TrimRight(text[:i], "\r\n"))
			}
			depth++
		case '}', ']':
			depth--
			if depth <= 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func lastVisible(text string) string {
	text = strings.TrimRight(text, " \t\r\n")
	return text[max(len(text)-1, 0):]
}
