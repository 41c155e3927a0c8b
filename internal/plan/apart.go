package plan

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
)

// This file tells from paths and sources that two holders go to different clusters, where no pointer says so.

var exampleWords = lazy.Regexp(`(?i)(?:^|/)(?:example|sample|demo|tutorial|doc|hack|archived?|deprecated|old|backup)s?(?:/|$)`)

// located is a holder with what its place tells.
type located struct {
	holder
	side        side
	cluster     render.ClusterID
	stage, site string
	// isOfCluster is set where its cluster is named as one.
	isOfCluster, isExample, standsAlone bool
}

func (p *Plan) locate(h holder) *located {
	return p.controls.located.Value(h, func() *located {
		cluster := p.clusterOfHolder(h)
		return &located{
			holder: h, side: p.sideOf(h), cluster: cluster,
			stage: p.stageOfHolder(h), site: p.siteOf(h), isExample: p.isExample(h), standsAlone: p.standsAlone(h),
			isOfCluster: filepath.IsAbs(cluster.Root) && p.layout.pathMentions(cluster.Root, clusterWords()),
		}
	})
}

// areApart reports whether the second is an example, or an alternative to the first.
func (p *Plan) areApart(own, other *located) bool {
	switch {
	case other.standsAlone, other.isExample, own.isOfCluster && other.isOfCluster:
		return true
	case AreKnownToDiffer(own.stage, other.stage), AreKnownToDiffer(own.site, other.site):
		return true
	case own.target == nil || other.target == nil:
		return false
	}
	for path := range own.target.Sources.Files {
		if other.target.Sources.Files[path] && p.isCoreOf(own.target, path) {
			return true
		}
	}
	return slices.ContainsFunc(own.target.Sources.Charts, other.target.Sources.Has)
}

// isCoreOf is false for a file that quite different targets may share, such as one of a component, or a NetworkPolicy.
func (p *Plan) isCoreOf(t *render.Target, path string) bool {
	givesObjects := t.Sources.Bases == nil || slices.Contains(t.Sources.Bases, inventory.Dir(path))
	contents := p.scout.contentsOfFile(path)
	return givesObjects && (mayRule(contents) || contents.HasWorkload())
}

func (h holder) home() string {
	if h.target != nil {
		return h.target.Home()
	}
	return h.path
}

func (p *Plan) isExample(h holder) bool {
	return filepath.IsAbs(h.home()) && p.layout.pathMentions(inventory.Dir(h.home()), exampleWords())
}

var (
	site       = lazy.Regexp(`(?:^|/)(?:clusters|envs|environments|overlays|regions|sites)/([^/]+)`)
	sharedSite = lazy.Regexp(`base|common|shared|global|^all$`)
)

// siteOf gives "east" for what lies in clusters/east, and "" for most.
func (p *Plan) siteOf(h holder) string {
	if !filepath.IsAbs(h.home()) {
		return ""
	}
	found := site().FindStringSubmatch(p.layout.inRepository(inventory.Dir(h.home())))
	if found == nil || sharedSite().MatchString(found[1]) {
		return ""
	}
	return found[1]
}

func (p *Plan) stageOfHolder(h holder) string {
	if h.target != nil {
		return p.StageOf(h.target)
	}
	dir := inventory.Dir(h.path)
	return cmp.Or(p.controls.stages.Value(dir, func() string { return p.stageAt(dir) }), p.stageAt(filepath.Base(h.path)))
}
