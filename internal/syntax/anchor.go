package syntax

// anchors is what a document has anchored so far.
type anchors struct {
	byName map[string]*anchor
	// copies counts the nodes that aliases made, and repeated what go-yaml would count for them.
	copies, repeated int
}

type anchor struct {
	// node is nil until the value has ended.
	node *Node
	// text is the node's, from before it became a key.
	text string
	// weight is the work of decoding the value. Until that has ended, it is the work done before it.
	weight int
}

func isNameByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' }

// skipName passes the indicator at pos, and the name after it.
func (p *Parser) skipName() {
	p.pos++
	for isNameByte(p.peek()) {
		p.pos++
	}
}

func (p *Parser) anchorName() string {
	start := p.pos
	p.skipName()
	switch c := p.peek(); {
	case p.pos == start+1:
	case p.endsToken(p.pos), c == '?', c == ':', c == ',', c == ']', c == '}', c == '%', c == '@', c == '`':
		return p.text[start+1 : p.pos]
	}
	p.fail(start, `"%c" starts an anchor's name, which has only letters, digits, "-" and "_"; if this is text, it needs quotes`, p.text[start])
	return ""
}

func (p *Parser) defineAnchor() *anchor {
	if p.anchors.byName == nil {
		p.anchors.byName = map[string]*anchor{}
	}
	a := &anchor{weight: p.work()}
	p.anchors.byName[p.anchorName()] = a
	return a
}

func (p *Parser) work() int { return p.nodeCount() - p.anchors.copies + p.anchors.repeated }

func (p *Parser) alias() *Node {
	start := p.pos
	a := p.anchors.byName[p.anchorName()]
	switch {
	case a == nil:
		p.fail(start, "this alias has no anchor before it in its document; if it is text, it needs quotes")
	case a.node == nil:
		p.fail(start, "this alias lies inside its own anchor")
	}
	p.anchors.repeated += a.weight
	if p.repeatsTooMuch() {
		p.exceed(start, "aliases repeat too much of the document: kubectl refuses it for excessive aliasing")
	}
	n := p.copy(a.node)
	p.anchors.copies--
	n.Text, n.Style, n.Lead, n.Start, n.End = a.text, Alias, int32(start), int32(start), int32(p.pos)
	n.flags &= tagged | foreignTag
	p.doc.Aliases = append(p.doc.Aliases, AliasUse{Alias: n, Anchor: a.node})
	return n
}

// repeatsTooMuch mirrors go-yaml's check for excessive aliasing.
func (p *Parser) repeatsTooMuch() bool {
	work, repeated := p.work()+2, p.anchors.repeated
	if repeated <= 100 || work <= 1000 {
		return false
	}
	return float64(repeated) > float64(work)*allowedAliasShare(work)
}

// allowedAliasShare mirrors go-yaml's allowedAliasRatio.
func allowedAliasShare(work int) float64 {
	const few, many = 400_000, 4_000_000
	return 0.99 - 0.89*float64(min(max(work, few), many)-few)/(many-few)
}

// copy repeats a value without its key.
func (p *Parser) copy(original *Node) *Node {
	p.anchors.copies++
	n := p.node(original.Kind, original.Style, int(original.Start), int(original.End))
	n.Text, n.Lead, n.flags = original.Text, original.Lead, original.flags|copied
	children := entries{parent: n}
	for child := range original.Children() {
		children.add(p.copy(child))
		if child.Key != nil {
			key := p.copy(child.Key)
			key.Parent, children.last.Key = children.last, key
		}
	}
	return n
}
