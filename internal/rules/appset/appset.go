// Package appset finds what only the expansion of an ApplicationSet shows.
package appset

import (
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/appset"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
)

var unfilled = &rule.Rule{
	Name:    "appset-unfilled",
	Summary: "An ApplicationSet has no parameter for the project, the destination or the source of an Application",
	Problem: "Without `goTemplate` the `{{name}}` stays as text, and with it Go prints `<no value>`. " +
		"Text that may be meant for Helm or a notification is no fault. Such an Application is not followed.",
	Server: "Stores the Application, which Argo CD then cannot sync.",
	Example: rule.Example{
		File: "apps/web.yaml", Before: example("{{tema}}"), After: example("{{team}}"),
		Beside: []rule.File{{Name: "web/settings.yaml", Text: rule.ConfigMap("mode: fast")}},
	},
}

func example(namespace string) string {
	return rule.Manifest("argoproj.io/v1alpha1", "ApplicationSet",
		"spec:",
		"  generators:",
		"  - list: {elements: [{team: shop}]}",
		"  template:",
		"    metadata: {name: 'web-{{team}}'}",
		"    spec:",
		"      project: default",
		"      source: {repoURL: 'https://example.com/shop.git', path: web}",
		"      destination: {name: in-cluster, namespace: '"+namespace+"'}",
	)
}

// Rules lists those of this package.
func Rules() []*rule.Rule { return []*rule.Rule{unfilled} }

// Judge warns of each field that lacks its value, and of each value that loses its spelling.
func Judge(e *appset.Expansion) (remarks []render.Remark) {
	for _, blank := range e.Blanks() {
		remarks = append(remarks, render.Remark{
			Rule: unfilled, Severity: rule.Warning, Message: blank.Why, IsHarmless: true,
			Kind: "Application", Name: blank.Application, Path: blank.Path, Origin: blank.Origin,
		})
	}
	for _, value := range e.Respelled() {
		remark := render.Remark{Rule: decode.YAMLSpelling, Severity: rule.Warning, Origin: render.Origin{At: value.Spot()}}
		remark.Message = rule.Label(value.Node) + " " + value.Text + " is printed as " + helm.Printed(value.Node) + "; quotes would keep it as it is"
		remarks = append(remarks, remark)
	}
	return remarks
}
