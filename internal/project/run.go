package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/history"
	"github.com/kubetrue/kubetrue/internal/interrupt"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
)

// Run plans the repository, and judges the inputs and the targets that read them. It uses every core.
func (p *Project) Run() (Result, error) {
	if p.Editor == nil {
		defer p.Inventory.Settings.Close()
	}
	pool := p.Pool
	if pool == nil {
		pool = sandbox.NewPool()
		defer pool.Close()
	}
	key, isRepeatable := p.keyOfCheck()
	if isRepeatable {
		return p.repeat(key, pool)
	}
	return p.runRounds(pool)
}

func (p *Project) runRounds(pool *sandbox.Pool) (Result, error) {
	r, before := p.newRound(p.Inventory, pool), pool.Calls()
	err := r.run()
	for err == nil && r.hasMendedBuild() {
		first := r.result
		r, err = r.next(pool)
		r.result.follow(first)
	}
	r.result.Renders = pool.Calls() - before
	return r.result, err
}

// round is one pass over the files.
type round struct {
	*Project
	inventory *inventory.Inventory
	means     *render.Means
	inputs    []*input
	// byPath is set on first use.
	byPath map[string]*input
	index  sync.Once
	// onlySurveys keeps the survey from judging, where most inputs may never have to be.
	onlySurveys bool
	// sameToday is set in a round on a commit. It gives the input of today that a neighbour need not be read for, or nil.
	sameToday func(path string) *input
	plan      *plan.Plan
	// history is nil unless the objects are judged as updates.
	history   *history.History
	targets   *deployed.Job
	ofTargets deployed.Result

	listing listing
	// stdout keeps the pipes from mixing.
	stdout sync.Mutex
	result Result
}

func (p *Project) newRound(v *inventory.Inventory, pool *sandbox.Pool) *round {
	r := &round{Project: p, inventory: v, result: Result{Changed: map[string]int{}}}
	r.means = &render.Means{Context: interrupt.Context(), Pool: pool, Results: v.Settings.Results}
	if p.Editor != nil {
		r.means.Context = p.Editor.Context
	}
	if web := v.Settings.Web; web != nil {
		r.means.Remote = web.Store
	}
	return r
}

func (r *round) run() error {
	if err := r.begin(); err != nil {
		return err
	}
	// It takes too long for a keystroke.
	if r.Editor == nil {
		r.targets.Explorable = r.plan.Explorable(r.targets.Selected, r.explores)
	}
	if err := r.judgeAll(); err != nil {
		return err
	}
	r.gather()
	r.findVoids()
	r.findUnusedIgnores()
	if r.Mode == Split {
		return r.writeObjects()
	}
	return nil
}

// begin plans, and renders the targets that are asked for.
func (r *round) begin() (err error) {
	since := history.Ask(r.inventory, r.Since)
	if err := r.makePlan(); err != nil {
		return err
	}
	cluster := r.Cluster
	if r.Rendered {
		cluster = nil
	}
	if r.history, err = history.Open(r.plan, cluster, since); err != nil {
		return err
	}
	return r.renderTargets()
}

func (r *round) judgeAll() error {
	if err := r.judgeTargets(); err != nil {
		return err
	}
	finished := r.count("file", len(r.inputs))
	parallel.Each(r.inputs, func(in **input) {
		r.judge(*in)
		r.listing.add(*in)
		finished.Add(1)
	})
	r.relate()
	return cmp.Or(r.means.Err(), r.plan.Outputs.Err())
}

// hasMendedBuild reports whether a file that was judged alone, for want of a build, has been repaired.
// The build may work now, and have repairs of its own.
func (r *round) hasMendedBuild() bool {
	isMended := func(in *input) bool { return in.role.IsListed && !in.isCovered && in.result.Fixed > 0 }
	canRepeat := r.Mode == Preview || r.Mode == Write && !r.Filters()
	return canRepeat && slices.ContainsFunc(r.inputs, isMended)
}

// next runs a round from the repaired files.
func (r *round) next(pool *sandbox.Pool) (*round, error) {
	v, texts := r.inventory, map[string][]byte{}
	for _, change := range r.result.Previews {
		texts[v.Snapshot.Canonical(v.Settings.Absolute(filepath.FromSlash(change.File)))] = []byte(change.After)
	}
	v, err := inventory.Take(v.Snapshot.With(texts), v.Settings, v.Request)
	next := r.newRound(v, pool)
	if err != nil {
		return next, err
	}
	return next, next.run()
}

// follow adds the repairs of the round before.
func (r *Result) follow(first Result) {
	r.Fixed += first.Fixed
	r.Repairs = append(first.Repairs, r.Repairs...)
	r.Previews = append(first.Previews, r.Previews...)
	for name, count := range first.Changed {
		r.Changed[name] += count
	}
}
