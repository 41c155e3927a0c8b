package syntax

import (
	"strings"
	"unicode/utf8"
)

// breakLen is the length of the line break at i, or 0. YAML 1.1 counts NEL, LS and PS.
func breakLen(text string, i int) int {
	if i >= len(text) {
		return 0
	}
	switch text[i] {
	case '\n':
		return 1
	case '\r':
		if strings.HasPrefix(text[i:], "\r\n") {
			return 2
		}
		return 1
	case 0xC2:
		if strings.HasPrefix(text[i:], "\u0085") {
			return 2
		}
	case 0xE2:
		if strings.HasPrefix(text[i:], "\u2028") || strings.HasPrefix(text[i:], "\u2029") {
			return 3
		}
	}
	return 0
}

// appendBreak adds a line break as it reads inside a value.
func appendBreak(out []byte, lineBreak string) []byte {
	if len(lineBreak) == len("\u2028") {
		return append(out, lineBreak...)
	}
	return append(out, '\n')
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// endsToken reports whether white space or the end of the text is at i.
func (p *Parser) endsToken(i int) bool {
	c := p.at(i)
	return c <= ' ' || c >= 0xC2 && breakLen(p.text, i) > 0
}

// atIndicator reports whether c stands alone here, as the dash of a list item does.
func (p *Parser) atIndicator(c byte) bool { return p.peek() == c && p.endsToken(p.pos+1) }

func (p *Parser) atMarker(marker string) bool {
	return p.pos == p.lineStart && strings.HasPrefix(p.text[p.pos:], marker) && p.endsToken(p.pos+len(marker))
}

func (p *Parser) atAnyMarker() bool {
	c := p.peek()
	return c == '-' && p.atMarker("---") || c == '.' && p.atMarker("...")
}

// tokenColumn is the next token's column, or -1 where the document ends.
func (p *Parser) tokenColumn() int {
	column := p.column()
	if p.pos >= len(p.text) {
		return -1
	}
	if column == 0 && (p.text[p.pos] == '%' || p.atAnyMarker()) {
		return -1
	}
	return column
}

// nextLine steps over a line break, if there is one.
func (p *Parser) nextLine() bool {
	size := breakLen(p.text, p.pos)
	if size > 0 {
		p.pos += size
		p.lineStart = p.pos
	}
	return size > 0
}

func (p *Parser) skipSpaces() {
	text, i := p.text, p.pos
	for i < len(text) && text[i] == ' ' {
		i++
	}
	p.pos = i
}

func (p *Parser) skipBlanks() {
	for isBlank(p.peek()) {
		p.pos++
	}
}

func (p *Parser) skipToBreak() {
	if p.oddBreaks {
		for p.pos < len(p.text) && breakLen(p.text, p.pos) == 0 {
			p.pos++
		}
	} else if size := strings.IndexByte(p.text[p.pos:], '\n'); size >= 0 {
		p.pos += size
		if size > 0 && p.text[p.pos-1] == '\r' {
			p.pos--
		}
	} else {
		p.pos = len(p.text)
	}
}

// skipToToken passes white space and comments. A tab is not passed where it would indent.
func (p *Parser) skipToToken() {
	if c := p.peek(); c <= '#' || c >= 0xC2 {
		p.skipGap()
	}
}

func (p *Parser) skipGap() {
	for {
		p.skipSpaces()
		switch c := p.peek(); {
		case c > '#' && c < 0xC2:
			return
		case c == '#':
			p.skipToBreak()
		case c == '\t':
			if p.flowDepth == 0 && p.keyOK {
				p.failOnTab()
			}
			p.pos++
		case p.nextLine():
			p.keyOK = true
		default:
			return
		}
	}
}

func (p *Parser) failOnTab() {
	p.fail(p.pos, "a tab cannot indent YAML; use spaces")
}

// checkCharacters refuses what YAML forbids anywhere, and notes what needs slower reading.
func (p *Parser) checkCharacters() {
	text := p.text
	for i := skipPlainASCII(text, 0); i < len(text); i = skipPlainASCII(text, i) {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case r == '\t':
		case r == '\r':
			p.oddBreaks = p.oddBreaks || p.at(i+1) != '\n'
		case r == 0x85 || r == 0x2028 || r == 0x2029:
			p.oddBreaks = true
		case r == utf8.RuneError && size == 1:
			p.noteInvalidByte(i)
		case r == 0:
			p.fail(i, "the text holds a NUL byte: it is binary, or UTF-16 without a byte order mark")
		case r < 0xA0 || r == 0xFFFE || r == 0xFFFF:
			p.fail(i, "YAML does not allow the control character %U", r)
		}
		i += size
	}
}

func (p *Parser) noteInvalidByte(offset int) {
	if p.doc.InvalidByte == 0 {
		p.doc.InvalidByte = max(offset, 1)
	}
}

// skipPlainASCII passes printable ASCII and line feeds, eight bytes at a time.
func skipPlainASCII(text string, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		b := text[i : i+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// With no high bit set in the word, these sums carry nothing into the next byte.
		control := ^(word + (0x80-' ')*ones)
		notFeed := (word ^ '\n'*ones) + 0x7F*ones
		if (word|(word+ones)|control&notFeed)&highs != 0 {
			break
		}
	}
	for i < len(text) && (text[i]-' ' <= '~'-' ' || text[i] == '\n') {
		i++
	}
	return i
}
