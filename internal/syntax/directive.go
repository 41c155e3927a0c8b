package syntax

// directives reads the lines with "%" before a document.
func (p *Parser) directives() {
	start, hasVersion := p.pos, false
	for ; p.peek() == '%' && p.column() == 0; p.skipToToken() {
		line := p.pos
		valid := false
		if p.atMarker("%YAML") && !hasVersion {
			hasVersion = true
			valid = p.versionDirective()
		} else if p.atMarker("%TAG") {
			valid = p.tagDirective()
		}
		p.skipBlanks()
		if !valid || p.peek() != '#' && !p.endsToken(p.pos) {
			p.fail(line, `the only directives are "%%YAML 1.1" and "%%TAG", each once`)
		}
	}
	if p.pos > start && !p.atMarker("---") {
		p.fail(start, `kubectl cannot read a "%%" directive, since it cuts the text at the "---" after it; remove this line`)
	}
}

// versionDirective takes only version 1.1.
func (p *Parser) versionDirective() bool {
	p.pos += len("%YAML")
	p.skipBlanks()
	if !p.versionOne() || p.peek() != '.' {
		return false
	}
	p.pos++
	return p.versionOne()
}

func (p *Parser) versionOne() bool {
	start := p.pos
	p.pos = skipDigits(p.text, start)
	return p.text[start:p.pos] == "1" || p.text[start:p.pos] == "01"
}

func (p *Parser) tagDirective() bool {
	p.pos += len("%TAG")
	p.skipBlanks()
	if p.peek() != '!' {
		return false
	}
	handle := p.tagHandle()
	if _, defined := p.handles[handle]; defined || !isBlank(p.peek()) {
		return false
	}
	if p.handles == nil {
		p.handles = map[string]string{}
	}
	p.skipBlanks()
	p.handles[handle] = p.uri()
	return p.handles[handle] != "" && p.endsToken(p.pos)
}
