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
	// handsOn is the dot or the variable that the action gives to a define as it is, or "".
	handsOn string
	// isAssignment is set where those variables were there before.
	isAssignment bool
	// fills has the variables whose dictionaries the action writes into.
	fills []string
	// assigns has the variables that the arms of a branch may change.
	assigns []string
	// changesShared is set where the action writes into a dictionary that no variable holds, such as the values.
	changesShared bool
	// literals has the strings in the action.
	literals []string
	requires bool
	// asksAbsence is set where it tests that a map lacks a key.
	asksAbsence bool
	surroundings
	// field is the key under which the body of an if or a with prints the value that it tests.
	field string
	// isInDefine is set only for a record of the arms.
	isInDefine bool
	source     string
}

// surroundings has the innermost branch around a step, and the with or range that sets its dot. Both may be nil.
type surroundings struct {
	branch, scope *step
	isInLoop      bool
}

// script is a chart's templates in the form that tells a recorder of every step.
type script struct {
	detail Detail
	// steps is by the number that a rewritten template gives.
	steps     []*step
	literals  map[Site]string
	rewritten map[*common.File]*common.File
}

func newScript(detail Detail) *script {
	return &script{detail: detail, literals: map[Site]string{}, rewritten: map[*common.File]*common.File{}}
}

func (s *script) add(step *step) (number int) {
	s.steps = append(s.steps, step)
	s.literals[step.Site] = step.literal
	return len(s.steps) - 1
}

// instrumented gives a chart whose templates print the same, and tell the recorder what it wants to know.
func (r *Renderer) instrumented(s *script, plain *chart.Chart) *chart.Chart {
	if s.detail == NoRecord {
		return plain
	}
	root := copyChart(plain)
	for c := range chartsIn(root) {
		c.Templates = slices.Clone(c.Templates)
		for i, template := range c.Templates {
			if s.rewritten[template] == nil {
				s.rewritten[template] = r.rewrite(s, template)
			}
			c.Templates[i] = s.rewritten[template]
		}
	}
	return root
}

func (r *Renderer) rewrite(s *script, template *common.File) *common.File {
	id := r.ids[template]
	w := rewriter{script: s, file: id, margin: r.margins[id], source: string(template.Data)}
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
	switch {
	case isDefine && parse.IsEmptyTree(tree.Root):
		w.write("%s", tree.Root) // it must stay empty, or it would replace another of its name
	case w.script.detail == OnlyArms:
		w.armsOf(tree.Root, isDefine)
	default:
		w.write("{{_open .}}")
		w.list(tree.Root, surroundings{})
		w.write("{{_close}}")
	}
	if isDefine {
		w.write("{{end}}")
	}
}

func (w *rewriter) list(list *parse.ListNode, around surroundings) {
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.TextNode:
			start := w.margin + int32(n.Pos)
			w.write("{{_text %d}}", w.script.add(&step{Site: Site{w.file, start, start + int32(len(n.Text))}, literal: string(n.Text)}))
		case *parse.ActionNode:
			w.begin(n, n.Pipe, around)
			if len(n.Pipe.Decl) > 0 {
				w.write("%s", n)
			} else {
				w.write("{{%s | _print}}", n.Pipe)
			}
		case *parse.TemplateNode:
			w.begin(n, n.Pipe, around)
			w.write("%s{{_included}}", n)
		case *parse.IfNode, *parse.WithNode, *parse.RangeNode:
			w.branch(gotemplate.BranchOf(n), around)
		default:
			w.write("%s", n)
		}
	}
}

func (w *rewriter) siteOf(node parse.Node) Site {
	start, end := gotemplate.Extent(w.source, int(node.Position()))
	return Site{w.file, w.margin + int32(start), w.margin + int32(end)}
}

// begin comes before an action, and hands the recorder all that the action's references start from.
func (w *rewriter) begin(node parse.Node, pipe *parse.PipeNode, around surroundings) (s *step, number int) {
	s = &step{Site: w.siteOf(node), refs: gotemplate.Refs(pipe), surroundings: around}
	s.source = w.source[s.Start-w.margin : s.End-w.margin]
	_, s.isPlain = gotemplate.RefOf(pipe)
	for _, ref := range s.refs {
		if !slices.Contains(s.bases, ref.Base) {
			s.bases = append(s.bases, ref.Base)
		}
	}
	for i := 0; pipe != nil && i < len(pipe.Decl); i++ {
		s.declares = append(s.declares, pipe.Decl[i].Ident[0])
	}
	if argument := gotemplate.Argument(node); argument != nil {
		s.handsOn = argument.String()
	}
	s.fills, s.changesShared = gotemplate.Filled(pipe)
	s.literals, s.requires = gotemplate.Strings(pipe), gotemplate.Calls(pipe, "required")
	s.asksAbsence = gotemplate.Calls(pipe, "hasKey") && gotemplate.Calls(pipe, "not")
	s.isAssignment = pipe != nil && pipe.IsAssign
	changed := s.fills
	if s.isAssignment {
		changed = slices.Concat(changed, s.declares)
	}
	for branch := around.branch; branch != nil; branch = branch.branch {
		branch.assigns = append(branch.assigns, changed...)
	}
	number = w.script.add(s)
	w.write("{{_begin %d %s}}", number, strings.Join(s.bases, " "))
	return s, number
}

func (w *rewriter) branch(n *parse.BranchNode, around surroundings) {
	keyword := gotemplate.Keyword(n)
	s, number := w.begin(n, n.Pipe, around)
	w.write("{{%s %s}}{{_arm %d true}}", keyword, n.Pipe, number)
	taken := surroundings{s, s, around.isInLoop || keyword == "range"}
	switch keyword {
	case "if":
		taken.scope = around.scope
		s.field = guardedField(n, s.refs)
	case "with":
		s.field = guardedField(n, []gotemplate.Ref{{Base: "."}})
	case "range":
		w.write("{{_item %d}}", number)
	}
	w.list(n.List, taken)
	w.write("{{else}}{{_arm %d false}}", number)
	if n.ElseList != nil {
		w.list(n.ElseList, surroundings{s, around.scope, around.isInLoop})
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
