package plan

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/appset"
	"github.com/kubetrue/kubetrue/internal/render/argo"
	"github.com/kubetrue/kubetrue/internal/render/flux"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// pointerFiles gives a seed for each plain file that holds one.
func (w *worklist) pointerFiles() (seeds []*seed) {
	for _, file := range w.Inventory.All {
		reach := reachOfFile(file)
		if reach == reachesNothing || file.IsPipe() || file.About.InChart || file.About.Template != "" || w.layout.toolOf(file.Abs) != "" {
			continue
		}
		if _, err := w.files.Read(file.Abs); err != nil {
			left := finding.Unchecked{File: w.Inventory.Name(file.Abs), Reason: finding.NotRendered, Message: "what it deploys is not followed: " + err.Error()}
			w.Unchecked = append(w.Unchecked, left)
			continue
		}
		s := &seed{form: pointerFile, label: w.Inventory.Name(file.Abs), home: file.Abs, root: inventory.Dir(file.Abs), basis: render.Conventional}
		s.isTestData = w.layout.isTestFile(file.Abs)
		// A Kustomization or an Application may well be applied by hand.
		if reach == reachesCharts && w.layout.isStray(file.Abs) {
			s.basis = render.Spare
		}
		seeds = append(seeds, s)
		w.usesFlux = w.usesFlux || slices.ContainsFunc(file.Marked, func(name schema.TypeName) bool {
			return flux.IsKustomization(render.Head{APIVersion: name.APIVersion, Kind: name.Kind})
		})
	}
	return seeds
}

// open finds what a link holds.
func (w *worklist) open(l *link) error {
	t := l.target
	switch {
	case l.holdings != nil:
	case t == nil:
		l.holdings = w.holdingsOfFile(l.seed.home)
	case t.IsPlain:
		l.holdings = w.holdingsOfFolder(t)
	case w.scout.reachOf(t) != reachesNothing:
		output, err := w.Outputs.Of(t)
		if err != nil {
			return err
		}
		l.wasRendered = true
		if output.Failure == nil {
			l.holdings = holdingsOf(t, output, l.parent == nil && l.seed.isGuess)
		}
	}
	return nil
}

// follow plans what a pointer deploys. It may be called from several goroutines.
func (w *worklist) follow(object render.Known, parent *link) (children []*link) {
	name := strings.TrimPrefix(object.Head.Namespace+"/"+object.Head.Name, "/")
	given := new(answers)
	pointer := render.Pointer{
		Known: object, Files: w.files, IsIgnored: w.Inventory.IsIgnored,
		// Clusters have objects of the same name, so the label says where it all starts.
		Label: object.Head.Kind + " " + syntax.Clip(name, 200) + " from " + parent.seed.label,
		Find: func(kind, namespace, name string) (render.Known, bool) {
			found, isKnown := w.find(render.Head{Kind: kind, Namespace: namespace, Name: name}, object, parent)
			given.addObject(found, isKnown)
			return found, isKnown
		},
		Checkouts: render.Checkouts{Means: w.Outputs.Means, Sources: w.Sources},
		Installed: func(tool deployer.Tool) deployer.Installation {
			given.tools.Add(tool)
			return w.installed(tool, parent)
		},
		All: func(kind string) []render.Known {
			all := w.nearestFirst(w.written(kind).named(), object, parent)
			given.addList(all)
			return all
		},
	}
	for _, t := range targetsOf(pointer) {
		if t == nil {
			continue
		}
		if parent.seed.basis == render.Spare {
			t.Basis = render.Spare
		}
		child := &link{target: t, seed: parent.seed, parent: parent, answers: given, cluster: clusterAfter(parent.cluster, t.Deployer)}
		w.place(child)
		children = append(children, child)
	}
	return children
}

// targetsOf gives a nil one for a mere patch of a pointer.
func targetsOf(p render.Pointer) []*render.Target {
	switch {
	case flux.IsKustomization(p.Head):
		return []*render.Target{flux.Kustomization(p)}
	case flux.IsRelease(p.Head):
		return []*render.Target{flux.Release(p)}
	case argo.IsApplicationSet(p.Head):
		return []*render.Target{appset.Target(p)}
	}
	return argo.Application(p)
}
