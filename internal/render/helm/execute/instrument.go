package execute

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
)

// step is a literal text or an action, with what its template says about it.
type step struct {
	Site
	literal string
	// refs are the action's references, and bases the dot and the variables that they start from.
	refs  []gotemplate.Ref
	bases []string
	// isPlain is set where the pipeline is one reference, so that its result is that very value.
	isPlain  bool
	declares []string
	// fills has the variables whose dictionaries the action writes into.
	fills []string
	// scope is the with or range that sets the dot, or nil.
	scope *step
	// field is the key under which the body of an if or a with prints the value that it tests.
	field  string
	source string
}

// script is a chart's templates in the form that tells a recorder of every step.
type script struct {
	// steps is by the number that a rewritten template gives.
	steps     []*step
	literals  map[Site]string
	rewritten map[*common.File]*common.File
}

func newScript() *script {
	return &script{literals: map[Site]string{}, rewritten: map[*common.File]*common.File{}}
}

func (s *script) add(step *step) (number int) {
	s.steps = append(s.steps, step)
	s.literals[step.Site] = step.literal
	return len(s.steps) - 1
}

// instrument replaces each template with one that prints the same, and tells the recorder of every step.
func (r *Renderer) instrument(c *chart.Chart) {
	c.Templates = slices.Clone(c.Templates)
	for i, template := range c.Templates {
		if r.script.rewritten[template] == nil {
			r.script.rewritten[template] = r.rewrite(template)
		}
		c.Templates[i] = r.script.rewritten[template]
	}
	for _, sub := range c.Dependencies() {
		r.instrument(sub)
	}
}

func (r *Renderer) rewrite(template *common.File) *common.File {
	id := r.ids[template]
	w := rewriter{script: r.script, file: id, margin: r.margins[id], source: string(template.Data)}
	trees, err := gotemplate.Parse(template.Name, w.source)
	if err != nil {
		return template // Helm reports it
	}
	for name, tree := range trees {
		w.tree(name, tree, name != template.Name)
	}
	return &common.File{Name: template.Name, Data: w.out.Bytes()}
}

type rewriter struct {
	script *script
	file   FileID
	margin int32
	source string
	out    bytes.Buffer
}

func (w *rewriter) write(format string, args ...any) { fmt.Fprintf(&w.out, format, args...) }

func (w *rewriter) tree(name string, tree *parse.Tree, isDefine bool) {
	if isDefine {
		w.write("{{define %q}}", name)
	}
	if isDefine && parse.IsEmptyTree(tree.Root) {
		w.write("%s", tree.Root) // it must stay empty, or it would replace another of its name
	} else {
		w.write("{{_open .}}")
		w.list(tree.Root, nil)
		w.write("{{_close}}")
	}
	if isDefine {
		w.write("{{end}}")
	}
}

func (w *rewriter) list(list *parse.ListNode, scope *step) {
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.TextNode:
			start := w.margin + int32(n.Pos)
			w.write("{{_text %d}}", w.script.add(&step{Site: Site{w.file, start, start + int32(len(n.Text))}, literal: string(n.Text)}))
		case *parse.ActionNode:
			w.begin(n, n.Pipe, scope)
			if len(n.Pipe.Decl) > 0 {
				w.write("%s", n)
			} else {
				w.write("{{%s | _print}}", n.Pipe)
			}
		case *parse.TemplateNode:
			w.begin(n, n.Pipe, scope)
			w.write("%s{{_included}}", n)
		case *parse.IfNode:
			w.branch("if", &n.BranchNode, scope)
		case *parse.WithNode:
			w.branch("with", &n.BranchNode, scope)
		case *parse.RangeNode:
			w.branch("range", &n.BranchNode, scope)
		default:
			w.write("%s", n)
		}
	}
}

// begin comes before an action, and hands the recorder all that the action's references start from.
func (w *rewriter) begin(node parse.Node, pipe *parse.PipeNode, scope *step) (s *step, number int) {
	start, end := gotemplate.Extent(w.source, int(node.Position()))
	s = &step{Site: Site{w.file, w.margin + int32(start), w.margin + int32(end)}, refs: gotemplate.Refs(pipe), scope: scope, source: w.source[start:end]}
	_, s.isPlain = gotemplate.RefOf(pipe)
	for _, ref := range s.refs {
		if !slices.Contains(s.bases, ref.Base) {
			s.bases = append(s.bases, ref.Base)
		}
	}
	for i := 0; pipe != nil && i < len(pipe.Decl); i++ {
		s.declares = append(s.declares, pipe.Decl[i].Ident[0])
	}
	s.fills = gotemplate.Filled(pipe)
	number = w.script.add(s)
	w.write("{{_begin %d %s}}", number, strings.Join(s.bases, " "))
	return s, number
}

func (w *rewriter) branch(keyword string, n *parse.BranchNode, scope *step) {
	s, number := w.begin(n, n.Pipe, scope)
	w.write("{{%s %s}}", keyword, n.Pipe)
	inner := s
	switch keyword {
	case "if":
		inner = scope
		s.field = guardedField(n, s.refs)
	case "with":
		s.field = guardedField(n, []gotemplate.Ref{{Base: "."}})
	case "range":
		w.write("{{_item %d}}", number)
	}
	w.list(n.List, inner)
	if n.ElseList != nil {
		w.write("{{else}}")
		w.list(n.ElseList, scope)
	}
	w.write("{{end}}")
}

// guardedField gives the key in a body such as `replicas: {{ .Values.replicas }}`, if the action has just those references.
func guardedField(n *parse.BranchNode, refs []gotemplate.Ref) string {
	if n.ElseList != nil || len(n.List.Nodes) < 2 {
		return ""
	}
	text, isText := n.List.Nodes[0].(*parse.TextNode)
	action, isAction := n.List.Nodes[1].(*parse.ActionNode)
	if !isText || !isAction || fmt.Sprint(gotemplate.Refs(action.Pipe)) != fmt.Sprint(refs) {
		return ""
	}
	key, _ := strings.CutSuffix(strings.TrimSpace(string(text.Text)), ":")
	return key
}
