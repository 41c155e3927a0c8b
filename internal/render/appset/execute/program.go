package execute

import (
	"errors"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
)

// program is a template that tells which of its parts prints what.
type program struct {
	Template
	text   string
	parsed *template.Template
	// partAt finds a part by the first byte of its text node, which text/template hands to the writer as it is.
	// An action has a node of one byte before it, which is not printed.
	partAt map[*byte]int
}

func compile(base *template.Template, text string) *program {
	p := &program{text: text, partAt: map[*byte]int{}}
	parsed, err := template.Must(base.Clone()).Parse(text)
	if err != nil {
		p.Line, p.Error = gotemplate.SplitError(err)
		return p
	}
	p.parsed = parsed
	for _, defined := range byName(parsed.Templates()) {
		p.mark(defined.Root, rootScope())
	}
	return p
}

func (p *program) mark(list *parse.ListNode, s scope) {
	if list == nil {
		return
	}
	var nodes []parse.Node
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.TextNode:
			p.addPart(n, Part{Start: int(n.Pos), End: int(n.Pos) + len(n.Text)})
		case *parse.ActionNode:
			nodes = append(nodes, p.marker(n.Pos, s.declare(n.Pipe)))
		case *parse.TemplateNode:
			nodes = append(nodes, p.marker(n.Pos, s.reads(n.Pipe)))
		case *parse.IfNode:
			nodes = append(nodes, p.markBranch(&n.BranchNode, s))
		case *parse.WithNode:
			nodes = append(nodes, p.markBranch(&n.BranchNode, s))
		case *parse.RangeNode:
			nodes = append(nodes, p.markBranch(&n.BranchNode, s))
		}
		nodes = append(nodes, node)
	}
	list.Nodes = nodes
}

func (p *program) markBranch(n *parse.BranchNode, s scope) parse.Node {
	marker := p.marker(n.Pos, s.reads(n.Pipe))
	p.mark(n.List, s.enter(n))
	p.mark(n.ElseList, s)
	return marker
}

func (p *program) marker(at parse.Pos, reads []way) parse.Node {
	marker := &parse.TextNode{NodeType: parse.NodeText, Pos: at, Text: []byte{' '}}
	start, end := gotemplate.Extent(p.text, int(at))
	p.addPart(marker, Part{Start: start, End: end, IsAction: true, Reads: reads})
	return marker
}

func (p *program) addPart(n *parse.TextNode, part Part) {
	if len(n.Text) > 0 {
		p.partAt[&n.Text[0]] = len(p.Parts)
		p.Parts = append(p.Parts, part)
	}
}

func (p *program) run(data any, room int) Result {
	r := &recorder{program: p, room: room}
	err := p.parsed.Execute(r, data)
	result := Result{Text: r.out.String(), Pieces: r.pieces, IsByChance: errors.Is(err, errChance), IsTooLarge: errors.Is(err, errTooLarge)}
	if err != nil {
		result.Error = err.Error()
	}
	return result
}

var errTooLarge = errors.New("too large")

// recorder takes the output of one run.
type recorder struct {
	*program
	out    strings.Builder
	pieces []Piece
	room   int
}

func (r *recorder) Write(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	if part, isPart := r.partAt[&text[0]]; isPart {
		r.pieces = append(r.pieces, Piece{Part: part, Start: r.out.Len(), End: r.out.Len()})
		if r.Parts[part].IsAction {
			return len(text), nil
		}
	}
	if r.out.Len()+len(text) > r.room {
		return 0, errTooLarge
	}
	r.pieces[len(r.pieces)-1].End += len(text)
	return r.out.Write(text)
}

// byName makes the order of the parts the same in each run.
func byName(all []*template.Template) []*template.Template {
	slices.SortFunc(all, func(a, b *template.Template) int { return strings.Compare(a.Name(), b.Name()) })
	return all
}
