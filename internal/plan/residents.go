package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds the objects that live in a cluster beside its pointers, so that the names in those can be judged.

// Residents is those of one cluster.
type Residents struct {
	ofKind  func(kind string) *residents
	cluster render.ClusterID
}

// residents has those of one kind. byName is by the cluster too, and everywhere has all of the repository.
type residents struct {
	byCluster  map[render.ClusterID][]render.Known
	byName     map[nameInCluster][]render.Known
	everywhere map[string][]render.Known
}

type nameInCluster struct {
	name    string
	cluster render.ClusterID
}

func (r *residents) add(cluster render.ClusterID, object render.Known) {
	name := nameInCluster{object.Head.Name, cluster}
	r.byCluster[cluster] = append(r.byCluster[cluster], object)
	r.byName[name] = append(r.byName[name], object)
	r.everywhere[name.name] = append(r.everywhere[name.name], object)
}

func matching(namesakes []render.Known, wanted render.Head) []render.Known {
	return slices.DeleteFunc(slices.Clone(namesakes), func(k render.Known) bool {
		return !fits(k, wanted) && !k.MayDiffer && !strings.Contains(k.Head.Namespace, "${")
	})
}

// Get gives nothing where several differ.
func (r *Residents) Get(wanted render.Head) (render.Known, bool) {
	found := matching(r.ofKind(wanted.Kind).byName[nameInCluster{wanted.Name, r.cluster}], wanted)
	differs := func(k render.Known) bool { return !syntax.Equal(k.Get("spec"), found[0].Get("spec")) }
	if len(found) == 0 || slices.ContainsFunc(found, differs) {
		return render.Known{}, false
	}
	return found[0], true
}

// List gives all of a kind.
func (r *Residents) List(kind string) []render.Known { return r.ofKind(kind).byCluster[r.cluster] }

// MayHave reports whether any cluster or file has such an object, since our clusters may be parts of one.
func (r *Residents) MayHave(wanted render.Head) bool {
	return len(matching(r.ofKind(wanted.Kind).everywhere[wanted.Name], wanted)) > 0
}

// hostOf gives the cluster that a link's objects go to.
func (w *worklist) hostOf(l *link) render.ClusterID {
	if entry := w.entryFor(l.seed.start(), l.cluster.Destination); entry != nil {
		return render.ClusterID{Root: entry.Name}
	}
	return l.cluster
}

// settle notes where each pointer lives. Its neighbours are looked for only once a rule asks.
func (w *worklist) settle(seeds []*seed) {
	var links []*link
	for _, s := range seeds {
		if !s.isDropped {
			links = append(links, s.links...)
		}
	}
	for _, l := range links {
		if l.parent != nil {
			own := w.standings[l.target]
			own.host, own.parent = w.hostOf(l.parent), l.parent.target
			w.standings[l.target] = own
		}
	}
	byKind := new(parallel.Memo[string, *residents])
	w.residents = func(kind string) *residents {
		return byKind.Value(kind, func() *residents { return w.findResidents(links, kind) })
	}
}

// findResidents takes the outputs that were searched for pointers, and the files that no such output stands for.
func (w *worklist) findResidents(links []*link, kind string) *residents {
	all := &residents{map[render.ClusterID][]render.Known{}, map[nameInCluster][]render.Known{}, map[string][]render.Known{}}
	for _, l := range links {
		if l.holdings == nil || l.isReplaced {
			continue
		}
		host := w.hostOf(l)
		for _, object := range slices.Concat(l.holdings.pointers, l.holdings.named()) {
			if object.Head.Kind == kind {
				all.add(host, object)
			}
		}
	}
	for _, object := range w.written(kind).named() {
		for _, host := range w.hostsOfFile(object.Path) {
			all.add(host, object)
		}
	}
	return all
}

// hostsOfFile gives none for a file whose objects are known from outputs.
func (w *worklist) hostsOfFile(path string) (ids []render.ClusterID) {
	if w.users[path] == nil {
		return []render.ClusterID{cmp.Or(w.clusterOfFile(path), render.ClusterID{Root: inventory.Dir(path)})}
	}
	for _, l := range w.users[path] {
		if l.holdings == nil || l.target.IsPlain {
			ids = append(ids, w.hostOf(l))
		}
	}
	return ids
}

func (h *holdings) named() (objects []render.Known) {
	for _, name := range slices.Sorted(maps.Keys(h.byName)) {
		objects = append(objects, h.byName[name]...)
	}
	return objects
}

// Beside gives the objects that live where a target's pointer does.
func (p *Plan) Beside(t *render.Target) *Residents {
	return &Residents{p.residents, p.standings[t].host}
}

// TargetsIn gives all of a cluster.
func (p *Plan) TargetsIn(id render.ClusterID) []*render.Target {
	return cmp.Or(p.clusters[id], &Cluster{}).Targets
}
