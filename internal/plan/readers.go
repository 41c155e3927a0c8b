package plan

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
)

// readers finds the targets that read a file, without asking each.
type readers struct {
	// byPath is by a source, which may be the folder of a chart.
	byPath map[string][]*render.Target
	byHome map[string][]*render.Target
	// steered is by the file or the target that has an object which they consult.
	steered map[render.Ref][]*render.Target
	// order has the place of each target in the plan. One that was only the way to another has none.
	order map[*render.Target]int
	known parallel.Memo[string, []*render.Target]
}

func (r *readers) add(t *render.Target) {
	if r.byPath == nil {
		r.byPath, r.byHome, r.steered = map[string][]*render.Target{}, map[string][]*render.Target{}, map[render.Ref][]*render.Target{}
	}
	r.byHome[t.Home()] = append(r.byHome[t.Home()], t)
	for path := range t.Sources.Files {
		r.byPath[path] = append(r.byPath[path], t)
	}
	for _, dir := range t.Sources.Charts {
		r.byPath[dir] = append(r.byPath[dir], t)
	}
	for _, object := range t.Consults {
		holder := render.Ref{Target: object.Target, Path: object.Path}
		r.steered[holder] = append(r.steered[holder], t)
	}
}

func (r *readers) of(path string) []*render.Target { return r.inPlan(r.all(path)) }

// atHome gives those that a file asks for.
func (r *readers) atHome(path string) []*render.Target { return r.inPlan(r.byHome[path]) }

// direct gives those that have a file among their own sources.
func (r *readers) direct(path string) (targets []*render.Target) {
	for dir := path; r.byPath != nil && filepath.IsAbs(dir) && dir != inventory.Dir(dir); dir = inventory.Dir(dir) {
		for _, t := range r.byPath[dir] {
			if t.Sources.Has(path) {
				targets = append(targets, t)
			}
		}
	}
	return targets
}

// all adds those that the file steers, however many outputs lie between.
func (r *readers) all(path string) []*render.Target {
	if r.byPath == nil {
		return nil
	}
	return r.known.Value(path, func() (targets []*render.Target) {
		isAsked := map[*render.Target]bool{}
		for queue := append(r.direct(path), r.steered[render.Ref{Path: path}]...); len(queue) > 0; queue = queue[1:] {
			t := queue[0]
			if !isAsked[t] && t.MayRead(path) {
				targets, queue = append(targets, t), append(queue, r.steered[render.Ref{Target: t}]...)
			}
			isAsked[t] = true
		}
		slices.SortFunc(targets, r.compare)
		return targets
	})
}

func (r *readers) compare(a, b *render.Target) int { return r.order[a] - r.order[b] }

// inPlan leaves out the targets that were only the way to others.
func (r *readers) inPlan(targets []*render.Target) []*render.Target {
	return slices.DeleteFunc(slices.Clone(targets), func(t *render.Target) bool { return r.order[t] == 0 })
}

// Readers gives the targets that may read any of some files, in the order of the plan.
func (p *Plan) Readers(paths ...string) []*render.Target {
	if len(paths) == 1 {
		return p.readers.of(paths[0])
	}
	return p.readers.inPlan(slices.SortedFunc(maps.Keys(p.Affected(paths)), p.readers.compare))
}

// Affected gives all whose outputs may change with some files.
func (p *Plan) Affected(paths []string) map[*render.Target]bool {
	affected := map[*render.Target]bool{}
	for _, path := range paths {
		for _, t := range p.readers.all(path) {
			affected[t] = true
		}
	}
	return affected
}
