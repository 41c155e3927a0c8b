package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// The classes of byte.
const (
	// indicator cannot start a plain scalar, or only before some characters.
	indicator = 1 << iota
	// stopsPlain and stopsInFlow may end one.
	stopsPlain
	stopsInFlow
	stopsQuoted
	// mayResolve starts the plain scalars that may be more than strings.
	mayResolve
)

var classes = func() (table [256]uint8) {
	mark := func(class uint8, bytes string) {
		for i := range len(bytes) {
			table[bytes[i]] |= class
		}
	}
	mark(indicator, "\x00-?:,[]{}#&*!|>'\"%@`")
	mark(stopsPlain, " \t:\n\r\xC2\xE2")
	mark(stopsInFlow, ",?[]{}")
	mark(stopsQuoted, "\"'\\\n\r\xC2\xE2")
	mark(mayResolve, "yYnNtTfFoO~+-.0123456789<")
	return table
}()

// plain reads a scalar without quotes, which goes on while lines are indented further than indent.
func (p *Parser) plain(indent int) *Node {
	start := p.pos
	end := p.plainLine()
	n := p.scalar(Plain, start, end, p.text[start:end])
	if p.peek() == ':' {
		return n
	}
	var folded []byte
	for gap := p.pos; p.nextLine(); gap = p.pos {
		p.skipEmptyLines(indent)
		p.keyOK = true
		isOutdented := p.flowDepth == 0 && p.column() <= indent
		if isOutdented || p.peek() == '#' || p.atAnyMarker() {
			break
		}
		from := p.pos
		end = p.plainLine()
		if end == from {
			break
		}
		if folded == nil {
			folded = []byte(n.Text)
		}
		folded = append(appendFolded(folded, p.text[gap:from]), p.text[from:end]...)
		n.End, p.keyOK = int32(end), false
	}
	if folded != nil {
		n.Text = string(folded)
	}
	return n
}

// plainLine passes one line of a plain scalar and the blanks after it, and returns where its text ends.
func (p *Parser) plainLine() (end int) {
	stops := uint8(stopsPlain)
	if p.flowDepth > 0 {
		stops |= stopsInFlow
	}
	text, i := p.text, p.pos
	end = i
	for {
		from := i
		for i < len(text) && classes[text[i]]&stops == 0 {
			i++
		}
		if i > from {
			end = i
		}
		switch c := p.at(i); {
		case c == ':' && !p.endsToken(i+1), c >= 0xC2 && breakLen(text, i) == 0:
			i++
			end = i
			continue
		case isBlank(c):
			i++
			if p.at(i) != '#' {
				continue
			}
		}
		p.pos = i
		return end
	}
}

// skipEmptyLines passes white space from the start of a line. A tab must lie past column indent.
func (p *Parser) skipEmptyLines(indent int) {
	for {
		p.skipSpaces()
		switch c := p.peek(); {
		case c > ' ' && c < 0xC2:
			return
		case c == '\t':
			if p.column() <= indent {
				p.failOnTab()
			}
			p.pos++
		case !p.nextLine():
			return
		}
	}
}

// appendFolded adds what the white space between two lines reads as: a space
// for one line break, else all breaks but the first.
func appendFolded(out []byte, gap string) []byte {
	size := len(out)
	if first := breakLen(gap, 0); first < len("\u2028") {
		gap = gap[first:]
	}
	out = appendBreaks(out, gap)
	if len(out) == size {
		return append(out, ' ')
	}
	return out
}

func appendBreaks(out []byte, gap string) []byte {
	for i := 0; i < len(gap); {
		size := breakLen(gap, i)
		if size > 0 {
			out = appendBreak(out, gap[i:i+size])
		}
		i += max(size, 1)
	}
	return out
}

func (p *Parser) quoted(quote byte) *Node {
	style, start := DoubleQuoted, p.pos
	if quote == '\'' {
		style = SingleQuoted
	}
	p.pos++
	// value stays nil for as long as the text is its own value.
	var value []byte
	from := p.pos
	for {
		text, i := p.text, p.pos
		for i < len(text) && classes[text[i]]&stopsQuoted == 0 {
			i++
		}
		p.pos = i
		switch c := p.peek(); {
		case c == 0:
			p.fail(start, "this quote is never closed")
		case c == '\'' && c == quote && p.at(i+1) == c:
			value = append(value, text[from:i+1]...)
			p.pos += 2
		case c == quote:
			p.pos++
			if value == nil {
				return p.scalar(style, start, p.pos, text[from:i])
			}
			return p.scalar(style, start, p.pos, string(append(value, text[from:i]...)))
		case c == '\\' && quote == '"':
			value = p.appendEscape(append(value, text[from:i]...), start)
		case p.nextLine():
			p.nextQuotedLine(start)
			value = appendFolded(append(value, strings.TrimRight(text[from:i], " \t")...), text[i:p.pos])
		default:
			p.pos++
			continue
		}
		from = p.pos
	}
}

func (p *Parser) nextQuotedLine(opening int) {
	p.skipEmptyLines(-1)
	if p.atAnyMarker() {
		p.fail(opening, "this quote is not closed before the document ends")
	}
}

var (
	escapeNames  = "0abt\tnvfre \"'\\N_LP"
	escapeValues = []rune("\x00\a\b\t\t\n\v\f\r\x1b \"'\\\u0085\u00a0\u2028\u2029")
)

func (p *Parser) appendEscape(out []byte, opening int) []byte {
	start := p.pos
	p.pos++
	if p.nextLine() {
		gap := p.pos
		p.nextQuotedLine(opening)
		return appendBreaks(out, p.text[gap:p.pos])
	}
	name := p.peek()
	p.pos++
	if i := strings.IndexByte(escapeNames, name); i >= 0 {
		return utf8.AppendRune(out, escapeValues[i])
	}
	width := strings.IndexByte("xuU", name)
	if width < 0 {
		p.fail(start, "YAML has no such escape; write a backslash twice, or use single quotes")
	}
	r := p.hexRune(start, 2<<width)
	if !utf8.ValidRune(r) {
		p.fail(start, "this escape is no Unicode character; YAML has no surrogate pairs")
	}
	return utf8.AppendRune(out, r)
}

func (p *Parser) hexRune(escape, digits int) rune {
	end := p.pos + digits
	code, err := strconv.ParseUint(p.text[p.pos:min(end, len(p.text))], 16, 32)
	if err != nil || end > len(p.text) {
		p.fail(escape, "this escape needs %d hexadecimal digits", digits)
	}
	p.pos = end
	return rune(code)
}
