package syntax

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

func (p *Parser) jsonDocument() *Node {
	if !utf8.ValidString(p.text) {
		for i, r := range p.text {
			if r == utf8.RuneError && !strings.HasPrefix(p.text[i:], "\ufffd") {
				p.noteInvalidByte(i)
			}
		}
	}
	root := p.jsonValue()
	p.nextInJSON()
	if p.pos < len(p.text) {
		p.fail(p.pos, "text follows the JSON value")
	}
	return root
}

func isJSONSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func (p *Parser) nextInJSON() byte {
	text, i := p.text, p.pos
	for i < len(text) && isJSONSpace(text[i]) {
		i++
	}
	p.pos = i
	return p.peek()
}

func (p *Parser) jsonValue() *Node {
	switch c := p.nextInJSON(); {
	case c == '"':
		return p.jsonString()
	case c == '{':
		return p.jsonCollection(Map, '}')
	case c == '[':
		return p.jsonCollection(List, ']')
	case c == '-' || isDigit(c):
		return p.jsonNumber()
	}
	for _, word := range [...]string{"true", "false", "null"} {
		if strings.HasPrefix(p.text[p.pos:], word) {
			p.pos += len(word)
			return p.finish(p.scalar(Plain, p.pos-len(word), p.pos, word), properties{})
		}
	}
	p.failInJSON("a value")
	return nil
}

func (p *Parser) failInJSON(wanted string) {
	switch p.peek() {
	case '/', '#':
		p.fail(p.pos, "JSON has no comments")
	case '\'':
		p.fail(p.pos, "JSON has no single quotes")
	}
	if p.pos == len(p.text) {
		p.fail(p.pos, "the text ends where JSON needs %s", wanted)
	}
	p.fail(p.pos, "JSON needs %s here", wanted)
}

func (p *Parser) jsonCollection(kind Kind, closing byte) *Node {
	p.descend(&p.flowDepth)
	c := entries{parent: p.node(kind, Flow, p.pos, p.pos)}
	p.pos++
	for p.nextInJSON() != closing {
		if c.last != nil {
			if p.peek() != ',' {
				p.failInJSON(`"," or "` + string(closing) + `"`)
			}
			comma := p.pos
			p.pos++
			if p.nextInJSON() == closing {
				p.fail(comma, "JSON has no comma after the last item")
			}
		}
		if kind == List {
			c.add(p.jsonValue())
			continue
		}
		if p.peek() != '"' {
			p.failInJSON("a key in double quotes")
		}
		key := p.jsonString()
		if p.nextInJSON() != ':' {
			p.failInJSON(`":"`)
		}
		p.pos++
		p.addEntry(&c, key, p.jsonValue())
	}
	p.pos++
	p.flowDepth--
	c.parent.End = int32(p.pos)
	return p.closeMap(&c)
}

func (p *Parser) jsonNumber() *Node {
	start := p.pos
	if p.peek() == '-' {
		p.pos++
	}
	if p.peek() == '0' && isDigit(p.at(p.pos+1)) {
		p.fail(start, "a JSON number has no leading zero")
	}
	p.jsonDigits()
	whole := p.pos
	if p.peek() == '.' {
		p.pos++
		p.jsonDigits()
	}
	if p.peek()|0x20 == 'e' {
		p.pos = skipSign(p.text, p.pos+1)
		p.jsonDigits()
	}
	n := p.scalar(Plain, start, p.pos, p.text[start:p.pos])
	n.Kind = Float
	if p.pos == whole && Resolve(n.Text) == Int {
		n.Kind = Int
	}
	return n
}

func (p *Parser) jsonDigits() {
	end := skipDigits(p.text, p.pos)
	if end == p.pos {
		p.failInJSON("a digit")
	}
	p.pos = end
}

func (p *Parser) jsonString() *Node {
	text, start := p.text, p.pos
	value := p.scratch[:0]
	p.pos++
	for {
		from, i := p.pos, p.pos
		for i < len(text) && text[i] != '"' && text[i] != '\\' && text[i] >= ' ' {
			i++
		}
		p.pos = i + 1
		switch c := p.at(i); {
		case c == '"' && len(value) == 0:
			return p.scalar(DoubleQuoted, start, p.pos, text[from:i])
		case c == '"':
			p.scratch = append(value, text[from:i]...)
			return p.scalar(DoubleQuoted, start, p.pos, string(p.scratch))
		case c == '\\':
			value = utf8.AppendRune(append(value, text[from:i]...), p.jsonEscape())
		case i == len(text) || c == '\n' || c == '\r':
			p.fail(start, "this quote is not closed on its line")
		default:
			p.fail(i, "JSON needs an escape for the control character %U", c)
		}
	}
}

func (p *Parser) jsonEscape() rune {
	escape, name := p.pos-1, p.peek()
	p.pos++
	if i := strings.IndexByte(`"\/bfnrt`, name); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i])
	}
	if name != 'u' {
		p.fail(escape, "JSON has no such escape; write a backslash twice")
	}
	r := p.hexRune(escape, 4)
	if second := p.pos; utf16.IsSurrogate(r) && strings.HasPrefix(p.text[second:], `\u`) {
		p.pos += len(`\u`)
		r = utf16.DecodeRune(r, p.hexRune(second, 4))
		if r == utf8.RuneError {
			p.pos = second
		}
	}
	return r
}
