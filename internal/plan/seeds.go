package plan

import (
	"maps"
	"slices"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
)

// seed is what is deployed for its own sake, unless a pointer leads to it.
type seed struct {
	form form
	// target is nil for a file of pointers.
	target *render.Target
	label  string
	// home is the file that makes it what it is, and root the path that its cluster is known by.
	home, root string
	basis      render.Basis
	isTestData bool
	// isGuess is set on a chart with values that are likely not all that it gets.
	isGuess bool
	reach   reach
	// leadsTo has the files that it is known to deploy before anything is rendered.
	leadsTo map[string]bool
	// leaders are the seeds that seem to lead here. They go first.
	leaders []*seed

	isStarted, isDropped bool
	links                []*link
	followed             map[followed]bool
}

type followed struct {
	pointer render.Ref
	target  render.ID
}

// form says what kind of thing a seed is, and so what may stand for it.
type form uint8

const (
	// asked is what the settings, Terraform or a helmfile declare, and flagged what the command line does. Nothing stands for those.
	asked form = iota
	flagged
	rootKustomization
	chartDefaults
	chartValues
	pointerFile
)

// isOwnSet reports whether a chart is only tried with its defaults, or with values that it brings along.
func (f form) isOwnSet() bool { return f == chartDefaults || f == chartValues }

// reach is the farthest that a seed's pointers may lead.
type reach uint8

const (
	reachesNothing reach = iota
	reachesCharts
	reachesFolders
)

func (w *worklist) seeds() ([]*seed, error) {
	files := w.pointerFiles()
	charts, err := w.chartSeeds()
	if err != nil {
		return nil, err
	}
	releases, err := w.helmfileSeeds()
	seeds := slices.Concat(charts, w.kustomizationSeeds(), files, w.moduleSeeds(), releases)
	parallel.Each(seeds, func(s **seed) { w.describe(*s) })
	return seeds, err
}

func seedOf(form form, t *render.Target, root string) *seed {
	return &seed{form: form, target: t, label: t.Label, home: t.Home(), root: root, basis: render.Conventional, leadsTo: t.Sources.Files}
}

func (w *worklist) describe(s *seed) {
	s.followed = map[followed]bool{}
	if s.isTestData {
		s.basis = render.Spare
	}
	if s.target != nil {
		s.reach = w.scout.reachOf(s.target)
		return
	}
	s.reach, s.leadsTo = reachOfFile(w.Inventory.File(s.home)), map[string]bool{}
	if s.reach != reachesFolders {
		return
	}
	start := w.linkOf(s)
	for _, pointer := range w.holdingsOfFile(s.home).pointers {
		for _, child := range w.follow(pointer, start) {
			maps.Copy(s.leadsTo, child.target.Sources.Files)
		}
	}
}

// amend gives a seed that leads nowhere a new target, since the old one may have rendered. Each of its outputs goes through a function.
func (s *seed) amend(amend func(*render.Output)) {
	t := *s.links[0].target
	build := t.Build
	t.Build = func(session *render.Session, objects []render.Value) (*render.Output, error) {
		output, err := build(session, objects)
		if err == nil {
			amend(output)
		}
		return output, err
	}
	s.links[0].target = &t
}

// isReached reports whether the chain of another seed deploys what a seed would.
func (w *worklist) isReached(s *seed) bool {
	switch s.form {
	case rootKustomization:
		return s.hasStandIn(w.users[s.home], func(l *link) bool { return l.parent != nil && !l.target.IsPlain })
	case chartDefaults:
		return !w.layout.isNamedFolder(s.root) && s.hasStandIn(w.users[s.root], (*link).declaresChart)
	case chartValues:
		chart := s.target.Sources.Charts[0]
		return s.hasStandIn(w.users[s.root], func(l *link) bool { return l.declaresChart() && slices.Contains(l.target.Sources.Charts, chart) })
	case pointerFile:
		return s.hasStandIn(w.covers[s.home], func(*link) bool { return true })
	}
	return false
}

// hasStandIn lets what is spare stand for nothing that is not, but for the pointers that a parked overlay lists.
func (s *seed) hasStandIn(links []*link, fits func(*link) bool) bool {
	return slices.ContainsFunc(links, func(l *link) bool {
		isParkedList := s.form == pointerFile && !l.seed.isTestData
		isAsSure := l.seed.basis != render.Spare || s.basis == render.Spare || isParkedList
		return l.seed != s && !l.seed.isDropped && !l.isReplaced && isAsSure && fits(l)
	})
}

func findLeaders(seeds []*seed) {
	byHome := map[string]*seed{}
	for _, s := range seeds {
		byHome[s.home] = s
	}
	for _, leader := range seeds {
		for path := range leader.leadsTo {
			if led := byHome[path]; led != nil && led != leader {
				led.leaders = append(led.leaders, leader)
			}
		}
	}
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
	i := slices.IndexFunc(s.leaders, func(leader *seed) bool { return !leader.isStarted })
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
	return cycle[max(slices.IndexFunc(cycle, func(s *seed) bool { return s.form == rootKustomization }), 0)]
}
