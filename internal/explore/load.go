package explore

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
)

// load is goals that one render can reach, since none undoes what another needs.
type load struct {
	goals    []*goal
	settings map[flow.Path]*setting
	world    *value
	// demands is by each path on the way to theirs. exact is by their own.
	demands, exact map[flow.Path][]demand
	isKnown        map[demand]bool
}

// pack keeps the switches apart from the values that we make up, since a filled list hides what goes wrong with an empty one.
func (c *chart) pack(goals []*goal) []*load {
	isGuess := func(g *goal) bool { return !g.settings.areSwitches() }
	isSwitch := func(g *goal) bool { return !isGuess(g) }
	return append(c.packAlike(slices.DeleteFunc(slices.Clone(goals), isGuess)), c.packAlike(slices.DeleteFunc(slices.Clone(goals), isSwitch))...)
}

func (c *chart) packAlike(goals []*goal) (loads []*load) {
	for _, g := range goals {
		if !slices.ContainsFunc(loads, func(b *load) bool { return b.take(g) }) {
			b := &load{world: c.world, settings: map[flow.Path]*setting{}, isKnown: map[demand]bool{}}
			b.demands, b.exact = map[flow.Path][]demand{}, map[flow.Path][]demand{}
			b.add(g, g.settings.over(c.world))
			loads = append(loads, b)
		}
	}
	return loads
}

func (b *load) take(g *goal) bool {
	var added settings
	for _, s := range g.settings {
		switch b.settings[s.path] {
		case nil:
			added = append(added, s)
		case s:
		default:
			return false
		}
	}
	world := added.over(b.world)
	fails := func(d demand) bool { return !d.holdsIn(world) }
	undoes := func(s *setting) bool {
		return slices.ContainsFunc(b.demands[s.path], fails) || slices.ContainsFunc(prefixesOf(s.path), func(above flow.Path) bool {
			return slices.ContainsFunc(b.exact[above], fails)
		})
	}
	if slices.ContainsFunc(g.demands, fails) || slices.ContainsFunc(added, undoes) {
		return false
	}
	b.add(g, world)
	return true
}

func (b *load) add(g *goal, world *value) {
	b.goals, b.world = append(b.goals, g), world
	for _, s := range g.settings {
		b.settings[s.path] = s
	}
	for _, d := range g.demands {
		if b.isKnown[d] {
			continue
		}
		b.isKnown[d], b.exact[d.path] = true, append(b.exact[d.path], d)
		for _, above := range prefixesOf(d.path) {
			b.demands[above] = append(b.demands[above], d)
		}
	}
}

// prefixesOf has the path itself too.
func prefixesOf(path flow.Path) (prefixes []flow.Path) {
	for end := 0; end < len(path); {
		end += strings.IndexByte(string(path[end:]), 0) + 1
		prefixes = append(prefixes, path[:end])
	}
	return prefixes
}
