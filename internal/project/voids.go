package project

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
)

// findVoids keeps a run that has checked nothing from passing.
func (r *round) findVoids() {
	for _, in := range r.inputs {
		if in.IsStream && r.Editor == nil {
			r.noteSilentPipe(in)
		}
	}
	for _, dir := range r.inventory.Arguments {
		if r.ofTargets.Excused != nil && r.isVoid(dir) {
			why := "nothing in " + r.inventory.Name(dir) + " was checked, since none of its targets could be rendered; --verbose says why"
			r.result.Voids = append(r.result.Voids, why)
		}
	}
}

func (r *round) noteSilentPipe(in *input) {
	found := &in.result
	if found.Documents > 0 || len(found.Findings) > 0 || in.isCovered || in.IsExcluded || in.err != nil {
		return
	}
	const rest = ", so nothing was checked; did the command before the pipe fail?"
	name := in.Path
	if in.Path == Stdin {
		name = "stdin"
	}
	switch isEmpty := found.Skipped == 0; {
	case isEmpty && r.Mode == Check:
		r.result.Voids = append(r.result.Voids, name+" is empty"+rest)
	case in.Path != Stdin:
	case isEmpty:
		r.result.Notes = append(r.result.Notes, "stdin is empty"+rest)
	case in.about.Template != "":
		r.result.Notes = append(r.result.Notes, "stdin is a template"+rest)
	default:
		r.result.Notes = append(r.result.Notes, "stdin holds no Kubernetes object"+rest)
	}
}

// isVoid reports whether a folder has targets, none of which has rendered, and no object that was checked alone.
func (r *round) isVoid(dir string) bool {
	var files []string
	for _, in := range r.inputs {
		if in.Abs == dir || disk.IsBelow(dir, in.Abs) && in.result.Documents > 0 {
			return false
		}
		if disk.IsBelow(dir, in.Abs) {
			files = append(files, in.Abs)
		}
	}
	readsAny := func(t *render.Target) bool { return slices.ContainsFunc(files, t.MayRead) }
	isExplored := func(starts []plan.Start) bool {
		return readsAny(starts[0].Target) && r.ofTargets.HasExplored(starts[0].Label)
	}
	if slices.ContainsFunc(r.targets.Explorable, isExplored) {
		return false
	}
	// A helmfile has been checked itself, as a HelmRelease has, though none of its charts is here.
	isMissed := func(t *render.Target) bool { return t.Deployer.Tool != deployer.Helmfile && readsAny(t) }
	return slices.ContainsFunc(r.ofTargets.Excused, isMissed) && !slices.ContainsFunc(r.ofTargets.Rendered, readsAny)
}
