package syntax

import (
	"fmt"
	"strings"
	"sync"
)

const (
	// slabSize is small, since even a short document has to clear a whole slab.
	slabSize = 64
	// keptSlabs bounds the memory that a parser holds on to after a huge document.
	keptSlabs = 4096
	bom       = "\ufeff"
)

// Parser reads one document at a time and reuses its memory. The zero value is ready.
type Parser struct {
	// FinalBreak reads a text as if it ended in a line break, which kubectl adds.
	FinalBreak bool

	doc  Document
	text string
	pos  int
	// lineStart is the offset of the line that pos is in.
	lineStart int
	// keyOK tells whether a key or a list item may start here, outside brackets.
	keyOK                 bool
	flowDepth, blockDepth int
	// oddBreaks is set where the text has line breaks other than LF and CRLF.
	oddBreaks bool
	scratch   []byte

	slabs [][]Node
	free  []Node
	// taken counts the slabs in use.
	taken int

	anchors anchors
	// handles holds what %TAG directives define.
	handles map[string]string
}

var spare = sync.Pool{New: func() any { return new(Parser) }}

// Borrow gives a parser whose memory has been used before. Its trees end with Return, but the texts in them stay.
func Borrow() *Parser {
	p := spare.Get().(*Parser)
	p.FinalBreak = true
	return p
}

// Return ends a Borrow.
func (p *Parser) Return() {
	p.Trim()
	spare.Put(p)
}

// YAML reads the first document of text, as sigs.k8s.io/yaml does.
func (p *Parser) YAML(text string) *Document { return p.parse(text, false, (*Parser).yamlDocument) }

// JSON reads text as exactly one strict JSON value.
func (p *Parser) JSON(text string) *Document { return p.parse(text, true, (*Parser).jsonDocument) }

// Read is JSON or YAML, as the caller says.
func (p *Parser) Read(text string, json bool) *Document {
	if json {
		return p.JSON(text)
	}
	return p.YAML(text)
}

// Any reads a text as JSON if it is that, and else as YAML.
func (p *Parser) Any(text string) *Document {
	if doc := p.JSON(text); doc.Err == nil {
		return doc
	}
	return p.YAML(text)
}

func (p *Parser) parse(text string, json bool, document func(*Parser) *Node) (doc *Document) {
	p.Trim()
	*p = Parser{FinalBreak: p.FinalBreak, slabs: p.slabs, scratch: p.scratch, text: text, keyOK: true, doc: Document{Text: text, JSON: json}}
	doc = &p.doc
	defer func() {
		if problem := recover(); problem != nil {
			err, ours := problem.(*Error)
			if !ours {
				panic(problem)
			}
			*doc = Document{Text: text, JSON: json, Err: err}
		}
	}()
	if len(text) > MaxDocumentSize {
		panic(ErrTooLarge)
	}
	if strings.HasPrefix(text, bom) {
		p.pos, p.lineStart = len(bom), len(bom)
	}
	doc.Root = document(p)
	return doc
}

// Trim gives back the memory of a huge document, which is then no longer valid.
func (p *Parser) Trim() {
	if len(p.slabs) > keptSlabs {
		*p = Parser{FinalBreak: p.FinalBreak}
	}
}

func (p *Parser) fail(offset int, format string, args ...any) {
	panic(&Error{Offset: min(offset, len(p.text)), Cause: fmt.Sprintf(format, args...)})
}

func (p *Parser) exceed(offset int, format string, args ...any) {
	panic(&Error{Offset: offset, Cause: fmt.Sprintf(format, args...), Limit: true})
}

func (p *Parser) descend(depth *int) {
	*depth++
	if *depth > MaxDepth {
		p.exceed(p.pos, "the nesting is deeper than the limit of %d levels", MaxDepth)
	}
}

func (p *Parser) node(kind Kind, style Style, start, end int) *Node {
	if len(p.free) == 0 {
		p.nextSlab()
	}
	n := &p.free[0]
	p.free = p.free[1:]
	n.Kind, n.Style, n.Lead, n.Start, n.End = kind, style, int32(start), int32(start), int32(end)
	return n
}

func (p *Parser) nextSlab() {
	if p.taken*slabSize >= MaxNodes {
		p.exceed(p.pos, "the document has more than the limit of %d values", MaxNodes)
	}
	if p.taken == len(p.slabs) {
		p.slabs = append(p.slabs, make([]Node, slabSize))
	}
	p.free = p.slabs[p.taken]
	clear(p.free)
	p.taken++
}

func (p *Parser) nodeCount() int { return p.taken*slabSize - len(p.free) }

func (p *Parser) scalar(style Style, start, end int, text string) *Node {
	n := p.node(String, style, start, end)
	n.Text = text
	return n
}

// at gives 0 past the end. No valid text holds that byte.
func (p *Parser) at(i int) byte {
	if uint(i) < uint(len(p.text)) {
		return p.text[i]
	}
	return 0
}

func (p *Parser) peek() byte { return p.at(p.pos) }

func (p *Parser) column() int { return p.pos - p.lineStart }
