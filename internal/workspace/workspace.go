// Package workspace runs one small project after another for an editor, and keeps what is dear to make again.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync/atomic"

	"github.com/kubetrue/kubetrue/internal/assist"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// Workspace writes no file of the user's, and is safe for concurrent use.
type Workspace struct {
	options project.Options
	// folders are those that the editor has opened.
	folders []string
	pool    *sandbox.Pool
	memory  atomic.Pointer[memory]
}

// Texts has what an editor holds, by absolute path.
type Texts map[string]string

// New starts no process yet.
func New(options project.Options, folders []string) *Workspace {
	options.ListEdits = true
	if options.Notify == nil {
		options.Notify = func(string) {}
	}
	return &Workspace{options: options, folders: folders, pool: sandbox.NewPool()}
}

// Close ends the processes that render. No call may be under way.
func (w *Workspace) Close() {
	w.pool.Close()
	w.Forget()
}

// Forget says that files have changed.
func (w *Workspace) Forget() { w.memory.Swap(nil).release() }

// visit is one project, with the memory that it adds to.
type visit struct {
	*project.Project
	memory *memory
	texts  Texts
	path   string
}

func (w *Workspace) open(ctx context.Context, mode project.Mode, texts Texts, path string) (v visit, err error) {
	snapshot := disk.WorkingTree()
	for path, text := range texts {
		snapshot.Lay(path, disk.InMemory([]byte(text)))
	}
	v = visit{memory: w.remembered(), texts: texts, path: path}
	options := w.options
	options.Mode, options.Pool, options.Editor = mode, w.pool, &project.Editor{Context: ctx, Projects: w.folders}
	v.memory.recall(options.Editor, texts, path)
	v.Project, err = project.Open(snapshot, options, []string{path})
	return v, err
}

func (v visit) run() (project.Result, error) {
	result, err := v.Run()
	if err == nil {
		v.memory.keep(result.Plan, v.texts, v.path)
	}
	return result, err
}

// Check gives the findings in a file, and those of the targets that read it. Their files have absolute paths.
func (w *Workspace) Check(ctx context.Context, texts Texts, path string) ([]finding.Finding, error) {
	v, err := w.open(ctx, project.Check, texts, path)
	if err != nil {
		return nil, err
	}
	result, err := v.run()
	return result.Findings, errors.Join(append(result.Failures, err)...)
}

// Fix gives the new text of each file that `kubetrue fix` on one file would change.
func (w *Workspace) Fix(ctx context.Context, texts Texts, path string) (Texts, error) {
	v, err := w.open(ctx, project.Preview, texts, path)
	if err != nil {
		return nil, err
	}
	result, err := v.run()
	fixed := Texts{}
	// A file that is both values and an object changes twice, and the later text has both repairs.
	for _, change := range result.Previews {
		fixed[filepath.FromSlash(change.File)] = change.After
	}
	return fixed, err
}

// Feeds lists the fields that an entry of a values file goes into.
func (w *Workspace) Feeds(ctx context.Context, texts Texts, entry helm.Entry) ([]helm.Feed, error) {
	v, err := w.open(ctx, project.Check, texts, entry.File)
	if err != nil {
		return nil, err
	}
	return v.Feeds(entry)
}

// Schemas gives those that hold for a file. It gives nil for one that is excluded.
func (w *Workspace) Schemas(ctx context.Context, texts Texts, path string) (*assist.Schemas, error) {
	v, err := w.open(ctx, project.Check, texts, path)
	if err != nil || len(v.Inventory.Named) == 0 || v.Inventory.Named[0].IsExcluded {
		return nil, err
	}
	plan, err := v.Plan()
	if err != nil {
		return nil, err
	}
	v.memory.keep(plan, texts, path)

	file := v.Inventory.Named[0]
	role := plan.Role(file.Abs)
	e, err := plan.EngineAt(file, cmp.Or(plan.Readers(file.Abs)...))
	schemas := &assist.Schemas{
		Find:   func(apiVersion, kind string) *schema.Resource { return find(e, path, apiVersion, kind) },
		Served: func() []string { return plan.APIVersions(file) },
	}
	if role.Patch != nil {
		schemas.APIVersion, schemas.Kind = role.Patch.APIVersion(e.Release), role.Patch.Kind
	}
	return schemas, err
}

func find(e engine.Engine, path, apiVersion, kind string) *schema.Resource {
	if builtin := e.Release.Resource(apiVersion, kind); builtin != nil {
		return builtin
	}
	custom, _ := e.Catalog.Find(e.Release, apiVersion, kind) // the check tells what is wrong with a schema
	if custom.Resource == nil && e.Borrow != nil {
		return e.Borrow(path, apiVersion, kind)
	}
	return custom.Resource
}
