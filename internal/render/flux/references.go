package flux

import (
	"cmp"
	"slices"

	"github.com/kubetrue/kubetrue/internal/render"
)

// References lists those of a Kustomization or a HelmRelease.
func References(object render.Value) (references []render.Reference) {
	own, spec := render.HeadOf(object.Node), object.Field("spec")
	add := func(kind string, ref render.Value, isDependency bool) {
		to := render.Head{Kind: kind, Namespace: cmp.Or(ref.Get("namespace").Str(), own.Namespace), Name: ref.Get("name").Str()}
		if to.Name != "" && known(to.Namespace+to.Name) != "" && !ref.Get("optional").True() {
			references = append(references, render.Reference{Value: ref.Field("name"), To: to, IsDependency: isDependency})
		}
	}
	for ref := range spec.Field("dependsOn").Items() {
		add(own.Kind, ref, true)
	}
	refs := []render.Value{spec.Field("sourceRef"), spec.Field("chartRef"), spec.Field("chart", "spec", "sourceRef")}
	refs = slices.AppendSeq(refs, spec.Field("valuesFrom").Items())
	for _, ref := range slices.AppendSeq(refs, spec.Field("postBuild", "substituteFrom").Items()) {
		add(ref.Get("kind").Str(), ref, false)
	}
	return references
}
