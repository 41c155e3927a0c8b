package plan

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
)

// seed is a file that is deployed for its own sake unless something leads to it: a kustomization, or a file of pointers.
type seed struct {
	path            string
	isKustomization bool
	recipes         []*render.Recipe
	// leaders are the seeds that seem to lead here. They go first.
	leaders []*seed
	isDone  bool
}

func (p *planner) seeds() []*seed {
	seeds := p.roots()
	for _, path := range slices.Sorted(maps.Keys(p.pointers)) {
		s := &seed{path: path}
		for _, pointer := range p.pointers[path] {
			s.recipes = append(s.recipes, p.follow(pointer, nil)...)
		}
		seeds = append(seeds, s)
	}
	byPath := map[string]*seed{}
	for _, s := range seeds {
		byPath[s.path] = s
	}
	for _, leader := range seeds {
		for _, recipe := range leader.recipes {
			for path := range recipe.Deploys {
				if led := byPath[path]; led != nil && led != leader {
					led.leaders = append(led.leaders, leader)
				}
			}
		}
	}
	return seeds
}

// roots gives the kustomizations that no other includes. Of a cycle it gives the first.
func (p *planner) roots() (roots []*seed) {
	all := make([]seed, len(p.Kustomizations))
	for i, path := range slices.Sorted(slices.Values(p.Kustomizations)) {
		all[i] = seed{path: path, isKustomization: true}
	}
	parallel.Each(all, func(s *seed) { s.recipes = p.build(s.path) })
	all = slices.DeleteFunc(all, func(s seed) bool { return s.recipes == nil })
	users := map[string][]*seed{}
	for i := range all {
		for path := range all[i].recipes[0].Deploys {
			users[path] = append(users[path], &all[i])
		}
	}
	for i := range all {
		s := &all[i]
		isAbove := func(user *seed) bool { return !s.recipes[0].Deploys[user.path] || user.path < s.path }
		if !slices.ContainsFunc(users[s.path], isAbove) {
			roots = append(roots, s)
		}
	}
	return roots
}

// build plans a kustomization for its own sake. It gives nothing for a file that is none, or that kustomize would pass over.
func (p *planner) build(path string) []*render.Recipe {
	dir := filepath.Dir(path)
	file, err := p.Files.Read(path)
	if err != nil || !kustomize.IsKustomization(file) || kustomize.FileIn(p.Files, dir) != path {
		return nil
	}
	job := kustomize.Job{Dir: dir, Root: p.Files.RepositoryOf(dir), At: file.Line(1)}
	recipe := &render.Recipe{Label: p.Name(dir), At: job.At}
	recipe.Deploy(path)
	job.Plan(p.Files, recipe)
	recipe.Run = func(s *render.Session, _ []render.Value) (*render.Output, error) {
		output, err := job.Render(s)
		if err == nil && p.usesFlux {
			output.LeaveOpen()
		}
		return output, err
	}
	return []*render.Recipe{recipe}
}

// nextOf takes out the seeds that wait for no other. Where all do, it takes one that its leaders wait for.
func nextOf(waiting []*seed) (ready, rest []*seed) {
	for _, s := range waiting {
		if s.waitsFor() == nil {
			ready = append(ready, s)
		} else {
			rest = append(rest, s)
		}
	}
	if ready != nil {
		return ready, rest
	}
	first := inCycle(waiting[0])
	return []*seed{first}, slices.DeleteFunc(rest, func(s *seed) bool { return s == first })
}

func (s *seed) waitsFor() *seed {
	i := slices.IndexFunc(s.leaders, func(leader *seed) bool { return !leader.isDone })
	if i < 0 {
		return nil
	}
	return s.leaders[i]
}

// inCycle follows the leaders until they repeat. It prefers a kustomization, which may patch the pointer that it holds.
func inCycle(s *seed) *seed {
	var way []*seed
	for !slices.Contains(way, s) {
		way = append(way, s)
		s = s.waitsFor()
	}
	cycle := way[slices.Index(way, s):]
	for _, member := range cycle {
		if member.isKustomization {
			return member
		}
	}
	return cycle[0]
}
