package helm

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file is for a map or a list that an action has printed as Go does: map[a:b] or [a b].

// inGoNotation gives the action that has printed the fault's node so, unless the chart wants a plain value there.
func (t tracing) inGoNotation() *span {
	if !t.IsFault || t.Node.Start == t.Node.End {
		return nil
	}
	action := t.follow(t.output, t.base+int(t.Node.Start), t.base+int(t.Node.Start)+1, true).onlyAction()
	if action == nil || t.Node.IsKey() && !HasGoMap(t.Node.Text) {
		return nil
	}
	for _, v := range t.readsOf(action.piece) {
		if v.IsInGoNotation(action.piece.Printed) && !v.IsUnexpectedCollection() {
			return action
		}
	}
	return nil
}

func (t tracing) atGoNotation(action *span) render.Origin {
	origin := t.atAction(*action)
	origin.IsMisprinted, origin.Cause = true, "this prints a map or a list in Go's notation, so use toYaml or toJson"
	origin.Repairs = AsJSON(origin.At)
	return origin
}

// AsJSON repairs such an action. JSON needs no indentation.
func AsJSON(action render.Spot) []render.Repair { return piping(action, "toJson", "toJson | quote") }

// piping gives a repair for each of some functions, if an action is the whole of a value.
func piping(action render.Spot, functions ...string) (repairs []render.Repair) {
	before := strings.TrimRight(action.File.Text[:action.Start], " ")
	after := strings.TrimLeft(action.File.Text[action.End:], " \r")
	start, end := gotemplate.Pipeline(action.Text())
	isWhole := strings.ContainsAny(before[max(len(before)-1, 0):], ":\n") && (after == "" || after[0] == '\n')
	if !isWhole || strings.Contains(action.Text()[start:end], "quote") {
		return nil
	}
	for _, function := range functions {
		edit := insertion(action, action.Start+end, " | "+function)
		repairs = append(repairs, render.Repair{At: action, Description: "add | " + function, Edits: []render.Edit{edit}, Unsafe: true, Rewrites: true})
	}
	return repairs
}

// HasGoMap reports whether a text has a map as Go prints one.
func HasGoMap(text string) bool { return strings.Contains(text, "map[") }

// GoList gives how Go prints a list of scalars. One with a single item is good YAML, and gives "".
func GoList(n *syntax.Node) string {
	if n.Kind != syntax.List || !n.First.IsScalar() || n.First.Next == nil {
		return ""
	}
	var items []string
	for item := range n.Children() {
		items = append(items, Printed(item))
	}
	return "[" + strings.Join(items, " ") + "]"
}

// IsInGoNotation reports whether a text has the value so.
func (v *Value) IsInGoNotation(text string) bool {
	if v.Kind == syntax.List && v.First.Type() == syntax.Map {
		return strings.Contains(text, "[map[")
	}
	if v.Kind == syntax.Map {
		start := "map[]"
		if keys := v.Steps(); len(keys) > 0 {
			start = "map[" + keys[0] + ":"
		}
		return strings.Contains(text, start)
	}
	list := GoList(v.Node)
	return list != "" && strings.Contains(text, list)
}

// IsUnexpectedCollection reports whether a file gives a map or a list where the chart has none of its own, and so wants a plain text.
func (v *Value) IsUnexpectedCollection() bool {
	own := v.Default()
	isNewMap := own == nil && v.Kind == syntax.Map
	replacesScalar := own != nil && own.IsScalar()
	return v.Given && v.Doc != nil && (isNewMap || replacesScalar)
}
