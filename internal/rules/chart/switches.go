package chart

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var quotedFalse = &rule.Rule{
	Name:    "helm-quoted-false",
	Summary: "A switch is set to the string \"false\", which switches it on",
	Problem: "To `if`, any text is true. There is no fix, since taking the quotes away changes what is deployed.",
	Server:  "Gets what was meant to be left out.",
	Example: example(`enabled: "false"`, "enabled: false", "{{- if .Values.enabled }}\n"+rule.ConfigMap("mode: debug")+"{{- end }}\n"),
}

func isQuotedFalse(n *syntax.Node) bool {
	return n.Kind == syntax.String && strings.EqualFold(n.Text, "false")
}

func (j *judge) quotedSwitches() {
	for root := range j.Sources() {
		if slices.ContainsFunc(slices.Collect(root.All()), isQuotedFalse) {
			j.findQuotedSwitches(j.Values(), nil)
			return
		}
	}
}

func (j *judge) findQuotedSwitches(v *helm.Value, path []string) {
	for _, step := range v.Steps() {
		j.findQuotedSwitches(v.Child(step), append(slices.Clip(path), step))
	}
	if v.Doc == nil || !isQuotedFalse(v.Node) {
		return
	}
	// A chart may want the text, and test only whether there is one.
	own, use := v.Default(), j.usage().find(path)
	if use == nil || !use.tested {
		return
	}
	defaultsToBool := own != nil && own.Kind == syntax.Bool
	if defaultsToBool || !use.whole {
		remark := j.Warn(quotedFalse, v.Spot(), "%s is a string, which the chart takes as true; take the quotes away", strings.Join(path, "."))
		remark.Path = pathOf(v.Value)
	}
}
