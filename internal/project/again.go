package project

import (
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/disk"
)

// mayHaveMendedBuild reports whether a file that was judged alone, for want of a build, has been repaired.
// The build may work now, and have repairs of its own.
func (p *Project) mayHaveMendedBuild() bool {
	isMended := func(in input) bool { return in.isUnbuilt && in.result.Fixed > 0 }
	canRepeat := p.Mode == Preview || p.Mode == Write && !p.Filters()
	return canRepeat && slices.ContainsFunc(p.inputs, isMended)
}

// runAgain starts from the repaired files. It gives the findings that are left then, with the repairs of both runs.
func (p *Project) runAgain(first Result) (Result, error) {
	for _, change := range first.Previews {
		p.fs.Lay(p.absolute(filepath.FromSlash(change.File)), disk.InMemory([]byte(change.After)))
	}
	next := newProject(p.fs, p.Options, p.workDir)
	next.visit = p.visit
	next.targets.SharedPool, next.targets.ListSecretEdits = p.targets.SharedPool, p.targets.ListSecretEdits
	if err := next.start(p.paths); err != nil {
		return first, err
	}
	both, err := next.Run()
	both.Fixed += first.Fixed
	both.Renders += first.Renders
	both.Repairs = append(first.Repairs, both.Repairs...)
	both.Previews = append(first.Previews, both.Previews...)
	for name, count := range first.Changed {
		both.Changed[name] += count
	}
	return both, err
}
