package project

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	sets "github.com/kubetrue/kubetrue/internal/render/appset/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	states "github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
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
			sets.JobName:    sandbox.NewJob(sets.Run),
			states.JobName:  sandbox.NewJob(states.Run),
		})
	}
}

func (r *round) renderTargets() error {
	r.selectTargets()
	return r.targets.Render(r.count("target", len(r.targets.Selected)))
}

func (r *round) explores(chartFile string) bool {
	if r.Explore != nil {
		return *r.Explore
	}
	return r.inventory.Settings.At(chartFile).File.Explore
}

func (r *round) selectTargets() {
	r.targets = &deployed.Job{
		Plan: r.plan, Selected: r.plan.Select(r.inventory.Named), Inventory: r.inventory, Outputs: r.plan.Outputs,
		History: r.history, Live: r.history.Live(), Bounds: &inventory.Bounds{Inventory: r.inventory},
		Fix: r.Mode != Check, Unsafe: r.Unsafe, ListFixed: r.ListFixed, ListEdits: r.ListEdits,
	}
	switch {
	case r.Editor != nil:
		r.targets.Outputs = &render.Outputs{Means: r.means, Files: render.NewFiles(r.inventory.Snapshot)}
		r.targets.Bounds.Reach, r.targets.ListSecretEdits = inventory.Anywhere, true
		r.targets.SkipsContests = true
	case r.Filters():
		r.targets.Bounds.Reach = inventory.StreamsOnly
	}
}

// judgeTargets also delivers their repairs.
func (r *round) judgeTargets() (err error) {
	r.addObstacles()
	if r.ofTargets, err = r.targets.Finish(); err != nil {
		return err
	}
	unwritten := map[string]bool{}
	for _, change := range r.ofTargets.Changes {
		if err := r.deliver(change, unwritten); err != nil {
			unwritten[change.Before.Path] = true
			r.result.Failures = append(r.result.Failures, err)
		}
	}
	if len(unwritten) > 0 {
		r.ofTargets, err = r.targets.Revert(unwritten)
	}
	r.result.Notes = append(r.result.Notes, r.targets.Bounds.Notes()...)
	return err
}

// addObstacles makes an input of each file that stops a build, as it is at the root, since its repair may uncover faults in the named ones.
func (r *round) addObstacles() {
	for _, path := range r.targets.Obstacles() {
		listed := r.plan.Inventory.File(path)
		if listed == nil || listed.IsNamed || listed.IsStream || inventory.IsTargetFile(path) || r.Filters() {
			continue
		}
		file := *listed
		file.About.Name = r.inventory.Name(path)
		file.Path = filepath.FromSlash(file.About.Name)
		r.inputs = append(r.inputs, newInput(&file))
	}
}

func (r *round) deliver(change deployed.Change, unwritten map[string]bool) error {
	before, after := change.Before, change.After
	name := r.inventory.Name(before.Path)
	if r.Mode == Preview {
		// The masks need the renderer, which does not outlive the run.
		masked := change.Masked()
		mask := lookUp(map[string]string{before.Text: masked.Before, after.Text: masked.After})
		r.result.Previews = append(r.result.Previews, Change{File: name, Before: before.Text, After: after.Text, Mask: mask, IsBare: masked.IsBare})
	}
	if r.Mode == Preview || r.inventory.Snapshot.IsUnsaved(before.Path) {
		if in := r.inputAt(after.Path); in != nil {
			in.repaired = disk.InMemory([]byte(after.Raw))
		}
		return nil
	}

	for _, path := range change.Needs {
		if unwritten[path] {
			return fmt.Errorf("%s is left as it was: its repair needs that of %s", filepath.FromSlash(name), r.inventory.Name(path))
		}
	}
	err := r.inventory.Snapshot.Replace(filepath.FromSlash(name), strings.NewReader(after.Raw), disk.Holds([]byte(before.Raw), []byte(after.Raw)))
	if err == nil {
		r.result.Changed[name] = change.Fixed
	}
	return err
}

// inputAt gives nil for a file that is not named.
func (r *round) inputAt(abs string) *input {
	r.index.Do(func() {
		r.byPath = make(map[string]*input, len(r.inputs))
		for _, in := range r.inputs {
			r.byPath[in.Abs] = in
		}
	})
	return r.byPath[abs]
}

// Plan only plans, for an Editor.
func (p *Project) Plan() (*plan.Plan, error) {
	r := p.newRound(p.Inventory, p.Pool)
	err := r.makePlan()
	return r.plan, err
}

// Feeds lists the fields that an entry of a values file goes into, for an Editor.
func (p *Project) Feeds(entry helm.Entry) ([]helm.Feed, error) {
	r := p.newRound(p.Inventory, p.Pool)
	if err := r.makePlan(); err != nil {
		return nil, err
	}
	if err := r.renderTargets(); err != nil {
		return nil, err
	}
	return r.targets.Feeds(entry), nil
}
