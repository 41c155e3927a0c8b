package chart

import (
	"fmt"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var goValue = &rule.Rule{
	Name:    "helm-go-value",
	Summary: "A map or a list is printed in Go's notation",
	Problem: "Without `toYaml` or `toJson`, a template prints `map[name:a]` or `[a b]`. Either the template lacks that " +
		"function, or the value should be a plain text.",
	Server: "Stores that text.",
	Example: templateExample(
		rule.ConfigMap(`regions: "{{ .Values.regions }}"`), rule.ConfigMap(`regions: {{ toJson .Values.regions | quote }}`), "regions: [north, south]"),
}

func (j *judge) goValues() {
	signs := []string{"map["}
	for root := range j.Sources() {
		for n := range root.All() {
			if text := goList(n); text != "" {
				signs = append(signs, text)
			}
		}
	}
	for _, o := range j.objectsWith(signs...) {
		for _, p := range o.actions() {
			n := o.nodeOf(p)
			if n != nil && p.Value != nil && isInGoNotation(p) {
				j.goValue(o, n, p)
			}
		}
	}
}

// goList gives how Go prints a list of scalars. One with a single item is good YAML, and gives "".
func goList(n *syntax.Node) string {
	if n.Kind != syntax.List || !n.First.IsScalar() || n.First.Next == nil {
		return ""
	}
	var items []string
	for item := range n.Children() {
		items = append(items, helm.Printed(item))
	}
	return "[" + strings.Join(items, " ") + "]"
}

func isInGoNotation(p helm.Print) bool {
	v := p.Value
	if v.Kind == syntax.List && v.First.Type() == syntax.Map {
		return strings.Contains(p.Text, "[map[")
	}
	if v.Kind == syntax.Map {
		start := "map[]"
		if keys := v.Steps(); len(keys) > 0 {
			start = "map[" + keys[0] + ":"
		}
		return strings.Contains(p.Text, start)
	}
	list := goList(v.Node)
	return list != "" && strings.Contains(p.Text, list)
}

func (j *judge) goValue(o *object, n *syntax.Node, p helm.Print) {
	v := p.Value
	what, notation := "a list", "[…]"
	if v.Kind == syntax.Map {
		what, notation = "a map", "map[…]"
	}
	// Where the chart has no map of its own there, it wants a plain text, and the value is at fault.
	own := v.Default()
	isNewMap := own == nil && v.Kind == syntax.Map
	replacesScalar := own != nil && own.IsScalar()
	isUnexpected := v.Given && v.Doc != nil && (isNewMap || replacesScalar)
	remark := j.Warn(goValue, p.Action, "%s is %s, and is printed as Go's %s; use toYaml or toJson", rule.Label(v.Node), what, notation)
	o.about(remark, n)
	if isUnexpected {
		remark.At = v.Spot()
		remark.Message = fmt.Sprintf("%s is %s, which the chart prints as Go's %s; it wants a plain value", rule.Label(v.Node), what, notation)
		relate(remark, p.Action, finding.TheTemplate)
	} else if v.Doc != nil {
		relate(remark, v.Spot(), "the value")
	}
}
