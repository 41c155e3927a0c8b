package deployed

import (
	"maps"
	"slices"
	"sync"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rules/gitops"
)

// state is the files at one time, with what each target makes of them.
type state struct {
	*Job
	outputs *render.Outputs
	reviews parallel.Memo[*render.Target, *review]
	screens parallel.Memo[*render.File, *screen]
	// previous is the state that this one differs from for the affected targets alone.
	previous   *state
	isAffected func(*render.Target) bool

	// explored is by a chart's first start. The other two are set with the sites.
	explored     parallel.Memo[*render.Target, *exploration]
	explorations []finding.Exploration
	cases        []*review
}

// review is one target in one state. Each of its steps is done once, on demand.
type review struct {
	*render.Target
	state     *state
	isWitness bool

	render func() error
	output *render.Output

	judge    func() error
	problems []*problem
	counts   finding.Result
	// schemaless has the documents with a kind that has no schema.
	schemaless []render.Rendered
	// unchecked has a fault for each entry of uncheckedOf, where those are paired with a commit's.
	unchecked []*Fault
	// refuted has the places at which another target's remark is no fault.
	refuted []render.Spot

	secrets func() render.Secrets
	// objects needs the render.
	objects func() []gitops.Object
}

func (s *state) files() *render.Files { return s.outputs.Files }

func (s *state) reviewOf(t *render.Target) *review {
	if s.previous != nil && !s.isAffected(t) {
		return s.previous.reviewOf(t)
	}
	return s.reviews.Value(t, func() *review {
		v := &review{Target: t, state: s, isWitness: !s.Selected[t]}
		v.render = sync.OnceValue(v.renderOnce)
		v.judge = sync.OnceValue(v.judgeOnce)
		v.secrets = sync.OnceValue(v.findSecrets)
		v.objects = sync.OnceValue(v.findObjects)
		return v
	})
}

// reviewsOf leaves out the plain folders, whose files are judged alone.
func (s *state) reviewsOf(targets []*render.Target) (reviews []*review) {
	for _, t := range targets {
		if !t.IsPlain {
			reviews = append(reviews, s.reviewOf(t))
		}
	}
	return reviews
}

func (v *review) renderOnce() (err error) {
	v.output, err = v.state.outputs.Of(v.Target)
	return err
}

func (v *review) weighFailure() render.Weight { return render.Weigh(v.output.Failure.Cause, v.Basis) }

// isUnseen reports whether no render has shown anything of it.
func (v *review) isUnseen() bool { return v.output.Failure != nil }

// speaksFor reports whether a file is judged through it. What is spare speaks only for what is spare too.
func (v *review) speaksFor(path string) bool {
	return v.Basis != render.Spare || v.state.Plan.Role(path).Basis == render.Spare
}

func coveredBy(reviews []*review) map[string]bool {
	covered := map[string]bool{}
	for _, v := range reviews {
		for _, path := range v.output.Covers {
			covered[path] = covered[path] || v.speaksFor(path)
		}
	}
	return covered
}

// after gives the state that some edits lead to. The targets that do not read those files keep their reviews.
func (s *state) after(edits []render.Edit) *state {
	paths := slices.Collect(maps.Keys(pathsOf(edits)))
	affected := s.Plan.Affected(paths)
	isAffected := func(t *render.Target) bool {
		return affected[t] || t.Basis == render.Explored && slices.ContainsFunc(paths, t.MayRead)
	}
	tidy := map[string]func(before, after string) string{}
	for t := range affected {
		if t.Tidy != nil {
			tidy[t.Home()] = t.Tidy
		}
	}
	return &state{Job: s.Job, outputs: s.outputs.After(s.files().With(edits, tidy), isAffected), previous: s, isAffected: isAffected}
}

func (s *state) asked() []*review {
	return s.reviewsOf(slices.DeleteFunc(slices.Clone(s.Plan.Targets), func(t *render.Target) bool { return !s.Selected[t] }))
}

// byChart puts the reviews of one chart side by side, since a render process keeps only the chart that it had last.
func byChart(reviews []*review) []*review {
	return slices.SortedStableFunc(slices.Values(reviews), func(a, b *review) int { return slices.Compare(a.Sources.Charts, b.Sources.Charts) })
}

// readersOf gives the targets that may read a file, witnesses too.
func (s *state) readersOf(path string) []*review { return s.reviewsOf(s.Plan.Readers(path)) }

func (s *state) readersOfAll(edits []render.Edit) []*review {
	return s.reviewsOf(s.Plan.Readers(slices.Collect(maps.Keys(pathsOf(edits)))...))
}

// judgesOf adds the cases that the edits are meant for.
func (s *state) judgesOf(edits []render.Edit) []*review {
	return append(s.readersOfAll(edits), s.casesFor(edits)...)
}

func pathsOf(edits []render.Edit) map[string]bool {
	paths := map[string]bool{}
	for _, e := range edits {
		paths[e.File.Path] = true
	}
	return paths
}
