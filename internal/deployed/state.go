package deployed

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// state is the files at one time, with what each target makes of them.
type state struct {
	*Job
	files *render.Files
	// verdicts has one for each unit.
	verdicts []*verdict
	gates    parallel.Memo[*render.File, *gate]
	outputs  parallel.Memo[render.Target, *render.Output]
	// previous is the state that this one differs from in the edited files alone.
	previous *state
	edited   []string
}

// verdict is one target in one state. Each of its steps is done once, on demand.
type verdict struct {
	*Unit
	state  *state
	number int

	render func() error
	output *render.Output

	judge    func() error
	problems []*problem
	counts   finding.Result
	// refuted has the places at which another target's remark is no fault.
	refuted []render.Spot

	secrets func() render.Secrets
}

func (s *state) newVerdict(number int) *verdict {
	v := &verdict{Unit: &s.Units[number], state: s, number: number}
	v.render = sync.OnceValue(v.renderOnce)
	v.judge = sync.OnceValue(v.judgeOnce)
	v.secrets = sync.OnceValue(v.findSecrets)
	return v
}

func (v *verdict) renderOnce() (err error) {
	v.output, err = v.state.outputOf(v.Target)
	return err
}

func (s *state) outputOf(target render.Target) (*render.Output, error) {
	return s.outputs.Get(target, func() (*render.Output, error) {
		if s.previous != nil && !slices.ContainsFunc(s.edited, target.MayRead) {
			return s.previous.outputOf(target)
		}
		e, err := s.Sources.EngineAt(target.Home())
		if err != nil {
			return nil, err
		}
		named := func(err error) error { return fmt.Errorf("%s: %w", target.Name(), err) }
		output, err := target.Render(&render.Session{
			Context: s.context, Files: s.files, Pool: s.pool, Output: s.outputOf, Remote: s.Remote,
			Release: e.Release, IsReleaseNamed: e.IsReleaseNamed,
			APIVersions: func(release schema.Release) []string { return s.apiVersionsOf(e, release) },
			Abort:       func(err error) { s.abort(named(err)) },
		})
		if errors.Is(err, sandbox.ErrKilled) {
			err = named(err)
		}
		return output, err
	})
}

func (v *verdict) weighFailure() render.Verdict { return render.Weigh(v.output.Failure.Cause, v.Basis) }

// isUnseen reports whether something is deployed of which no render has shown anything.
func (v *verdict) isUnseen() bool {
	return v.output.Failure != nil && v.weighFailure() != render.Dropped
}

func (s *state) covered() map[string]bool {
	covered := map[string]bool{}
	for _, v := range s.asked() {
		for _, path := range v.output.Covers {
			covered[path] = true
		}
	}
	return covered
}

// after gives the state that some edits lead to. The targets that do not read those files keep their verdicts.
func (s *state) after(edits []render.Edit) *state {
	next := &state{Job: s.Job, files: s.files.With(edits), verdicts: slices.Clone(s.verdicts), previous: s}
	next.edited = slices.Collect(maps.Keys(pathsOf(edits)))
	tidied := map[string]bool{}
	for _, v := range s.readersOfAll(edits) {
		next.verdicts[v.number] = next.newVerdict(v.number)
		recipe, isRecipe := v.Target.(*render.Recipe)
		if isRecipe && recipe.Tidy != nil && !tidied[v.Home()] {
			before, _ := s.files.Read(v.Home()) // it was read when it was planned
			next.files.Tidy(before, recipe.Tidy)
			tidied[v.Home()] = true
		}
	}
	return next
}

func (s *state) asked() []*verdict {
	return slices.DeleteFunc(slices.Clone(s.verdicts), func(v *verdict) bool { return v.Witness })
}

// readersOf gives the targets that may read a file, witnesses too.
func (s *state) readersOf(path string) (verdicts []*verdict) {
	numbers := s.readers.Value(path, func() (numbers []int) {
		for number, unit := range s.Units {
			if unit.MayRead(path) {
				numbers = append(numbers, number)
			}
		}
		return numbers
	})
	for _, number := range numbers {
		verdicts = append(verdicts, s.verdicts[number])
	}
	return verdicts
}

func (s *state) readersOfAll(edits []render.Edit) (verdicts []*verdict) {
	for path := range pathsOf(edits) {
		verdicts = append(verdicts, s.readersOf(path)...)
	}
	slices.SortFunc(verdicts, func(a, b *verdict) int { return a.number - b.number })
	return slices.Compact(verdicts)
}

func pathsOf(edits []render.Edit) map[string]bool {
	paths := map[string]bool{}
	for _, e := range edits {
		paths[e.File.Path] = true
	}
	return paths
}
