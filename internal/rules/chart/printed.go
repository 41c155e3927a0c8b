package chart

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var (
	goValue = &rule.Rule{
		Name:    "helm-go-value",
		Summary: "A map or a list is printed in Go's notation",
		Problem: "Without `toYaml` or `toJson`, a template prints `map[name:a]` or `[a b]`. Either the template lacks that " +
			"function, or the value should be a plain text.",
		Server: "Stores that text.",
		Example: templateExample(
			rule.ConfigMap(`regions: "{{ .Values.regions }}"`), rule.ConfigMap(`regions: {{ toJson .Values.regions | quote }}`), "regions: [north, south]"),
	}
	doubleEncoding = &rule.Rule{
		Name:    "helm-double-encoding",
		Summary: "A value under stringData is encoded with b64enc",
		Problem: "The server encodes `stringData` itself. Put the entry under `data`, or take `b64enc` away.",
		Server:  "Stores the value encoded twice, and the program gets base64.",
		Example: templateExample(
			rule.Manifest("v1", "Secret", "stringData:", "  user: {{ .Values.user | b64enc }}"),
			rule.Manifest("v1", "Secret", "data:", "  user: {{ .Values.user | b64enc }}"), "user: admin"),
	}
	versionInSelector = &rule.Rule{
		Name:    "helm-version-selector",
		Summary: "A workload's selector has the version of the chart or of the application",
		Problem: "A selector cannot change. The first install works, and the upgrade to any other version fails.",
		Server:  "Takes the object, and refuses the upgrade with 422, `field is immutable`.",
		Example: templateExample(withLabel("chart: web-{{ .Chart.Version }}"), withLabel("app: web"), "{}"),
	}
)

func withLabel(label string) string {
	return rule.Manifest("apps/v1", "Deployment", "spec:", "  selector:", "    matchLabels:", "      "+label,
		"  template:", "    metadata:", "      labels:", "        "+label, "    spec:", "      containers: [{name: web, image: nginx}]")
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
			if n := o.nodeOf(p); n != nil && p.Value != nil && isInGoNotation(p) {
				j.goValue(o, n, p)
			}
		}
	}
}

// goList gives how Go prints a list of scalars. One with a single item is good YAML, and gives "".
func goList(n *syntax.Node) string {
	if n.Kind != syntax.List || n.First == nil || n.First.Next == nil || !n.First.IsScalar() {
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
	return goList(v.Node) != "" && strings.Contains(p.Text, goList(v.Node))
}

func (j *judge) goValue(o *object, n *syntax.Node, p helm.Print) {
	v := p.Value
	what, notation := "a list", "[…]"
	if v.Kind == syntax.Map {
		what, notation = "a map", "map[…]"
	}
	// Where the chart has no map of its own there, it wants a plain text, and the value is at fault.
	own := v.Default()
	isUnexpected := v.Given && v.Doc != nil && (own == nil && v.Kind == syntax.Map || own != nil && own.IsScalar())
	remark := j.warn(goValue, p.Action, "%s is %s, and is printed as Go's %s; use toYaml or toJson", rule.Label(v.Node), what, notation)
	o.about(remark, n)
	if isUnexpected {
		remark.At, remark.Message = v.Spot(), fmt.Sprintf("%s is %s, which the chart prints as Go's %s; it wants a plain value", rule.Label(v.Node), what, notation)
		relate(remark, p.Action, finding.TheTemplate)
	} else if v.Doc != nil {
		relate(remark, v.Spot(), "the value")
	}
}

func (j *judge) doubleEncodings() {
	for _, o := range j.objectsWith("stringData:") {
		data := o.document().Root.Get("stringData")
		if !slices.ContainsFunc(slices.Collect(data.Children()), isEncodedText) {
			continue
		}
		for _, p := range o.actions() {
			n, source := o.nodeOf(p), p.Action.Text()
			// What is made up on the spot, such as a random key, may well be meant as base64.
			isMadeUp := p.Value == nil || strings.Contains(source, "rand") || strings.Contains(source, "printf")
			if n != nil && n.Parent == data && isEncodedText(n) && strings.Contains(source, "b64enc") && !isMadeUp {
				o.about(j.warn(doubleEncoding, p.Action, "%s is encoded under stringData, so the program gets base64", rule.Label(n)), n)
			}
		}
	}
}

func isEncodedText(n *syntax.Node) bool {
	_, err := base64.StdEncoding.DecodeString(n.Str())
	return err == nil && n.Str() != "" && !strings.Contains(n.Name(), "64")
}

func (j *judge) versionsInSelectors() {
	var versions []string
	for _, scope := range j.Scopes() {
		versions = append(versions, strings.ReplaceAll(scope.Metadata().Get("version").Str(), "+", "_"), scope.Metadata().Get("appVersion").Str())
	}
	hasVersion := func(label *syntax.Node) bool {
		return slices.ContainsFunc(versions, func(version string) bool { return version != "" && strings.Contains(label.Str(), version) })
	}
	for _, o := range j.objectsWith("kind: Deployment", "kind: StatefulSet", "kind: DaemonSet") {
		root := o.document().Root
		for label := range root.At("spec", "selector", "matchLabels").Children() {
			if root.Get("apiVersion").Str() == "apps/v1" && hasVersion(label) {
				j.versionInSelector(o, label)
			}
		}
	}
}

func (j *judge) versionInSelector(o *object, label *syntax.Node) {
	isVersion := func(p helm.Print) bool {
		fromChart := p.Value != nil && p.Value.Doc != nil && filepath.Base(p.Value.Doc.File.Path) == helm.ChartFile
		return fromChart && namesVersion(p.Value.Name()) && p.Offset < int(label.End) && p.Offset+len(p.Text) > int(label.Start)
	}
	if !slices.ContainsFunc(o.actions(), isVersion) {
		return
	}
	origin := j.Trace(render.Fault{Index: o.index, Document: o.document(), Node: label.Key, Start: int(label.Key.Start), End: int(label.Key.End)})
	// A helper for all labels is right to have the version. It is wrong to include that one here.
	if len(origin.Related) > 0 && !strings.Contains(strings.ToLower(origin.Related[0].Text()), "selector") {
		origin.At, origin.Related[0] = origin.Related[0].Spot, render.Related{Spot: origin.At, Message: "the label"}
	}
	remark := j.warn(versionInSelector, origin.At, "the selector has a version in %s, so the server refuses every upgrade to another", rule.Label(label))
	remark.Related = origin.Related
	o.about(remark, label)
}
