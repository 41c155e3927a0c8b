package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds the objects that live in a cluster beside its pointers, so that the names in those can be judged.

// Residents is those of one cluster.
type Residents struct {
	all    *residents
	byKind map[string][]render.Known
	byName map[render.Head][]render.Known
}

// residents has them for each cluster, and everywhere has all of the repository.
type residents struct {
	byCluster  map[render.ClusterID]*Residents
	everywhere *Residents
}

func (r *Residents) add(object render.Known) {
	if r.byKind == nil {
		r.byKind, r.byName = map[string][]render.Known{}, map[render.Head][]render.Known{}
	}
	name := render.Head{Kind: object.Head.Kind, Name: object.Head.Name}
	r.byKind[name.Kind], r.byName[name] = append(r.byKind[name.Kind], object), append(r.byName[name], object)
}

func (r *Residents) matching(wanted render.Head) []render.Known {
	namesakes := slices.Clone(r.byName[render.Head{Kind: wanted.Kind, Name: wanted.Name}])
	return slices.DeleteFunc(namesakes, func(k render.Known) bool {
		return !fits(k, wanted) && !k.MayDiffer && !strings.Contains(k.Head.Namespace, "${")
	})
}

// Get gives nothing where several differ.
func (r *Residents) Get(wanted render.Head) (render.Known, bool) {
	found := r.matching(wanted)
	differs := func(k render.Known) bool { return !syntax.Equal(k.Get("spec"), found[0].Get("spec")) }
	if len(found) == 0 || slices.ContainsFunc(found, differs) {
		return render.Known{}, false
	}
	return found[0], true
}

// List gives all of a kind.
func (r *Residents) List(kind string) []render.Known { return r.byKind[kind] }

// MayHave reports whether any cluster or file has such an object, since our clusters may be parts of one.
func (r *Residents) MayHave(wanted render.Head) bool {
	return len(r.all.everywhere.matching(wanted)) > 0
}

func (all *residents) of(id render.ClusterID) *Residents {
	if all.byCluster[id] == nil {
		all.byCluster[id] = &Residents{all: all}
	}
	return all.byCluster[id]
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
	w.residents = sync.OnceValue(func() *residents { return w.findResidents(links) })
}

// findResidents takes the outputs that were searched for pointers, and the files that no such output stands for.
func (w *worklist) findResidents(links []*link) *residents {
	all := &residents{byCluster: map[render.ClusterID]*Residents{}, everywhere: new(Residents)}
	add := func(id render.ClusterID, objects ...render.Known) {
		for _, object := range objects {
			all.of(id).add(object)
			all.everywhere.add(object)
		}
	}
	for _, l := range links {
		all.of(w.hostOf(l))
		if l.holdings != nil && !l.isReplaced {
			add(w.hostOf(l), l.holdings.pointers...)
			add(w.hostOf(l), l.holdings.named()...)
		}
	}
	for _, object := range w.written().named() {
		for _, id := range w.hostsOfFile(object.Path) {
			add(id, object)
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
	return p.residents().byCluster[p.standings[t].host]
}

// TargetsIn gives all of a cluster.
func (p *Plan) TargetsIn(id render.ClusterID) []*render.Target {
	return cmp.Or(p.clusters[id], &Cluster{}).Targets
}
