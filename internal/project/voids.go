package project

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
)

// findVoids keeps a run that has checked nothing from passing.
func (p *Project) findVoids() {
	for i := range p.inputs {
		if in := &p.inputs[i]; in.isStream && p.visit == nil {
			p.noteSilentPipe(in)
		}
	}
	for _, dir := range p.arguments {
		if p.ofTargets.Excused != nil && p.isVoid(dir) {
			why := "nothing in " + p.Name(dir) + " was checked, since none of its targets could be rendered; --verbose says why"
			p.result.Voids = append(p.result.Voids, why)
		}
	}
}

func (p *Project) noteSilentPipe(in *input) {
	r := &in.result
	if r.Documents > 0 || len(r.Findings) > 0 || in.isCovered || in.isExcluded || in.err != nil {
		return
	}
	const rest = ", so nothing was checked; did the command before the pipe fail?"
	name := in.Path
	if in.Path == Stdin {
		name = "stdin"
	}
	switch isEmpty := r.Skipped == 0; {
	case isEmpty && p.Mode == Check:
		p.result.Voids = append(p.result.Voids, name+" is empty"+rest)
	case in.Path != Stdin:
	case isEmpty:
		p.result.Notes = append(p.result.Notes, "stdin is empty"+rest)
	case in.about.Template != "":
		p.result.Notes = append(p.result.Notes, "stdin is a template"+rest)
	default:
		p.result.Notes = append(p.result.Notes, "stdin holds no Kubernetes object"+rest)
	}
}

// isVoid reports whether a folder has targets, none of which has rendered, and no object that was checked alone.
func (p *Project) isVoid(dir string) bool {
	var files []string
	for i := range p.inputs {
		in := &p.inputs[i]
		if in.Abs == dir || disk.IsBelow(dir, in.Abs) && in.result.Documents > 0 {
			return false
		}
		if disk.IsBelow(dir, in.Abs) {
			files = append(files, in.Abs)
		}
	}
	readsAny := func(t render.Target) bool { return slices.ContainsFunc(files, t.MayRead) }
	return slices.ContainsFunc(p.ofTargets.Excused, readsAny) && !slices.ContainsFunc(p.ofTargets.Rendered, readsAny)
}
