// Package deployed judges what targets render, and gives each finding at the line that a person
// would edit. A repair there is kept only if rendering again proves it. It writes no file.
package deployed

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/terraform"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// Unit is a target with its part in a run.
type Unit struct {
	render.Target
	// Witness is set where nobody asked for the target. It is rendered only to prove a repair of a file that it reads.
	Witness bool
	Basis   render.Basis
	// Provider is set on a Terraform file.
	Provider *terraform.Target
}

// Sources is what the project knows of the files, by their absolute paths.
type Sources interface {
	// Name is that in a report.
	Name(path string) string
	// EngineAt gives the one for the targets whose home a file is.
	EngineAt(path string) (*engine.Engine, error)
	Excludes(path string) bool
	Ignores(path, kind, field, rule string) bool
	// MayWrite is asked only about a file that has a repair.
	MayWrite(path string) bool
}

// Job is all the targets of a run. Call Start, Render, Finish and Close, in that order.
type Job struct {
	Units   []Unit
	Files   *render.Files
	Sources Sources
	// Remote is nil unless the user allows downloads.
	Remote render.Remote
	// HistoryOf gives what a target's objects were before, or nil. It may be nil itself.
	HistoryOf func(*Unit) (rule.History, error)
	// These are as in engine.Engine.
	Fix, Unsafe, ListFixed, ListEdits, ListSecretEdits bool
	// SharedPool, if set, renders in the place of a pool of the job's own, and outlives it.
	SharedPool *sandbox.Pool

	context context.Context //nolint:containedctx // it is that of the sessions
	pool    *sandbox.Pool
	// customVersions is what the engines' catalogs had before any target added to them.
	customVersions parallel.Memo[*engine.Engine, []string]
	apiVersions    parallel.Memo[engineAt, []string]
	// engines has one for each unit.
	engines     []engine.Engine
	inspections parallel.Memo[inspected, engine.Inspection]
	directives  parallel.Memo[*render.File, engine.Directives]
	readers     parallel.Memo[string, []int]

	// first is the state before the repairs, and last that after them.
	first, last *state
	changed     changes
	// aborted has the first error of a render that nobody could hand one.
	aborted atomic.Pointer[error]
	// leftAlone has an error for each file that is left as it was, since a reader goes past a limit.
	leftAlone sync.Map

	finished, total atomic.Int64
}

// Result is what came of the targets.
type Result struct {
	finding.Result
	// Rendered has the targets that gave an output, and Excused those that gave neither that nor an error.
	Rendered, Excused []render.Target
	// Releases has those that a chart has chosen in the place of our guess.
	Releases []schema.Release
	Changes  []Change
	Failures []error
	// Covered is as Render gives it, after the repairs.
	Covered map[string]bool
}

// Start makes Output work, for those who need it to find the Units.
func (j *Job) Start(ctx context.Context) {
	j.context, j.pool = ctx, cmp.Or(j.SharedPool, sandbox.NewPool())
	j.first = &state{Job: j, files: j.Files}
}

// Output renders a target once, however often it is asked for.
func (j *Job) Output(target render.Target) (*render.Output, error) { return j.first.outputOf(target) }

// Render renders the targets, and adds their CRDs to the engines' catalogs.
// It gives the absolute paths of the files that are judged through them, and not alone.
func (j *Job) Render() (covered map[string]bool, err error) {
	for number := range j.Units {
		j.first.verdicts = append(j.first.verdicts, j.first.newVerdict(number))
	}
	j.total.Store(int64(len(j.first.asked())))
	err = parallel.Try(j.first.asked(), func(v *verdict) error {
		defer j.finished.Add(1)
		return v.render()
	})
	if err != nil {
		return nil, err
	}
	return j.first.covered(), j.learnCRDs()
}

// Progress counts the targets that are rendered. It may be called at any time.
func (j *Job) Progress() (finished, total int) { return int(j.finished.Load()), int(j.total.Load()) }

// maxRounds is above the longest chain in which one repair uncovers the next.
const maxRounds = 8

// Finish judges the outputs and, if that was asked for, repairs until nothing more can be done.
func (j *Job) Finish() (Result, error) {
	var repairs []finding.Finding
	j.last = j.first
	for round := 0; ; round++ {
		issues, err := j.last.issues()
		var next *state
		var made []*issue
		if err == nil && j.Fix && round < maxRounds {
			next, made, err = j.last.repair(issues)
		}
		if err != nil {
			return Result{}, err
		}
		if next == nil {
			result := j.last.report(issues)
			result.Repairs, result.Changes = repairs, j.changed.between(j.first, j.last)
			return result, j.Err()
		}
		if j.ListFixed {
			repairs = append(repairs, j.last.describeAll(made)...)
		}
		j.changed.add(made)
		j.last = next
	}
}

// Revert gives the result anew, for some of Finish's changes that could not be written.
func (j *Job) Revert(unwritten map[string]bool) (Result, error) {
	var edits []render.Edit
	for _, change := range j.changed.between(j.first, j.last) {
		if !unwritten[change.Before.Path] {
			edits = append(edits, render.Edit{Spot: change.Before.All(), Text: change.After.Text})
		}
	}
	j.last, j.changed = j.first.after(edits), j.changed.without(unwritten)
	issues, err := j.last.issues()
	if err != nil {
		return Result{}, err
	}
	return j.last.report(issues), j.Err()
}

func (j *Job) abort(err error) { j.aborted.CompareAndSwap(nil, &err) }

// Err is set once a render could not be done, so that nothing may be printed or written on its word.
func (j *Job) Err() error {
	if err := j.aborted.Load(); err != nil {
		return *err
	}
	return nil
}

// Renders counts the renders so far, with those for tracing and for proofs.
func (j *Job) Renders() int { return j.pool.Calls() }

// Close ends the processes that render. No Masked may be called after it.
func (j *Job) Close() {
	if j.pool != nil && j.pool != j.SharedPool {
		j.pool.Close()
	}
}
