package execute

import (
	"bytes"
	"slices"
	"text/template"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
)

// This file is for a record of the arms alone, which costs a render next to nothing.

func (r *recorder) armFunctions() template.FuncMap {
	return template.FuncMap{"_at": r.at, "_arm": r.rootedArm, "_text": func(number int) string { return r.steps[number].literal }}
}

func (r *recorder) isInRoot(s *step) bool { return !s.isInDefine && s.File == r.root.File }

func (r *recorder) at(number int) string {
	if s := r.steps[number]; r.isInRoot(s) {
		r.root = s.Site
	}
	return ""
}

func (r *recorder) rootedArm(number int, isTaken bool) string {
	arm := Arm{Branch: r.steps[number].Site, IsTaken: isTaken}
	if !r.isInRoot(r.steps[number]) {
		arm.Root = r.root
	}
	r.Arms[arm] = true
	return ""
}

// armsOf is list for such a record.
func (w *rewriter) armsOf(list *parse.ListNode, isInDefine bool) {
	for i := 0; list != nil && i < len(list.Nodes); i++ {
		node := list.Nodes[i]
		text, isText := node.(*parse.TextNode)
		switch branch := gotemplate.BranchOf(node); {
		case isText && bytes.HasSuffix(text.Text, []byte("{")):
			w.write("{{_text %d}}", w.script.add(&step{literal: string(text.Text)})) // it would run into the next action
		case isText:
			w.out.Write(text.Text)
		case branch == nil:
			w.announce(node, isInDefine)
			w.write("%s", node)
		default:
			w.announce(node, isInDefine)
			number := w.script.add(&step{Site: w.siteOf(node), isInDefine: isInDefine})
			w.write("{{%s %s}}{{_arm %d true}}", gotemplate.Keyword(branch), branch.Pipe, number)
			w.armsOf(branch.List, isInDefine)
			w.write("{{else}}{{_arm %d false}}", number)
			w.armsOf(branch.ElseList, isInDefine)
			w.write("{{end}}")
		}
	}
}

// announce comes before an action that may lead into a define.
func (w *rewriter) announce(node parse.Node, isInDefine bool) {
	calls := func(function string) bool { return gotemplate.Calls(gotemplate.PipeOf(node), function) }
	if !isInDefine && (node.Type() == parse.NodeTemplate || slices.ContainsFunc([]string{"include", "tpl"}, calls)) {
		w.write("{{_at %d}}", w.script.add(&step{Site: w.siteOf(node)}))
	}
}
