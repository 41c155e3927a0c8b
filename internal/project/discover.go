package project

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/config"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rules/across"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// input is one file or pipe, and what came of it.
type input struct {
	*disk.File
	setup *setup
	// isStream is set on a pipe or an unsaved text, which cannot be written back.
	isStream bool
	// isExcluded is set on a stream that is only passed through.
	isExcluded bool

	// isClean is set where the survey has found that nothing is left to do.
	isClean bool
	// isCovered is set where it is judged through the targets that read it, and isUnbuilt where those have failed.
	isCovered, isUnbuilt bool
	// mayPoint is set where it may say what Flux or Argo CD deploys, and isStray where it lies beside a kustomization that does not list it.
	mayPoint, isStray bool
	// mayFeedSecret is set where a diff must not show the lines that do not change.
	mayFeedSecret bool

	about engine.Input
	// piped is the content where that is not the file's, or can be opened only once.
	piped *disk.Content
	crds  []schema.Definition

	// reduced has its objects for the index of its folder, and isRepaired says that those are as after the repairs.
	reduced    across.Source
	isRepaired bool
	// neighbours is that index, if it has a complaint.
	neighbours *across.Index

	result  finding.Result
	change  *Change
	objects []objectFile
	notes   []string
	err     error
}

func (p *Project) discover(paths []string) error {
	p.finder = disk.Finder{FS: p.fs, Skips: p.skips}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if p.Mode == Split && path != Stdin && disk.Contains(p.absolute(p.OutDir), p.absolute(path)) {
			return errors.New("--out must be a folder apart from the inputs, and " + path + " is in it")
		}
		if strings.HasPrefix(path, "oci://") {
			p.remoteCharts = append(p.remoteCharts, path)
			continue
		}
		p.fs.AdmitNamed(p.absolute(path))
		p.finder.Add(path)
		p.arguments = append(p.arguments, p.absolute(path))
		p.showsAbsolute = p.showsAbsolute || filepath.IsAbs(path)
	}
	if p.remoteCharts != nil && (!p.Online || !p.renders()) {
		return errors.New("a chart in a registry needs --online, and rendering")
	}
	if err := p.addValues(); err != nil {
		return err
	}
	// A mistake in a settings file stops a run before it changes anything.
	for _, path := range slices.Sorted(maps.Keys(p.setups)) {
		if err := p.setups[path].err; err != nil {
			return err
		}
		for _, entry := range p.setups[path].beyond {
			why := "an entry of charts for " + p.Name(entry.Path) + " leads out of the repository; name the settings with --config to allow that"
			p.result.Notes = append(p.result.Notes, why)
			p.leave(p.Name(p.absolute(path)), finding.NotRendered, why)
		}
	}
	p.result.Notes = append(p.result.Notes, p.finder.Notes...)
	p.result.Failures = p.finder.Errors
	for _, passed := range p.finder.Passed {
		p.leave(passed.Path, finding.Ignored, passed.Why)
	}
	return p.makeInputs()
}

func (p *Project) makeInputs() error {
	files := p.finder.Files
	slices.SortFunc(files, func(a, b disk.File) int { return strings.Compare(a.Path, b.Path) })
	p.inputs = make([]input, len(files))
	p.around = newSurroundings(p.fs, &p.finder, p.visit.readDir)
	for i, file := range files {
		in := &p.inputs[i]
		*in = input{File: &files[i], setup: p.setupOf(file), isStream: file.Pipe || p.fs.IsUnsaved(file.Abs)}
		if err := p.prepare(in.setup); err != nil {
			return err
		}
		in.isExcluded = in.isStream && p.isExcluded(file)
		in.about = engine.Input{Name: filepath.ToSlash(file.Path), Rendered: p.Rendered}
		if !file.Pipe && file.Path != Stdin {
			p.around.describe(&in.about, file, in.setup.engine.Release)
		}
	}
	if len(files) == 0 {
		// A wrong --crds is an error even where there is nothing to check.
		return p.prepare(p.setupOf(disk.File{}))
	}
	return nil
}

func (p *Project) skips(file disk.File) (bool, error) {
	if err := p.setupOf(file).err; err != nil {
		return true, err
	}
	isOutput := slices.ContainsFunc(p.Outputs, func(path string) bool { return file.Abs == p.absolute(path) })
	if isOutput || !p.isExcluded(file) {
		return isOutput, nil
	}
	if disk.MayHoldManifests(file.Path) || p.fs.IsUnsaved(file.Abs) {
		p.leave(file.Path, finding.Ignored, "it is excluded")
	}
	return !p.fs.IsUnsaved(file.Abs), nil
}

func (p *Project) isExcluded(file disk.File) bool {
	if file.Path == Stdin {
		return false
	}
	return p.setupOf(file).Excludes(file.Abs) || config.Matches(p.Excluded, p.workDir, file.Abs)
}

func (p *Project) leave(path string, reason finding.Reason, why string) {
	p.result.Unchecked = append(p.result.Unchecked, finding.Unchecked{File: filepath.ToSlash(path), Reason: reason, Message: why})
}

// hasNoFile is true of a pipe, and of stdin unless the user has said which file that stands for.
func (in *input) hasNoFile() bool { return in.Pipe || in.Path == Stdin }
