package chart

import (
	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var chartVersion = &rule.Rule{
	Name:    "helm-chart-version",
	Summary: "Chart.yaml has no apiVersion",
	Problem: "Helm takes it for a chart of Helm 2's, and `helm lint` refuses it. Write `apiVersion: v2`, or `v1` if the chart has a requirements.yaml.",
	Server:  "Gets the objects, unless a lint stops the release.",
	Example: rule.Example{
		File: helm.ChartFile, Before: "name: web\nversion: 1.0.0\n", After: chartFile,
		Beside: []rule.File{{Name: "templates/web.yaml", Text: rule.ConfigMap("mode: debug")}},
	},
}

func (j *judge) chartVersions() {
	for _, scope := range j.Scopes() {
		if metadata := scope.Metadata(); metadata.Len() > 0 && metadata.FieldInAnyCase("apiVersion").Node == nil {
			at := metadata.Doc.Value(metadata.First).KeyValue().Spot()
			remark := j.Warn(chartVersion, at, "Chart.yaml has no apiVersion, so `helm lint` refuses the chart")
			remark.Lacks, remark.IsHarmless = "apiVersion", true
			version := "v2"
			if scope.Files["requirements.yaml"] != nil {
				version = "v1"
			}
			// Helm 2 cannot read a chart of v2, and a template may print the field.
			edits := metadata.Doc.Edits(edit.InsertFirst(metadata.Node, syntax.Quote(version), "apiVersion"))
			remark.Repairs = []render.Repair{{At: at, Description: "add apiVersion: " + version, Unsafe: true, Edits: edits}}
		}
	}
}
