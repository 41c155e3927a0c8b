package syntax

// inline reads a value that needs no indentation. Its kind is settled by finish.
func (p *Parser) inline(indent int, own properties) *Node {
	p.keyOK = false
	c := p.peek()
	if classes[c]&indicator == 0 {
		return p.plain(indent)
	}
	switch c {
	case '"', '\'':
		return p.quoted(c)
	case '[':
		return p.flowCollection(indent, List, ']')
	case '{':
		return p.flowCollection(indent, Map, '}')
	case '*':
		return p.alias()
	case '-', '?', ':':
		if !p.endsToken(p.pos+1) && (c == '-' || p.flowDepth == 0) {
			return p.plain(indent)
		}
	}
	endsFlowEntry := p.flowDepth > 0 && (c == ',' || c == ']' || c == '}')
	switch {
	case own.end > 0 && (c == ':' || endsFlowEntry):
		return p.scalar(Plain, own.end, own.end, "")
	case c == 0:
		p.fail(p.pos, "the text ends where a value is expected")
	case c == ':':
		p.fail(p.pos, "a colon has no key before it")
	}
	p.fail(p.pos, "a value cannot start with this character; if it is text, it needs quotes")
	return nil
}

func (p *Parser) flowCollection(indent int, kind Kind, closing byte) *Node {
	p.descend(&p.flowDepth)
	start := p.pos
	c := entries{parent: p.node(kind, Flow, start, start)}
	p.pos++
	for p.nextInFlow(c.parent.Start) != closing {
		p.flowEntry(&c, indent, closing)
		if next := p.nextInFlow(c.parent.Start); next == ',' {
			p.pos++
		} else if next != closing {
			p.fail(p.pos, `"," or "%c" is expected here`, closing)
		}
	}
	p.pos++
	p.flowDepth--
	p.keyOK = false
	c.parent.End = int32(p.pos)
	return p.closeMap(&c)
}

func (p *Parser) nextInFlow(opening int32) byte {
	p.skipToToken()
	if p.tokenColumn() < 0 {
		p.fail(int(opening), `this "%c" is never closed`, p.text[opening])
	}
	return p.peek()
}

func (p *Parser) flowEntry(c *entries, indent int, closing byte) {
	opening := c.parent.Start
	start, line := p.pos, p.lineStart
	explicit := p.peek() == '?'
	if explicit {
		p.pos++
		p.nextInFlow(opening)
	}
	key := p.flowNode(indent, opening)
	var hasValue bool
	if explicit {
		hasValue = p.nextInFlow(opening) == ':'
	} else {
		hasValue = p.atColon(start, line)
	}
	if c.parent.Kind == List && !explicit && !hasValue {
		c.add(key)
		return
	}
	var value *Node
	emptyAt := int(key.End)
	if hasValue {
		p.pos++
		emptyAt = p.pos
		if next := p.nextInFlow(opening); next != ',' && next != closing {
			value = p.flowNode(indent, opening)
		}
	}
	if value == nil {
		value = p.node(Null, Plain, emptyAt, emptyAt)
	}
	if c.parent.Kind == Map {
		p.addEntry(c, key, value)
		return
	}
	pair := entries{parent: p.node(Map, Pair, start, int(value.End))}
	p.addEntry(&pair, key, value)
	c.add(p.closeMap(&pair))
}

func (p *Parser) flowNode(indent int, opening int32) *Node {
	var own properties
	for c := p.peek(); c == '&' || c == '!'; c = p.nextInFlow(opening) {
		own = p.combine(own, p.properties())
	}
	return p.finish(p.inline(indent, own), own)
}
