package chart

import (
	"fmt"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// GoValue is also looked for in the branches that are explored.
var GoValue = &rule.Rule{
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
			if text := helm.GoList(n); text != "" {
				signs = append(signs, text)
			}
		}
	}
	if len(j.Set) > 0 {
		signs = append(signs, "[") // those values are in no source
	}
	for _, o := range j.objectsWith(signs...) {
		for _, p := range o.actions() {
			n := o.nodeOf(p)
			if n != nil && p.Value != nil && p.Value.IsInGoNotation(p.Text) {
				j.goValue(o, n, p)
			}
		}
	}
}

func (j *judge) goValue(o *object, n *syntax.Node, p helm.Print) {
	v := p.Value
	what, notation := "a list", "[…]"
	if v.Kind == syntax.Map {
		what, notation = "a map", "map[…]"
	}
	remark := j.Warn(GoValue, p.Action, "%s is %s, and is printed as Go's %s; use toYaml or toJson", rule.Label(v.Node), what, notation)
	o.about(remark, n)
	remark.Repairs, remark.IsMisprinted = helm.AsJSON(p.Action), !v.IsUnexpectedCollection()
	if v.IsUnexpectedCollection() {
		remark.At, remark.Repairs = v.Spot(), nil
		remark.Message = fmt.Sprintf("%s is %s, which the chart prints as Go's %s; it wants a plain value", rule.Label(v.Node), what, notation)
		relate(remark, p.Action, finding.TheTemplate)
	} else if v.Doc != nil {
		relate(remark, v.Spot(), "the value")
	}
}
