package project

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/config"
	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/interrupt"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	builds "github.com/kubetrue/kubetrue/internal/render/kustomize/execute"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
)

// ServeRenders does not return in a process that a project has started for its renders.
// A program that runs projects must call it first.
func ServeRenders() {
	if sandbox.IsWorker() {
		sandbox.Serve(map[string]sandbox.Job{
			execute.JobName: sandbox.NewJob(new(execute.Renderer).Render),
			builds.JobName:  sandbox.NewJob(builds.Build),
		})
	}
}

func (p *Project) renders() bool { return !p.NoRender && !p.Rendered && p.Mode != Split }

// addValues adds the values files to the inputs, so that they may be repaired. A pipe is kept as text.
func (p *Project) addValues() error {
	if !p.renders() && (p.Values != nil || p.Set != nil) {
		return errors.New("--values and --set are for rendering, which --no-render and --out switch off")
	}
	named := p.Values
	p.Values = nil
	for _, path := range named {
		abs := p.absolute(path)
		p.Values = append(p.Values, abs)
		p.fs.AdmitNamed(abs)
		info, err := os.Stat(path)
		switch {
		case p.fs.IsUnsaved(abs):
		case err != nil:
			return err
		case info.Mode().IsRegular():
			p.finder.Add(path)
		default:
			text, err := disk.ReadNamed(path, disk.MaxSchemas)
			if err != nil {
				return err
			}
			p.fs.Lay(abs, disk.InMemory(text))
		}
	}
	return nil
}

// planTargets finds all that is deployed.
func (p *Project) planTargets() error {
	p.byPath = make(map[string]*input, len(p.inputs))
	for i := range p.inputs {
		p.byPath[p.inputs[i].Abs] = &p.inputs[i]
	}
	ctx := interrupt.Context()
	if p.visit != nil {
		ctx = p.visit.context
	}
	p.targets.Start(ctx)
	overlays, err := p.planOverlays()
	if err != nil {
		return err
	}
	overlays = append(overlays, p.planModules()...)
	charts, err := p.planCharts(overlays)
	p.targets.Units = append(charts, overlays...)
	return err
}

// renderTargets marks the inputs that are judged through a target.
func (p *Project) renderTargets() error {
	if !p.renders() {
		return nil
	}
	if err := p.planTargets(); err != nil || p.targets.Units == nil {
		return err
	}
	covered, err := p.targets.Render()
	p.cover(covered)
	return err
}

func (p *Project) cover(covered map[string]bool) {
	for i := range p.inputs {
		if in := &p.inputs[i]; covered[in.Abs] {
			in.isCovered, in.result = true, finding.Result{}
		}
	}
}

// judgeTargets also delivers their repairs.
func (p *Project) judgeTargets() error {
	if p.targets.Units == nil {
		return nil
	}
	result, err := p.targets.Finish()
	if err != nil {
		return err
	}
	for _, change := range result.Changes {
		p.deliver(change)
	}
	if len(p.unwritten) > 0 {
		result, err = p.targets.Revert(p.unwritten)
	}
	if err != nil {
		return err
	}
	p.ofTargets, p.result.Renders = result, p.targets.Renders()
	p.result.Failures = append(p.result.Failures, result.Failures...)
	for _, target := range result.Rendered {
		p.result.Targets = append(p.result.Targets, target.Name())
	}
	for _, release := range result.Releases {
		p.result.Versions = append(p.result.Versions, Version{release, "the newest that a chart allows"})
	}
	p.cover(result.Covered)
	p.markUnbuilt()
	for _, path := range slices.Sorted(maps.Keys(p.spared)) {
		p.result.Notes = append(p.result.Notes, p.Name(path)+" is left as it was: it lies outside what was named; name it too")
	}
	return nil
}

func (p *Project) deliver(change deployed.Change) {
	before, after := change.Before, change.After
	name := p.Name(before.Path)
	switch {
	case p.Mode == Preview:
		// The masks need the renderer, which does not outlive the run.
		masked := change.Masked()
		texts := map[string]string{before.Text: masked.Before, after.Text: masked.After}
		mask := func(text string) string { return texts[text] }
		p.result.Previews = append(p.result.Previews, Change{File: name, Before: before.Text, After: after.Text, Mask: mask, IsBare: masked.IsBare})
		p.goOnFrom(after)
	case p.fs.IsUnsaved(before.Path):
		p.goOnFrom(after)
	default:
		if err := p.write(change); err != nil {
			p.unwritten[before.Path] = true
			p.result.Failures = append(p.result.Failures, err)
			return
		}
		p.result.Changed[name] = change.Fixed
	}
}

func (p *Project) write(change deployed.Change) error {
	before, after := change.Before.Raw, change.After.Raw
	name := filepath.FromSlash(p.Name(change.Before.Path))
	for _, path := range change.Needs {
		if p.unwritten[path] {
			return fmt.Errorf("%s is left as it was: its repair needs that of %s", name, p.Name(path))
		}
	}
	return disk.Replace(name, strings.NewReader(after), disk.Holds([]byte(before), []byte(after)))
}

// goOnFrom lets an input's own check start from a repair that is not on the disk. A HelmRelease is both values and an object.
func (p *Project) goOnFrom(repaired *render.File) {
	if in := p.byPath[repaired.Path]; in != nil {
		in.piped = new(disk.InMemory([]byte(repaired.Raw)).Content())
	}
}

// Name gives a file as a user would write it.
func (p *Project) Name(abs string) string {
	if p.rename != nil {
		return p.rename(abs)
	}
	if in := p.byPath[abs]; in != nil {
		return in.about.Name
	}
	if p.showsAbsolute || !filepath.IsAbs(abs) {
		return filepath.ToSlash(abs)
	}
	return filepath.ToSlash(p.relative(abs))
}

// EngineAt gives the engine for the targets whose home a file is.
func (p *Project) EngineAt(abs string) (*engine.Engine, error) {
	s := p.setupAt(abs)
	p.lookups.Lock()
	defer p.lookups.Unlock()
	if err := p.prepare(s); err != nil {
		return nil, err
	}
	return s.forTargets(), nil
}

// Excludes reports whether the settings or the options leave a file out. What was downloaded has no absolute path.
func (p *Project) Excludes(abs string) bool {
	return filepath.IsAbs(abs) && (p.setupAt(abs).Excludes(abs) || config.Matches(p.Excluded, p.workDir, abs))
}

// Ignores reports whether they switch a finding off.
func (p *Project) Ignores(abs, kind, path, rule string) bool {
	return slices.Contains(p.Disabled, rule) || filepath.IsAbs(abs) && p.setupAt(abs).Ignores(abs, kind, path, rule)
}

// MayWrite keeps a repair within the job: a filter writes only to stdout, and no run writes outside what was named.
func (p *Project) MayWrite(abs string) bool {
	if p.visit != nil {
		return true // the editor decides
	}
	if p.fs.IsUnsaved(abs) {
		return p.byPath[abs] != nil
	}
	if p.Filters() {
		return false
	}
	if p.finder.LeadsOut(disk.File{Path: abs}) {
		p.spared[abs] = true
	}
	return !p.spared[abs]
}
