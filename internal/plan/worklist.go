package plan

import (
	"fmt"
	"slices"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// The limits on a plan. Objects may lead to each other without end.
const (
	maxTargets = 20_000
	maxDepth   = 16
)

// link is one step of a chain of pointers.
type link struct {
	// target is nil at the start of a chain that begins in a plain file.
	target *render.Target
	seed   *seed
	parent *link
	// cluster is as the pointers have it, before the settings give it a name.
	cluster render.ClusterID
	// answers is nil unless a pointer has led here.
	answers *answers
	// holdings is nil unless it may point, and has rendered.
	holdings    *holdings
	wasRendered bool
	// isReplaced is set where it was only the way to a target that deploys the same, and itself.
	isReplaced bool
	// isExpanded is set on an ApplicationSet of which all Applications are known.
	isExpanded bool
}

// worklist grows each seed into all that it leads to.
type worklist struct {
	*Plan
	writtenByKind parallel.Memo[string, *holdings]
	// users has the links by each of their sources, and covers by each file whose pointers their outputs stand for.
	users, covers map[string][]*link
	// includers has all kustomizations by each file that they read.
	includers map[string][]*seed
	// pointed has the links that a pointer has led to.
	pointed []*link
	// unresolved has patterns for the paths that something deploys in a way that is not followed.
	unresolved []string
	unexpanded []unexpanded
	count      int
}

func newWorklist(p *Plan) *worklist {
	return &worklist{Plan: p, users: map[string][]*link{}, covers: map[string][]*link{}, includers: map[string][]*seed{}}
}

// work takes the seeds that may lead to others first, so that little is rendered which a pointer then stands for.
func (w *worklist) work(seeds []*seed) error {
	for _, reach := range []reach{reachesFolders, reachesCharts, reachesNothing} {
		waiting := slices.DeleteFunc(slices.Clone(seeds), func(s *seed) bool { return s.reach != reach })
		if reach != reachesFolders {
			w.park(waiting)
		}
		findLeaders(waiting)
		for len(waiting) > 0 {
			var ready []*seed
			ready, waiting = nextOf(waiting)
			if err := w.grow(w.start(ready)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *worklist) start(seeds []*seed) (wave []*link) {
	for _, s := range seeds {
		s.isStarted, s.isDropped = true, w.isReached(s)
		if !s.isDropped {
			wave = append(wave, w.linkOf(s))
		}
	}
	return wave
}

func (w *worklist) linkOf(s *seed) *link {
	l := &link{target: s.target, seed: s, cluster: render.ClusterID{Root: s.root}}
	if s.target != nil {
		s.target.Basis = s.basis
		w.place(l)
	}
	return l
}

// grow adds some links, then those that their outputs point to, and so on.
func (w *worklist) grow(wave []*link) error {
	for depth := 0; len(wave) > 0; depth++ {
		w.count += len(wave)
		if w.count > maxTargets || depth > maxDepth {
			return fmt.Errorf("there are more than the limit of %d targets, or they lead to each other more than %d times over; use --no-render", maxTargets, maxDepth)
		}
		steps := make([]*step, len(wave))
		for i, l := range wave {
			steps[i] = &step{link: l}
		}
		if err := parallel.Try(steps, w.take); err != nil {
			return err
		}
		wave = nil
		for _, s := range steps {
			w.record(s.link)
			wave = append(wave, slices.DeleteFunc(s.children, (*link).isRepeated)...)
		}
	}
	return nil
}

// step is a link with those that it leads to.
type step struct {
	*link
	children []*link
}

func (w *worklist) take(s *step) error {
	if err := w.open(s.link); err != nil {
		return err
	}
	if err := w.takeExpansion(s.link); err != nil || s.holdings == nil {
		return err
	}
	for _, pointer := range s.holdings.pointers {
		isOwn := s.isAskedForBy(pointer)
		if s.comesFrom(pointer) && (!isOwn || !s.isChangedBy(pointer)) {
			continue
		}
		for _, child := range w.follow(pointer, s.link) {
			isSuccessor, err := w.succeeds(child, isOwn)
			if err != nil || isSuccessor {
				s.isReplaced, s.children = true, []*link{child}
				return err
			}
			if !isOwn {
				s.children = append(s.children, child)
			}
		}
	}
	return nil
}

// succeeds reports whether a child deploys what its parent does, and its own pointer too, as Flux's own Kustomization does.
// The parent is then only how that is first installed, and lacks the pointer's patches and variables.
func (w *worklist) succeeds(child *link, hasParentsPointer bool) (bool, error) {
	deploysSeed := child.parent.parent == nil && child.target.Sources.Has(child.seed.home)
	if !hasParentsPointer && !deploysSeed {
		return false, nil
	}
	err := w.open(child)
	return child.holdings != nil && slices.ContainsFunc(child.holdings.pointers, child.isAskedForBy), err
}

// isAskedForBy reports whether a pointer is the link's own.
func (l *link) isAskedForBy(pointer render.Known) bool {
	if l.parent == nil {
		return false
	}
	own := l.target.Pointer()
	isNamesake := own.Head.Kind == pointer.Head.Kind && own.Head.Name == pointer.Head.Name
	return isNamesake && (own.Head.Namespace == pointer.Head.Namespace || own.Doc.File.Path == pointer.Doc.File.Path)
}

// isChangedBy is true only once in a chain, since a patch may change its own pointer each time.
func (l *link) isChangedBy(own render.Known) bool {
	return !l.parent.isAskedForBy(own) && !syntax.Equal(l.target.Pointer().Get("spec"), own.Get("spec"))
}

func (l *link) comesFrom(pointer render.Known) bool {
	return l != nil && (l.isAskedForBy(pointer) || l.parent.comesFrom(pointer))
}

// isRepeated reports whether the same pointer in a plain file was followed before, since folders may hold each other's.
func (l *link) isRepeated() bool {
	pointer := l.target.Pointer()
	if pointer.Target != nil || l.parent.isReplaced {
		return false
	}
	key := followed{pointer.Ref, l.target.ID}
	wasFollowed := l.seed.followed[key]
	l.seed.followed[key] = true
	return wasFollowed
}

func (w *worklist) record(l *link) {
	l.seed.links, w.taken = append(l.seed.links, l), append(w.taken, l)
	w.notePatchedSets(l)
	if l.target == nil {
		return
	}
	// A set deploys none of the files that it reads.
	if isApplicationSet(l.target) {
		if !l.isExpanded {
			w.noteUnresolved(*l.target.Pointer())
		}
		return
	}
	for path := range l.target.Sources.Files {
		w.users[path] = append(w.users[path], l)
	}
	for _, dir := range l.target.Sources.Charts {
		w.users[dir] = append(w.users[dir], l)
	}
	if l.holdings != nil {
		for _, path := range l.holdings.covers {
			w.covers[path] = append(w.covers[path], l)
		}
	}
	if l.parent != nil {
		w.pointed = append(w.pointed, l)
		w.noteUnresolved(*l.target.Pointer())
		w.noteElsewhere(l.target)
	}
}

// conclude drops the seeds that a later chain has reached, and makes the plan of what is left.
func (w *worklist) conclude(seeds []*seed) {
	var links []*link
	for _, s := range seeds {
		s.isDropped = s.isDropped || w.isReached(s)
	}
	for _, s := range seeds {
		if !s.isDropped {
			w.doubtValues(s)
			w.doubtSteered(s)
			links = append(links, s.links...)
		}
	}
	w.readers.order = map[*render.Target]int{}
	for _, l := range links {
		if l.target == nil {
			continue
		}
		w.readers.add(l.target)
		w.standings[l.target] = standing{isFlagged: l.seed.form == flagged && l.parent == nil, isTestData: l.seed.isTestData, wasRendered: l.wasRendered, origin: w.originOf(l.seed)}
		if !l.isReplaced {
			w.Targets = append(w.Targets, l.target)
			w.readers.order[l.target] = len(w.Targets)
		}
	}
	w.formClusters(links)
}
