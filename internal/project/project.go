// Package project is one run over some paths: it has the repository planned, judges what the paths select,
// and delivers what comes of that. Every surface that reads files is a thin layer on it.
package project

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/helmflag"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/across"
	"github.com/kubetrue/kubetrue/internal/rules/admission"
	"github.com/kubetrue/kubetrue/internal/rules/cel"
	"github.com/kubetrue/kubetrue/internal/rules/patch"
	"github.com/kubetrue/kubetrue/internal/rules/terraform"
	"github.com/kubetrue/kubetrue/internal/rules/update"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/settings"
)

// Mode is what becomes of the repairs.
type Mode uint8

const (
	// Check makes none.
	Check Mode = iota
	// Write rewrites the files. Pipes and unsaved text go to Options.Stdout.
	Write
	// Preview puts them into Result.Previews.
	Preview
	// Split leaves the files alone, and writes each object to a file in Options.OutDir.
	Split
)

// Options are what the user asks for.
type Options struct {
	settings.Options
	Mode   Mode
	Unsafe bool
	// ListFixed and ListEdits are as in engine.Engine.
	ListFixed, ListEdits bool
	// Rendered says that the inputs came out of templates, and so are none.
	Rendered bool
	// IsFromHook is as in inventory.Request.
	IsFromHook bool

	// NoRender judges files alone. Values has paths, and Set is in Helm's order.
	NoRender bool
	Values   []string
	Set      []helmflag.Assignment
	// Explore, if set, wins over the settings.
	Explore *bool
	// Sources has checkouts of other repositories.
	Sources []render.Source
	// Since names the commit that the objects are updates of, unless the Cluster has them.
	Since string
	// Terraform may be nil.
	Terraform *terraform.Target

	OutDir string
	// Outputs are paths that the caller writes, and that are no inputs.
	Outputs []string
	Stdout  io.Writer
	// Pool, if set, has processes for rendering that outlast the run.
	Pool *sandbox.Pool
	// Editor is set where the run is one of many, for unsaved text.
	Editor *Editor
}

// Editor is what such runs share.
type Editor struct {
	Context context.Context //nolint:containedctx // it is that of one run
	// Projects is as in inventory.Request.
	Projects []string
	// Earlier is a plan of the same settings and the same files on the disk, or nil. IsCurrent is set where the unsaved text has not outdated it.
	Earlier   *plan.Plan
	IsCurrent bool
}

// Stdin is the path of an input that has no file. Its text has to be laid over the snapshot.
const Stdin = inventory.Stdin

// Project is the inputs of one run.
type Project struct {
	Options
	Inventory *inventory.Inventory
	// remoteCharts has the OCI addresses that were named.
	remoteCharts []string
	// progress is that of the round at work.
	progress atomic.Pointer[progress]
}

// Result is what came of a run.
type Result struct {
	Report
	// Plan is that of the repository. It is nil where the report comes from the cache.
	Plan *plan.Plan
	// Renders counts those for tracing and for proofs too, but none that the cache has spared.
	Renders int
	// Changed counts the repairs in each file that was rewritten.
	Changed  map[string]int
	Previews []Change
	// Failures tell of what could not be done.
	Failures []error
}

// Report is as much of a result as a check has.
type Report struct {
	finding.Result
	// Files has the inputs, and Targets those that were rendered.
	Files, Targets []string
	// Versions are those that were checked against.
	Versions []schema.Version
	// Notes tell of what a user would not expect.
	Notes []string
	// Voids tell of each path that was named, and of which nothing was checked though something should have been.
	Voids []string
	// UnusedIgnores are sorted by file and line.
	UnusedIgnores []finding.UnusedIgnore
}

// Passes lists every pass in the order in which they run. The target may be nil.
func Passes(target *terraform.Target) []rule.Pass {
	return engine.Passes(update.Pass(), cel.NewPass(), admission.Pass(), target.Pass())
}

// Rules lists every rule.
func Rules() []*rule.Rule {
	rules := engine.Rules(Passes(nil))
	return slices.Concat(rules, across.Rules(), deployed.Rules(), []*rule.Rule{patch.Type})
}

// RuleNames lists the name of every rule.
func RuleNames() (names []string) {
	for _, r := range Rules() {
		names = append(names, r.Name)
	}
	return names
}

