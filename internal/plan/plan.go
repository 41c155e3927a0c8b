// Package plan finds the targets of a GitOps repository: the kustomizations that no other includes,
// and all that Flux's and Argo CD's objects lead to. Those objects are read as they are deployed,
// so planning renders the targets that hold them.
package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/flux"
)

// The limits on a plan. Objects may lead to each other without end.
const (
	maxTargets = 20_000
	maxDepth   = 16
)

// Tree is the files to plan from. All paths are absolute.
type Tree struct {
	Files          *render.Files
	Kustomizations []string
	// Manifests has the files that may hold objects, and Suspects those of them that may hold a pointer.
	Manifests, Suspects []string
	// Name gives a path as a report has it.
	Name func(path string) string
	// Wants reports whether a target has to do with what the user asked for.
	Wants  func(*render.Recipe) bool
	Output func(render.Target) (*render.Output, error)
	// NoteReplaced is as in render.Pointer. It may be called from several goroutines.
	NoteReplaced func(dir string)
}

// target is a recipe with the way that has led to it.
type target struct {
	*render.Recipe
	// parent is that whose output has the pointer, if any.
	parent *target
	// objects is its output as others find it. It is nil until that is rendered.
	objects *shelf
}

type planner struct {
	Tree
	// pointers is by the path of a file. A template has a nil entry, since its pointers cannot be read yet.
	pointers map[string][]render.Known
	usesFlux bool
	written  writtenObjects

	targets []*target
	// served has the files of pointers that are read through an output, and claimed all that a pointer deploys.
	served, claimed map[string]bool
}

// Targets plans them all, wanted or not.
func (t Tree) Targets() ([]*render.Recipe, error) {
	p := &planner{Tree: t, served: map[string]bool{}, claimed: map[string]bool{}}
	p.findPointers()
	waiting := p.seeds()
	for len(waiting) > 0 {
		var ready []*seed
		ready, waiting = nextOf(waiting)
		if err := p.grow(p.start(ready)); err != nil {
			return nil, err
		}
	}
	var recipes []*render.Recipe
	for _, t := range p.targets {
		// A kustomization that holds its own pointer was only the way to that.
		if t.Consults != nil || !p.claimed[t.Home()] {
			recipes = append(recipes, t.Recipe)
		}
	}
	return recipes, nil
}

// start gives the targets of the seeds that nothing has led to.
func (p *planner) start(seeds []*seed) (targets []*target) {
	for _, s := range seeds {
		s.isDone = true
		if p.hasReached(s) {
			continue
		}
		for _, recipe := range s.recipes {
			targets = append(targets, &target{Recipe: recipe})
		}
	}
	return targets
}

func (p *planner) hasReached(s *seed) bool {
	if s.isKustomization {
		return p.claimed[s.path]
	}
	return p.served[s.path]
}

// grow adds some targets, then those that their outputs point to, and so on.
func (p *planner) grow(wave []*target) error {
	for depth := 0; len(wave) > 0; depth++ {
		if len(p.targets)+len(wave) > maxTargets || depth > maxDepth {
			return fmt.Errorf("there are more than the limit of %d targets, or they lead to each other more than %d times over; use --no-render", maxTargets, maxDepth)
		}
		p.targets = append(p.targets, wave...)
		for _, t := range wave {
			for path := range t.Deploys {
				p.claimed[path] = p.claimed[path] || t.Consults != nil
			}
		}
		holders := slices.DeleteFunc(slices.Clone(wave), func(t *target) bool { return !p.mustRender(t) })
		if err := parallel.Try(holders, p.render); err != nil {
			return err
		}
		wave = p.childrenOf(holders)
	}
	return nil
}

// mustRender reports whether a target's output may hold a pointer that matters.
// A run on a few files, such as a hook's, skips the builds that hold only unrelated releases.
func (p *planner) mustRender(t *target) bool {
	held := p.heldBy(t)
	if held == nil {
		return false
	}
	if p.Wants(t.Recipe) {
		return true
	}
	for _, path := range held {
		if p.pointers[path] == nil || slices.ContainsFunc(p.pointers[path], p.mayMatter) {
			return true
		}
	}
	p.serve(t)
	return false
}

func (p *planner) mayMatter(pointer render.Known) bool {
	return !flux.IsRelease(pointer.Head) || slices.ContainsFunc(p.follow(pointer, nil), p.Wants)
}

// heldBy gives the files of pointers that a target reads.
func (p *planner) heldBy(t *target) (paths []string) {
	if t.Charts != nil {
		return slices.DeleteFunc(slices.Collect(maps.Keys(p.pointers)), func(path string) bool { return !t.MayDeploy(path) })
	}
	for path := range t.Deploys {
		if _, holds := p.pointers[path]; holds {
			paths = append(paths, path)
		}
	}
	return paths
}

func (p *planner) serve(t *target) {
	for _, path := range p.heldBy(t) {
		p.served[path] = true
	}
}

func (p *planner) render(t *target) error {
	output, err := p.Output(t.Recipe)
	if err == nil && output.Failure == nil {
		t.objects = shelve(t.Recipe, output)
	}
	return err
}

func (p *planner) childrenOf(parents []*target) (children []*target) {
	for _, parent := range parents {
		if parent.objects == nil {
			continue
		}
		p.serve(parent)
		for _, pointer := range parent.objects.pointers() {
			if parent.comesFrom(pointer) {
				continue
			}
			for _, recipe := range p.follow(pointer, parent) {
				children = append(children, &target{Recipe: recipe, parent: parent})
			}
		}
	}
	return children
}

// comesFrom reports whether a pointer has led here already, as Flux's own does, which deploys itself.
func (t *target) comesFrom(pointer render.Known) bool {
	for ; t != nil; t = t.parent {
		if t.Consults == nil {
			continue
		}
		own := t.Consults[0]
		isSame := own.Head.Kind == pointer.Head.Kind && own.Head.Name == pointer.Head.Name
		if isSame && (own.Head.Namespace == pointer.Head.Namespace || own.Doc.File.Path == pointer.Doc.File.Path) {
			return true
		}
	}
	return false
}
