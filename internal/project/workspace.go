package project

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/kubetrue/kubetrue/internal/assist"
	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// Workspace runs one small project after another for an editor, and keeps what is dear to make again.
// It writes no file, and is safe for concurrent use.
type Workspace struct {
	options Options
	// roots are the folders whose CRDs count.
	roots  []string
	pool   *sandbox.Pool
	memory atomic.Pointer[memory]
}

// Texts has what an editor holds, by absolute path.
type Texts map[string]string

// NewWorkspace starts no process yet.
func NewWorkspace(options Options, roots []string) *Workspace {
	options.ListEdits = true
	return &Workspace{options: options, roots: roots, pool: sandbox.NewPool()}
}

// Close ends the processes that render. No call may be under way.
func (w *Workspace) Close() { w.pool.Close() }

// Forget says that files have changed.
func (w *Workspace) Forget() { w.memory.Store(nil) }

// open starts a project with a file, and with some more inputs after it.
func (w *Workspace) open(ctx context.Context, mode Mode, texts Texts, paths ...string) (*Project, error) {
	fs := new(disk.FS)
	for path, text := range texts {
		fs.Lay(path, disk.InMemory([]byte(text)))
	}
	v := &visit{context: ctx, memory: w.remembered(), fs: fs, roots: append(slices.Clip(w.roots), filepath.Dir(paths[0]))}
	v.situation = situationOf(texts, paths[0])
	_, v.isAlone = v.alone.Load(v.situation)
	options := w.options
	options.Mode, options.NoRender = mode, v.isAlone

	p := newProject(fs, options, filepath.Dir(paths[0]))
	if workDir, err := os.Getwd(); err == nil {
		p.workDir = workDir
	}
	p.visit = v
	p.targets.SharedPool, p.targets.ListSecretEdits = w.pool, true
	return p, p.start(paths)
}

// Check gives the findings in a file, and those of the targets that read it. Their files have absolute paths.
func (w *Workspace) Check(ctx context.Context, texts Texts, path string) ([]finding.Finding, error) {
	p, err := w.open(ctx, Check, texts, append([]string{path}, neighboursOf(path)...)...)
	if err != nil {
		return nil, err
	}
	result, err := p.Run()
	if err == nil && p.isPlainAlone() {
		p.visit.alone.Store(p.visit.situation, true)
	}
	isOthers := func(f finding.Finding) bool { return filepath.FromSlash(f.File) != path && f.Targets == nil }
	return slices.DeleteFunc(result.Findings, isOthers), errors.Join(append(result.Failures, err)...)
}

// isPlainAlone reports whether the search for targets and patches has found nothing that has to do with the inputs.
func (p *Project) isPlainAlone() bool {
	isAsked := func(unit deployed.Unit) bool { return !unit.Witness }
	hasRole := func(in input) bool {
		return in.about.Form != rule.Object || in.about.InChart || in.isStray || in.isTerraform()
	}
	return !slices.ContainsFunc(p.targets.Units, isAsked) && !slices.ContainsFunc(p.inputs, hasRole)
}

// neighboursOf gives the plain files that a file's objects are held against. It gives none where there are too many to read at each keystroke.
func neighboursOf(path string) (paths []string) {
	const most = 200
	dir := filepath.Dir(path)
	entries, _ := os.ReadDir(dir) // the file may not be saved yet
	for _, entry := range entries {
		name := entry.Name()
		if len(paths) > most || name == helm.ChartFile || slices.Contains(kustomize.FileNames, name) {
			return nil
		}
		if entry.Type().IsRegular() && disk.IsManifestName(name) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// Fix gives the new text of each file that `kubetrue fix` on one file would change.
func (w *Workspace) Fix(ctx context.Context, texts Texts, path string) (Texts, error) {
	p, err := w.open(ctx, Preview, texts, path)
	if err != nil {
		return nil, err
	}
	result, err := p.Run()
	fixed := Texts{}
	// A file that is both values and an object changes twice, and the later text has both repairs.
	for _, change := range result.Previews {
		fixed[filepath.FromSlash(change.File)] = change.After
	}
	return fixed, err
}

// Feeds lists the fields that an entry of a values file goes into.
func (w *Workspace) Feeds(ctx context.Context, texts Texts, entry helm.Entry) ([]helm.Feed, error) {
	p, err := w.open(ctx, Check, texts, entry.File)
	if err != nil {
		return nil, err
	}
	defer p.online.close()
	p.surveyAll()
	if err := p.renderTargets(); err != nil || p.targets.Units == nil {
		return nil, err
	}
	return p.targets.Feeds(entry), nil
}

// Schemas gives those that hold for a file. It gives nil for one that is excluded.
func (w *Workspace) Schemas(ctx context.Context, texts Texts, path string) (*assist.Schemas, error) {
	p, err := w.open(ctx, Check, texts, path)
	if err != nil || len(p.inputs) == 0 || p.inputs[0].isExcluded {
		return nil, err
	}
	in := &p.inputs[0]
	e := in.setup.engine
	e.Catalog.Add(engine.CRDs(texts[path])...)

	find := func(apiVersion, kind string) *schema.Resource {
		if builtin := e.Release.Resource(apiVersion, kind); builtin != nil {
			return builtin
		}
		custom, _ := e.Catalog.Find(e.Release, apiVersion, kind) // the check tells what is wrong with a schema
		if custom.Resource == nil && e.Borrow != nil {
			return e.Borrow(path, apiVersion, kind)
		}
		return custom.Resource
	}
	served := func() []string {
		return slices.Concat(e.Release.APIVersions(), e.Catalog.APIVersions(), p.visit.crds().APIVersions())
	}
	return &assist.Schemas{Find: find, Served: served, APIVersion: in.about.APIVersion, Kind: in.about.Kind}, nil
}
