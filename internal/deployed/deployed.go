// Package deployed judges what targets render, and gives each finding at the line that a person
// would edit. A repair there is kept only if rendering again proves it. It writes no file.
package deployed

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/explore"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/history"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rules/gitops"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Job is the targets of a plan in one run. Call Render, and then Finish.
type Job struct {
	Plan *plan.Plan
	// Selected has the targets that were asked for. Any other is a witness, and is rendered only to prove a repair of a file that it reads.
	Selected  map[*render.Target]bool
	Inventory *inventory.Inventory
	Outputs   *render.Outputs
	// History and Live may be nil.
	History *history.History
	Live    *history.Live
	Bounds  *inventory.Bounds
	// SkipsContests spares an editor the renders of a whole cluster.
	SkipsContests bool
	// These are as in engine.Engine.
	Fix, Unsafe, ListFixed, ListEdits, ListSecretEdits bool
	// Explorable has the starts of each chart that is to be explored.
	Explorable [][]plan.Start
	// PairFaults, if set, marks those that a commit has too. Only the others are then reported.
	PairFaults func([]*Fault) error

	*verdicts
	// remarked, if set, has the only targets whose charts are looked at, unless they fail.
	remarked      map[*render.Target]bool
	begin         sync.Once
	findConsumers sync.Once
	steered       consumers
	findTakers    sync.Once
	taken         takers
	wirings       parallel.Memo[*plan.Residents, *gitops.Wiring]
	guides        parallel.Memo[*helm.Rendering, explore.Guide]
	variants      parallel.Memo[variantKey, *render.Target]
	directives    parallel.Memo[*render.File, engine.Directives]
	silenced      parallel.Set[finding.Silenced]
	missed        parallel.Memo[*render.Target, missed]

	// first is the state before the repairs, and last that after them.
	first, last *state
	changed     changes
	// leftAlone has an error for each file that is left as it was, since a reader goes past a limit.
	leftAlone sync.Map
}

// verdicts has what follows from a text or a render alone, so that the job for a commit can share it.
type verdicts struct {
	inspections parallel.Memo[inspected, inspection]
	heads       parallel.Memo[string, render.Head]
	looks       parallel.Memo[string, string]
	remarks     parallel.Memo[render.Tracer, []render.Remark]
}

// start gives the state before any repair.
func (j *Job) start() *state {
	j.begin.Do(func() {
		j.verdicts = cmp.Or(j.verdicts, new(verdicts))
		j.first = &state{Job: j, outputs: j.Outputs}
		j.last = j.first
	})
	return j.first
}

func (j *Job) headOf(text string) render.Head {
	return j.heads.Value(text, func() render.Head {
		parser := syntax.Borrow()
		defer parser.Return()
		return render.HeadOf(parser.Any(text).Root)
	})
}

// Result is what came of the targets.
type Result struct {
	finding.Result
	// Rendered has the targets that gave an output, and Excused those that gave neither that nor an error.
	Rendered, Excused []*render.Target
	// Versions has those that they were checked against.
	Versions []schema.Version
	Changes  []Change
	Failures []error
	// Covered has the absolute paths of the files that are judged through the targets, and not alone.
	Covered map[string]bool
}

// Render renders the targets that were asked for, and counts each.
func (j *Job) Render(finished *atomic.Int64) error {
	return parallel.Try(byChart(j.start().asked()), func(v *review) error {
		defer finished.Add(1)
		return v.render()
	})
}

// Obstacles gives the paths of the files at which a target fails that was asked for. Call it after Render.
func (j *Job) Obstacles() (paths []string) {
	for _, v := range j.first.asked() {
		if failure := v.output.Failure; failure != nil && v.weighFailure() == render.Fails && v.Sources.Files[failure.At.File.Path] {
			paths = append(paths, failure.At.File.Path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// maxRounds is above the longest chain in which one repair uncovers the next.
const maxRounds = 8

// Finish judges the outputs and, if that was asked for, repairs until nothing more can be done.
func (j *Job) Finish() (Result, error) {
	var repairs []finding.Finding
	for round := 0; ; round++ {
		sites, err := j.last.sites()
		var next *state
		var made []*site
		if err == nil && j.Fix && round < maxRounds {
			next, made, err = j.last.repair(sites)
		}
		if err != nil {
			return Result{}, err
		}
		if next == nil {
			result := j.last.report(sites)
			result.Repairs, result.Changes = repairs, j.changed.between(j.first, j.last)
			return result, j.Outputs.Err()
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
	sites, err := j.last.sites()
	if err != nil {
		return Result{}, err
	}
	return j.last.report(sites), j.Outputs.Err()
}
