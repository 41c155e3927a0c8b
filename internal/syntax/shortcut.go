package syntax

// Nine lines in ten are "word: word" or "word:". These shortcuts read them in one
// pass, and give nil for all else, which the general code then reads. See BenchmarkYAML.

// skipWord passes a plain scalar up to its first blank or colon.
func skipWord(text string, i int) int {
	if i >= len(text) || classes[text[i]]&indicator != 0 {
		return i
	}
	for i < len(text) && classes[text[i]]&stopsPlain == 0 {
		i++
	}
	return i
}

func (p *Parser) word(start, end int) *Node {
	n := p.scalar(Plain, start, end, p.text[start:end])
	if classes[n.Text[0]]&mayResolve != 0 {
		p.finish(n, properties{})
	}
	return n
}

// wordKey stops at the colon.
func (p *Parser) wordKey() *Node {
	text, start := p.text, p.pos
	end := skipWord(text, start)
	if end == start || end-start > maxKeyLength || !p.keyOK {
		return nil
	}
	hasColon := end+1 < len(text) && text[end] == ':' && text[end+1] <= ' '
	if !hasColon {
		return nil
	}
	p.pos = end
	return p.word(start, end)
}

// simpleValue reads a value that fills the rest of its line, if the next line does not continue it.
func (p *Parser) simpleValue(indent int) *Node {
	text, start := p.text, p.pos+1
	end := skipWord(text, start)
	endsLine := end < len(text) && text[end] == '\n'
	if end == start || !endsLine || text[start-1] != ' ' {
		return nil
	}
	next := end + 1
	for next < len(text) && text[next] == ' ' {
		next++
	}
	nextIndent := next - end - 1
	mayBeBlank := next < len(text) && (text[next] <= ' ' || text[next] >= 0xC2)
	if nextIndent > indent || mayBeBlank {
		return nil
	}
	p.pos, p.lineStart, p.keyOK = next, end+1, true
	return p.word(start, end)
}