// Open finds the inputs at some paths, and reads their settings. It changes nothing.
func Open(snapshot *disk.Snapshot, options Options, paths []string) (*Project, error) {
	p := &Project{Options: options}
	if p.mayRepeat() {
		snapshot.Record()
	}
	s, err := p.settingsOf(snapshot)
	if err != nil {
		return nil, err
	}
	request := inventory.Request{Outputs: p.Outputs, Projects: []string{s.WorkDir}, IsFromHook: p.IsFromHook}
	if p.Editor != nil {
		request.Projects = p.Editor.Projects
	}
	for _, path := range paths {
		switch {
		case strings.HasPrefix(path, "oci://"):
			p.remoteCharts = append(p.remoteCharts, path)
		case p.Mode == Split && path != Stdin && disk.Contains(s.Absolute(p.OutDir), s.Absolute(path)):
			return nil, errors.New("--out must be a folder apart from the inputs, and " + path + " is in it")
		default:
			request.Paths = append(request.Paths, path)
		}
	}
	if p.remoteCharts != nil && (!p.Online || !p.renders()) {
		return nil, errors.New("a chart in a registry needs --online, and rendering")
	}
	if request.Values, err = p.openValues(snapshot, s); err != nil {
		return nil, err
	}
	if p.Inventory, err = inventory.Take(snapshot, s, request); err != nil {
		return nil, err
	}
	return p, p.readSchemas()
}

func (p *Project) settingsOf(snapshot *disk.Snapshot) (*settings.Settings, error) {
	if p.Editor != nil && p.Editor.Earlier != nil {
		return p.Editor.Earlier.Inventory.Settings, nil
	}
	return settings.New(snapshot, p.Options.Options, Passes(nil), RuleNames())
}

func (p *Project) renders() bool { return !p.NoRender && !p.Rendered && p.Mode != Split }

// openValues makes the paths of the values absolute, and gives those that are files, and so may be repaired. A pipe is kept as text.
func (p *Project) openValues(snapshot *disk.Snapshot, s *settings.Settings) (files []string, err error) {
	if !p.renders() && (p.Values != nil || p.Set != nil) {
		return nil, errors.New("--values and --set are for rendering, which --no-render and --out switch off")
	}
	p.Values = slices.Clone(p.Values)
	for i, path := range p.Values {
		abs := s.Absolute(path)
		snapshot.AdmitNamed(abs)
		p.Values[i] = abs
		info, err := os.Stat(path)
		switch {
		case snapshot.IsUnsaved(abs):
		case err != nil:
			return nil, err
		case info.Mode().IsRegular():
			p.Values[i], files = snapshot.Canonical(abs), append(files, path)
		default:
			text, err := snapshot.ReadNamed(path, disk.MaxSchemas)
			if err != nil {
				return nil, err
			}
			snapshot.Lay(abs, disk.InMemory(text))
		}
	}
	return files, nil
}

// readSchemas stops a run with a wrong --crds before it starts, even where there is nothing to check.
func (p *Project) readSchemas() (err error) {
	if len(p.Inventory.Named) == 0 {
		_, err = p.Inventory.Settings.Of("").Engine()
	}
	for _, file := range p.Inventory.Named {
		if _, err := file.Setup.Engine(); err != nil {
			return err
		}
	}
	return err
}

// Reads reports whether a file is among the inputs, or gives them settings or CRDs.
func (p *Project) Reads(file os.FileInfo) bool {
	isFile := func(path string) bool {
		info, _ := os.Stat(path) // nothing is the same as a file that is gone
		return os.SameFile(info, file)
	}
	return slices.ContainsFunc(p.Inventory.Settings.Supporting.Members(), isFile) ||
		slices.ContainsFunc(p.Inventory.Named, func(f *inventory.File) bool { return isFile(f.Path) })
}

// Filters reports whether repaired text goes to Options.Stdout.
func (p *Project) Filters() bool {
	return p.Mode == Write && slices.ContainsFunc(p.Inventory.Named, func(f *inventory.File) bool { return f.IsStream })
}

// progress counts the things of one kind that are done.
type progress struct {
	noun     string
	total    int
	finished atomic.Int64
}

func (p *Project) count(noun string, total int) *atomic.Int64 {
	stage := &progress{noun: noun, total: total}
	p.progress.Store(stage)
	return &stage.finished
}

// Progress counts the targets while those are at work, and then the inputs. It may be called during Run.
func (p *Project) Progress() (finished, total int, noun string) {
	stage := cmp.Or(p.progress.Load(), &progress{noun: "file", total: len(p.Inventory.Named)})
	return int(stage.finished.Load()), stage.total, stage.noun
}
