package chart

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var unknownHook = &rule.Rule{
	Name:    "helm-hook",
	Summary: "An object names a hook that Helm does not know",
	Problem: "Helm then leaves the whole object out of the release, so a misspelt migration never runs.",
	Server:  "Never sees the object.",
	Example: templateExample(withHook("pre-instal"), withHook("pre-install"), "{}"),
}

func withHook(hook string) string {
	return rule.Manifest("v1", "ConfigMap", "  annotations:", "    helm.sh/hook: "+hook)
}

func (j *judge) unknownHooks() {
	for _, o := range j.objectsWith("helm.sh/hook") {
		if n := o.document().Root.At("metadata", "annotations", "helm.sh/hook"); n.Type() == syntax.String {
			j.unknownHook(o, n)
		}
	}
}

func (j *judge) unknownHook(o *object, n *syntax.Node) {
	for name := range strings.SplitSeq(n.Text, ",") {
		name = strings.TrimSpace(name)
		// A chart that serves Helm 2 as well has its crd-install hooks dropped on purpose.
		if slices.Contains(helm.Hooks, strings.ToLower(name)) || name == "crd-install" {
			continue
		}
		hint := ""
		if meant := schema.Nearest(name, slices.Clone(helm.Hooks)); meant != "" {
			hint = "; did you mean " + meant + "?"
		}
		remark := j.Warn(unknownHook, render.Spot{}, "Helm knows no hook %q, and leaves the object out%s", rule.Shorten(name), hint)
		remark.Origin = j.Trace(render.ClueAt(o.index, o.document(), n))
		o.about(remark, n)
		return
	}
}
