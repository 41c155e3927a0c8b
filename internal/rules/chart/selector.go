package chart

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var versionInSelector = &rule.Rule{
	Name:    "helm-version-selector",
	Summary: "A workload's selector has the version of the chart or of the application",
	Problem: "A selector cannot change. The first install works, and the upgrade to any other version fails.",
	Server:  "Takes the object, and refuses the upgrade with 422, `field is immutable`.",
	Example: templateExample(withLabel("chart: web-{{ .Chart.Version }}"), withLabel("app: web"), "{}"),
}

func withLabel(label string) string {
	return rule.Manifest("apps/v1", "Deployment", "spec:", "  selector:", "    matchLabels:", "      "+label,
		"  template:", "    metadata:", "      labels:", "        "+label, "    spec:", "      containers: [{name: web, image: nginx}]")
}

func (j *judge) versionsInSelectors() {
	var versions []string
	for _, scope := range j.Scopes() {
		metadata := scope.Metadata()
		asLabel := strings.ReplaceAll(metadata.Get("version").Str(), "+", "_")
		versions = append(versions, asLabel, metadata.Get("appVersion").Str())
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
		fromChart := isWritten(p.Value) && filepath.Base(p.Value.Doc.File.Path) == helm.ChartFile
		isInLabel := p.Offset < int(label.End) && p.Offset+len(p.Text) > int(label.Start)
		return fromChart && isInLabel && namesVersion(p.Value.Name())
	}
	if !slices.ContainsFunc(o.actions(), isVersion) {
		return
	}
	origin := j.Trace(render.Clue{Index: o.index, Document: o.document(), Node: label.Key, Start: int(label.Key.Start), End: int(label.Key.End)})
	// A helper for all labels is right to have the version. It is wrong to include that one here.
	if len(origin.Related) > 0 && !strings.Contains(strings.ToLower(origin.Related[0].Text()), "selector") {
		origin.At, origin.Related[0] = origin.Related[0].Spot, render.Related{Spot: origin.At, Message: "the label"}
	}
	remark := j.Warn(versionInSelector, origin.At, "the selector has a version in %s, so the server refuses every upgrade to another", rule.Label(label))
	remark.Related = origin.Related
	o.about(remark, label)
}
