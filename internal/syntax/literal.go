package syntax

// blockScalar reads a literal or folded scalar in a collection at column parent.
func (p *Parser) blockScalar(parent int) *Node {
	start, folds := p.pos, p.peek() == '>'
	chomp, indent := p.blockHeader(parent)
	end := p.pos
	p.skipBlanks()
	if p.peek() == '#' {
		p.skipToBreak()
	}
	if !p.nextLine() && p.pos < len(p.text) {
		p.fail(p.pos, `the text of a "%c" block must start on the next line; if "%[1]c" is part of it, it needs quotes`, p.text[start])
	}

	value := p.scratch[:0]
	emptyLines, deepest := p.skipBlockIndent(indent)
	if indent == 0 {
		indent = max(deepest, parent+1, 1)
	}
	lineBreak, wasIndented := "", false
	for p.column() == indent && p.pos < len(p.text) {
		indented := isBlank(p.peek())
		keepsBreak := !folds || indented || wasIndented
		if !keepsBreak && lineBreak != "" {
			value = appendFolded(value, lineBreak+" "+emptyLines)
		} else {
			value = appendBreaks(appendBreaks(value, lineBreak), emptyLines)
		}
		from := p.pos
		p.skipToBreak()
		value = append(value, p.text[from:p.pos]...)
		end, wasIndented = p.pos, indented
		p.nextLine()
		lineBreak = p.text[end:p.pos]
		if lineBreak == "" && p.FinalBreak {
			lineBreak = "\n"
		}
		emptyLines, _ = p.skipBlockIndent(indent)
	}
	if chomp != '-' {
		value = appendBreaks(value, lineBreak)
	}
	if chomp == '+' {
		value = appendBreaks(value, emptyLines)
	}
	p.keyOK, p.scratch = true, value
	return p.scalar(Block, start, end, string(value))
}

// blockHeader reads a header such as "|-" or ">2". An indent of 0 is yet to be found.
func (p *Parser) blockHeader(parent int) (chomp byte, indent int) {
	for p.pos++; ; p.pos++ {
		switch c := p.peek(); {
		case chomp == 0 && (c == '+' || c == '-'):
			chomp = c
		case indent == 0 && c >= '1' && c <= '9':
			indent = max(parent, 0) + int(c-'0')
		default:
			return chomp, indent
		}
	}
}

// skipBlockIndent passes empty lines and then the indentation of a line of text.
func (p *Parser) skipBlockIndent(indent int) (emptyLines string, deepest int) {
	from := p.pos
	for {
		for p.peek() == ' ' && (indent == 0 || p.column() < indent) {
			p.pos++
		}
		if p.peek() == '\t' && (indent == 0 || p.column() < indent) {
			p.failOnTab()
		}
		deepest = max(deepest, p.column())
		if !p.nextLine() {
			return p.text[from:max(from, p.lineStart)], deepest
		}
	}
}
