package plan

import (
	"cmp"
	"slices"

	"github.com/kubetrue/kubetrue/internal/config"
	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/flux"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/settings"
)

// Cluster is the root of a chain of pointers, or a destination of some of them.
type Cluster struct {
	ID      render.ClusterID
	Targets []*render.Target
	// isDistinct is set where it is surely no other: Flux deploys itself there, or its folder, a destination or the settings say so.
	// Pointers in two other folders may well go to one cluster.
	isDistinct bool
	// kustomizations has Flux's. No cluster has two of one name.
	kustomizations []render.Head
}

func (c *Cluster) isApartFrom(other *Cluster) bool {
	isInOther := func(head render.Head) bool { return slices.Contains(other.kustomizations, head) }
	return c.ID.Destination != other.ID.Destination || c.isDistinct && other.isDistinct || slices.ContainsFunc(c.kustomizations, isInOther)
}

// HasCluster reports whether some target goes there.
func (p *Plan) HasCluster(id render.ClusterID) bool { return p.clusters[id] != nil }

// AreApart takes two clusters of the plan. It is false where they may be one.
func (p *Plan) AreApart(a, b render.ClusterID) bool { return p.clusters[a].isApartFrom(p.clusters[b]) }

var clusterWords = lazy.Regexp(`cluster|env|flux-system|(?:^|/)(?:prod|stag|dev)`)

// clusterAfter gives the cluster that a deployer in another takes its target to.
func clusterAfter(own render.ClusterID, d deployer.Deployer) render.ClusterID {
	switch {
	case d.Destination == "":
		return own
	case d.Tool == deployer.ArgoCD:
		return render.ClusterID{Destination: d.Destination} // an address means the same everywhere
	}
	return render.ClusterID{Root: own.Root, Destination: d.Destination}
}

// namedCluster is an entry of the settings.
type namedCluster struct {
	config.Cluster
	setup *settings.Setup
}

// entryFor gives nil unless the settings name what starts at a path, and goes to a destination.
func (p *Plan) entryFor(start, destination string) *namedCluster {
	for _, setup := range p.layout.setups {
		for _, entry := range setup.File.Clusters {
			startsThere := entry.Paths == nil || slices.ContainsFunc(entry.Paths, func(path string) bool { return disk.IsBelow(path, start) })
			if startsThere && entry.Destination == destination {
				return &namedCluster{entry, setup}
			}
		}
	}
	return nil
}

// place gives a target its cluster and its server.
func (w *worklist) place(l *link) {
	t, start := l.target, l.seed.start()
	entry := w.entryFor(start, l.cluster.Destination)
	t.ID.Cluster = l.cluster
	w.links.Value(t, func() *link { return l })
	if entry != nil {
		t.ID.Cluster = render.ClusterID{Root: entry.Name}
	}
	setup := w.settings.At(t.Home())
	t.Server = render.Server{
		Version:     w.versionOf(entry, w.settings.At(start), setup),
		APIVersions: func(release schema.Release) []string { return w.apiVersions(setup, release) },
	}
}

// start is the file that a seed's settings are found from.
func (s *seed) start() string {
	if s.target != nil && s.target.Sources.Files[s.root] {
		return s.root
	}
	return s.home
}

// versionOf takes that of a cluster's entry, or else of the settings at its root, unless a target has nearer ones.
func (p *Plan) versionOf(entry *namedCluster, ofRoot, ofHome *settings.Setup) schema.Version {
	switch {
	case entry != nil && entry.Release != 0:
		return p.settings.VersionBy(entry.Release, entry.setup.File.Path+", for "+entry.Name)
	case ofRoot.File.Release == 0, ofHome.File.Release != 0 && disk.IsBelow(ofRoot.Dir, ofHome.Dir):
		return ofHome.Version
	}
	return ofRoot.Version
}

// formClusters leaves a seed in no known cluster, unless it points somewhere, is a helmfile's, or the settings name one.
func (w *worklist) formClusters(links []*link) {
	for _, l := range links {
		if l.target == nil {
			continue
		}
		isNamed := l.target.ID.Cluster != l.cluster
		if !isNamed && len(l.seed.links) == 1 && l.target.Deployer.Tool != deployer.Helmfile {
			l.target.ID.Cluster = render.ClusterID{}
		}
		c := w.clusterOf(l.target.ID.Cluster)
		if !l.isReplaced {
			c.Targets = append(c.Targets, l.target)
		}
		pointer := l.target.Pointer()
		c.isDistinct = c.isDistinct || isNamed || l.cluster.Destination != ""
		if pointer != nil && flux.IsKustomization(pointer.Head) && !pointer.MayDiffer {
			c.kustomizations = append(c.kustomizations, pointer.Head)
			c.isDistinct = c.isDistinct || l.parent.isReplaced || w.layout.pathMentions(l.seed.root, clusterWords())
		}
	}
}

func (w *worklist) clusterOf(id render.ClusterID) *Cluster {
	if w.clusters[id] == nil {
		w.clusters[id] = &Cluster{ID: id}
		w.Clusters = append(w.Clusters, w.clusters[id])
	}
	return w.clusters[id]
}

// clusterOfFile is for one that is applied as it is: that which the settings name, or whose root it lies in.
func (p *Plan) clusterOfFile(path string) render.ClusterID {
	if entry := p.entryFor(path, ""); entry != nil {
		return render.ClusterID{Root: entry.Name}
	}
	return cmp.Or(p.clusters[render.ClusterID{Root: inventory.Dir(path)}], &Cluster{}).ID
}
