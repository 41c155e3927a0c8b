package helm

import (
	"strings"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
)

// blameDot is for a template that has looked for such as .Values where a with or a range has set the dot, or a call has left it out.
func (r *Rendering) blameDot(failure *render.Failure, lost *execute.LostDot) {
	at := r.Spot(lost.Site)
	failure.Cause, failure.IsMisprinted = render.Refused, true
	if lost.IsCall {
		failure.At, failure.Related = at, []render.Related{{Spot: failure.At, Message: theDefine}}
	}
	if lost.Scope == (execute.Site{}) {
		failure.Message += "; what it is handed is not the chart's own dot"
		return
	}
	scope := r.Spot(lost.Scope)
	failure.Message += "; the dot is not the chart's own here, so write $"
	failure.Related = append(failure.Related, render.Related{Spot: scope, Message: "this sets the dot"})
	if edits := r.rooting(at, scope, lost.IsCall); edits != nil {
		// A define may need the item as well, and an item may have a key of that name.
		failure.Repairs = []render.Repair{{At: failure.At, Description: "write $ for the dot", Edits: edits, Unsafe: true}}
	}
}

// rooting mends all references in the scope at once, since Helm shows only the first.
func (r *Rendering) rooting(action, scope render.Spot, isCall bool) (edits []render.Edit) {
	if isCall {
		level := r.placeAt(action.File, action.Start+len("{{")).Level()
		dot := int(gotemplate.Argument(level.List.Nodes[level.Index]).Position())
		return []render.Edit{{Spot: render.Spot{File: action.File, Start: dot, End: dot + len(".")}, Text: "$"}}
	}
	level := r.placeAt(scope.File, scope.Start+len("{{")).Level()
	for _, field := range fieldsUnder(gotemplate.BranchOf(level.List.Nodes[level.Index]).List) {
		// The place of a chain is that of its second key.
		start := strings.LastIndex(scope.File.Text[:int(field.Pos)+len(field.Ident[0])+1], "."+field.Ident[0])
		edits = append(edits, insertion(scope, start, "$"))
	}
	return edits
}

// fieldsUnder gives the references to Helm's own objects that have the dot of a list.
func fieldsUnder(list *parse.ListNode) (fields []*parse.FieldNode) {
	for i := 0; list != nil && i < len(list.Nodes); i++ {
		fields = append(fields, gotemplate.ContextFields(gotemplate.PipeOf(list.Nodes[i]))...)
		branch := gotemplate.BranchOf(list.Nodes[i])
		if branch == nil {
			continue
		}
		if branch.NodeType == parse.NodeIf {
			fields = append(fields, fieldsUnder(branch.List)...)
		}
		fields = append(fields, fieldsUnder(branch.ElseList)...)
	}
	return fields
}
