package syntax

import (
	"strings"
	"unicode/utf8"
)

func (p *Parser) yamlDocument() *Node {
	p.checkCharacters()
	p.skipToToken()
	p.directives()
	if p.atMarker("---") {
		p.pos += len("---")
		p.keyOK = false
	} else if p.atMarker("...") {
		p.fail(p.pos, `"..." ends a document that has not begun`)
	}
	root := p.blockNode(-1, false)
	for p.skipToToken(); p.atMarker("..."); p.skipToToken() {
		p.pos += len("...")
		p.keyOK = false
	}
	if p.pos < len(p.text) {
		p.doc.Dropped = p.pos
	}
	if root.Kind == Null && root.Lead == root.End {
		return nil
	}
	return root
}

// blockNode reads the value that follows an indicator, in a collection at column indent.
func (p *Parser) blockNode(indent int, inMap bool) *Node {
	// outer holds the anchor and tag of earlier lines, which belong to a map and not to its first key.
	var outer properties
	for emptyAt := p.pos; ; emptyAt = outer.end {
		p.skipToToken()
		column, c := p.tokenColumn(), p.peek()
		mayBeList := column > indent || inMap
		switch {
		case column < 0 || column < indent:
		case c == '-' && p.endsToken(p.pos+1) && mayBeList:
			return p.finish(p.blockList(column, column > indent), outer)
		case c == '|' || c == '>':
			return p.finish(p.blockScalar(indent), outer)
		case column == indent:
		case c == '?' && p.endsToken(p.pos+1):
			return p.finish(p.blockMap(column, nil), outer)
		default:
			if key := p.wordKey(); key != nil {
				return p.finish(p.blockMap(column, key), outer)
			}
			start, line, keyOK := p.pos, p.lineStart, p.keyOK
			var own properties
			if c == '&' || c == '!' {
				own = p.properties()
				next := p.peek()
				endsLine := p.lineStart != line || next == 0
				if endsLine || next == '|' || next == '>' {
					outer = p.combine(outer, own)
					continue
				}
			}
			n := p.inline(indent, own)
			if !p.atColon(start, line) {
				return p.finish(n, p.combine(outer, own))
			}
			if !keyOK {
				p.failOnColon()
			}
			return p.finish(p.blockMap(column, p.finish(n, own)), outer)
		}
		return p.finish(p.scalar(Plain, emptyAt, emptyAt, ""), outer)
	}
}

// maxKeyLength is YAML's limit, in characters, for a key without "?".
const maxKeyLength = 1024

// atColon reports whether what began at start is a key: short, on one line, and before a colon.
func (p *Parser) atColon(start, line int) bool {
	if p.lineStart != line {
		return false
	}
	p.skipBlanks()
	if p.peek() != ':' || p.flowDepth == 0 && !p.endsToken(p.pos+1) {
		return false
	}
	if p.pos-start > maxKeyLength && utf8.RuneCountInString(p.text[start:p.pos]) > maxKeyLength {
		p.fail(start, "a key is longer than YAML's limit of 1024 characters")
	}
	return true
}

func (p *Parser) failOnColon() {
	if strings.Contains(p.text[p.lineStart:p.pos], ":") {
		p.fail(p.pos, `a value that holds ": " or ends in ":" needs quotes`)
	}
	p.fail(p.pos, "a key cannot stand here: check the indentation of this line, and that the line before has its colon")
}

// blockMap reads a map whose keys are at column indent. The first one may be read already.
func (p *Parser) blockMap(indent int, key *Node) *Node {
	p.descend(&p.blockDepth)
	m := entries{parent: p.node(Map, Block, p.pos, p.pos)}
	if key != nil {
		m.parent.Lead, m.parent.Start = key.Lead, key.Lead
	}
	for {
		var value *Node
		if key == nil && p.atIndicator('?') {
			key, value = p.explicitEntry(indent)
		} else {
			if key == nil {
				key = p.simpleKey(indent)
			}
			p.pos++
			p.keyOK = false
			value = p.simpleValue(indent)
			if value == nil {
				value = p.blockNode(indent, true)
			}
		}
		p.addEntry(&m, key, value)
		m.parent.End, key = value.End, nil
		if !p.continues(indent) {
			p.blockDepth--
			return p.closeMap(&m)
		}
	}
}

func (p *Parser) simpleKey(indent int) *Node {
	if key := p.wordKey(); key != nil {
		return key
	}
	start, line := p.pos, p.lineStart
	var own properties
	if c := p.peek(); c == '&' || c == '!' {
		own = p.properties()
	} else if p.atIndicator('-') {
		p.fail(start, "a list item cannot stand among the keys of a map: check the indentation")
	}
	key := p.inline(indent, own)
	if !p.atColon(start, line) {
		p.fail(start, `a key is expected here, with ": " after it`)
	}
	return p.finish(key, own)
}

func (p *Parser) explicitEntry(indent int) (key, value *Node) {
	p.passIndicator()
	key = p.blockNode(indent, true)
	p.skipToToken()
	if p.tokenColumn() != indent || !p.atIndicator(':') {
		return key, p.node(Null, Plain, int(key.End), int(key.End))
	}
	p.passIndicator()
	return key, p.blockNode(indent, true)
}

func (p *Parser) passIndicator() {
	if !p.keyOK {
		p.fail(p.pos, `"%c " must start its line; if it is text, it needs quotes`, p.peek())
	}
	p.pos++
}

// continues moves to the next token, and reports whether that is still in the collection at column indent.
func (p *Parser) continues(indent int) bool {
	p.skipToToken()
	column := p.column()
	if column == 0 || p.pos == len(p.text) {
		column = p.tokenColumn()
	}
	switch {
	case column == indent && p.keyOK:
	case column < indent:
		return false
	case p.atIndicator(':') && !p.keyOK:
		p.failOnColon()
	case !p.keyOK:
		p.fail(p.pos, "text follows a value that has ended; if it is part of it, put the whole in quotes")
	case column > indent:
		p.fail(p.pos, "the indentation matches no map or list above")
	}
	return true
}

// blockList reads a list whose dashes are at column indent. One that is not
// indented shares that column with the keys of the map around it.
func (p *Parser) blockList(indent int, indented bool) *Node {
	if indented {
		p.descend(&p.blockDepth)
	}
	list := entries{parent: p.node(List, Block, p.pos, p.pos)}
	for {
		p.passIndicator()
		list.add(p.blockNode(indent, false))
		list.parent.End = list.last.End
		if !p.continues(indent) {
			break
		}
		if !p.atIndicator('-') {
			if indented {
				p.fail(p.pos, `a list item needs "- " before it, or the indentation is wrong`)
			}
			break
		}
	}
	if indented {
		p.blockDepth--
	}
	return list.parent
}
