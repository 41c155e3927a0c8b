package explore

import (
	"maps"
	"slices"
	"strconv"

	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// value is a part of a chart's values. It never changes, so a tree shares with another all that is the same. Nil is none.
type value struct {
	flow.Literal
	entries map[string]*value
	items   []*value
	// isOwn is set on a scalar that somebody has written.
	isOwn bool
}

var null = scalar(syntax.Null, "")

func scalar(kind syntax.Kind, text string) *value {
	return &value{Literal: flow.Literal{Kind: kind, Text: text}}
}

func text(text string) *value { return scalar(syntax.String, text) }

func number(n int) *value { return scalar(syntax.Int, strconv.Itoa(n)) }

func boolean(isTrue bool) *value { return scalar(syntax.Bool, strconv.FormatBool(isTrue)) }

func mapOf(entries map[string]*value) *value {
	return &value{Literal: flow.Literal{Kind: syntax.Map}, entries: entries}
}

func listOf(items ...*value) *value {
	return &value{Literal: flow.Literal{Kind: syntax.List}, items: items}
}

func valueOf(v *helm.Value) *value {
	own := &value{Literal: flow.Literal{Kind: v.Kind, Text: helm.Printed(v.Node)}, isOwn: true}
	switch v.Kind {
	case syntax.Float:
		own.Kind = syntax.Int // as in a condition, it is any number
	case syntax.Map:
		own.entries = map[string]*value{}
		for _, key := range v.Steps() {
			own.entries[key] = valueOf(v.Child(key))
		}
	case syntax.List:
		for i := range v.Len() {
			own.items = append(own.items, valueOf(v.Child(strconv.Itoa(i))))
		}
	}
	return own
}

func parse(json string) *value { return ofNode(new(syntax.Parser).JSON(json).Root) }

func ofNode(n *syntax.Node) *value {
	v := &value{Literal: flow.Literal{Kind: n.Kind, Text: helm.Printed(n)}, entries: map[string]*value{}}
	for child := range n.Children() {
		if n.Kind == syntax.Map {
			v.entries[child.Name()] = ofNode(child)
		} else {
			v.items = append(v.items, ofNode(child))
		}
	}
	return v
}

func (v *value) kind() syntax.Kind {
	if v == nil {
		return syntax.Null
	}
	return v.Kind
}

func (v *value) size() int {
	if v == nil {
		return 0
	}
	return len(v.entries) + len(v.items)
}

func (v *value) keys() []string { return slices.Sorted(maps.Keys(v.entries)) }

// isBlank reports whether a chart leaves the value to its user.
func (v *value) isBlank() bool { return v == nil || v.size() == 0 && v.Text == "" }

// child takes the first for any.
func (v *value) child(step string) *value {
	index, err := strconv.Atoi(step)
	switch {
	case v.size() == 0:
		return nil
	case v.Kind == syntax.Map && step == flow.Any:
		return v.entries[v.keys()[0]]
	case v.Kind == syntax.Map:
		return v.entries[step]
	case step == flow.Any, err == nil && index >= 0 && index < len(v.items):
		return v.items[index]
	}
	return nil
}

func (v *value) at(steps []string) *value {
	for _, step := range steps {
		v = v.child(step)
	}
	return v
}

func (v *value) passes(op flow.Op, operand flow.Literal) bool {
	switch {
	case op == flow.IsKind:
		return v.kind() == flow.KindNamed(operand.Text)
	case op == flow.Exists:
		return v != nil && v != null
	case v.kind() == syntax.Null:
		return false
	case v.Kind >= syntax.Map:
		return v.size() > 0 && (op == flow.IsTrue || op == flow.Exceeds)
	}
	return v.Passes(op, operand)
}

// with lays another value over a part of this one, as Helm would. Where it cannot lie there, nothing changes.
func (v *value) with(steps []string, other *value) *value {
	if len(steps) == 0 {
		return v.under(other)
	}
	step, rest := steps[0], steps[1:]
	if v.kind() == syntax.List && v.size() > 0 {
		items := slices.Clone(v.items)
		for i := range items {
			if step == flow.Any || step == strconv.Itoa(i) {
				items[i] = items[i].with(rest, other)
			}
		}
		return listOf(items...)
	}
	if v.kind() != syntax.Map && v.passes(flow.IsTrue, flow.Literal{}) || step == flow.Any && v.size() == 0 {
		return v
	}
	entries, keys := map[string]*value{}, []string{step}
	if v.size() > 0 {
		entries = maps.Clone(v.entries)
	}
	if step == flow.Any {
		keys = v.keys()
	}
	for _, key := range keys {
		if changed := entries[key].with(rest, other); changed != nil {
			entries[key] = changed
		}
	}
	return mapOf(entries)
}

func (v *value) under(other *value) *value {
	if v.kind() != syntax.Map || other.Kind != syntax.Map || v.size() == 0 {
		return other
	}
	entries := maps.Clone(v.entries)
	for key, entry := range other.entries {
		entries[key] = entries[key].under(entry)
	}
	return mapOf(entries)
}

// appendJSON writes each text that somebody has written through a function.
func (v *value) appendJSON(out []byte, show func(string) string) []byte {
	separator := ""
	switch v.Kind {
	case syntax.Null:
		return append(out, "null"...)
	case syntax.Map:
		out = append(out, '{')
		for _, key := range v.keys() {
			out = append(syntax.AppendQuoted(append(out, separator...), key), ':')
			out, separator = v.entries[key].appendJSON(out, show), ","
		}
		return append(out, '}')
	case syntax.List:
		out = append(out, '[')
		for _, item := range v.items {
			out, separator = item.appendJSON(append(out, separator...), show), ","
		}
		return append(out, ']')
	}
	shown := v.Text
	if v.isOwn && v.Kind != syntax.Bool {
		shown = show(v.Text)
	}
	if v.Kind == syntax.String {
		return syntax.AppendQuoted(out, shown)
	}
	return append(out, shown...)
}

func (v *value) json() string {
	return string(v.appendJSON(nil, func(text string) string { return text }))
}
