package plan

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// This file says which of the repository's controls rule over an object, and how surely.

// side is what is surely deployed together: a known cluster, or else a target, a folder of loose files, or a file that stands alone.
type side struct {
	cluster render.ClusterID
	target  *render.Target
	place   string
}

func (s side) isKnown() bool { return s.cluster != render.ClusterID{} }

func (p *Plan) sideOf(h holder) side {
	switch cluster := p.clusterOfHolder(h); {
	case h.target == nil && p.standsAlone(h):
		return side{place: h.path}
	case cluster != render.ClusterID{}:
		return side{cluster: cluster}
	case h.target != nil:
		return side{target: h.target}
	}
	return side{place: inventory.Dir(h.path)}
}

func (p *Plan) standsAlone(h holder) bool {
	file := p.Inventory.File(h.path)
	return file != nil && file.StandsAlone()
}

// View is the rule.Cluster of one target or file, as the repository has it.
type View struct {
	plan *Plan
	own  *located
	// namespaces is the kind of those.
	namespaces *schema.Resource
	// output is that of a target as it is now, after any repairs. It stands for what the plan has of that.
	output   *render.Output
	contents engine.Contents

	ofOutput parallel.Memo[schema.GroupKind, []rule.Control]
	lists    parallel.Memo[kindInNamespace, []rule.Control]
	apart    parallel.Memo[*located, bool]
	// rivals has the sides that make one of the Namespaces which this one does.
	rivals   func() map[side]bool
	readings parallel.Readings
}

type kindInNamespace struct {
	schema.GroupKind
	namespace string
}

// ViewOf gives nil where no control can have a say in an output, and for one that is not quite what is deployed.
func (p *Plan) ViewOf(t *render.Target, output *render.Output) *View {
	if t.Basis >= render.Spare || output.Gap != nil {
		return nil
	}
	var contents engine.Contents
	for _, document := range output.Documents {
		if !document.SchemaOnly {
			contents.AddDocument(document.Text)
		}
	}
	if !contents.MayControl() && !p.mayBeControlled(t.ID.Cluster) {
		return nil
	}
	v := p.newView(holder{target: t}, t.Server.Release)
	v.output, v.contents = output, contents
	return v
}

// viewpoint is the same for the files that see the same.
type viewpoint struct {
	side
	folder     *render.Target
	dir, stage string
}

// ViewAt is ViewOf for a file that is judged alone. The folder is a target that deploys it, or nil.
func (p *Plan) ViewAt(file *inventory.File, folder *render.Target) *View {
	if !p.HasControls() && p.settings.Cluster == nil {
		return nil
	}
	own := holder{target: folder, path: file.Abs}
	return p.controls.views.Value(viewpoint{p.sideOf(own), folder, inventory.Dir(file.Abs), p.stageOfHolder(own)}, func() *View {
		if !p.mayBeControlled(p.clusterOfHolder(own)) {
			return nil
		}
		return p.newView(own, file.Setup.Version.Release)
	})
}

func (p *Plan) mayBeControlled(cluster render.ClusterID) bool {
	return p.settings.Cluster != nil || p.controls.isControlled.Value(cluster, func() bool { return len(p.inRange(p.controls.holders(), cluster)) > 0 })
}

func (p *Plan) newView(own holder, release schema.Release) *View {
	v := &View{plan: p, own: p.locate(own)}
	v.namespaces = release.Resource("v1", namespaceKind)
	v.rivals = sync.OnceValue(v.findRivals)
	return v
}

// Namespace is as in rule.Cluster.
func (v *View) Namespace() string { return v.plan.namespaceOf(v.own.holder) }

// IsLive is as in rule.Cluster.
func (v *View) IsLive() bool { return false }

// Readings is as in rule.Cluster.
func (v *View) Readings() *parallel.Readings { return &v.readings }

// Excuse is as in rule.Cluster.
func (v *View) Excuse(c rule.Control) {
	v.plan.controls.excused.Add(fmt.Sprintf("admission would refuse some objects as they are written, but the %s %q may change them first", c.Kind, rule.Shorten(c.Name)))
}

// List is as in rule.Cluster.
func (v *View) List(kind *schema.Resource, namespace string) []rule.Control {
	// Most namespaces have none, which is not worth keeping.
	if v.inOutput(kind) == nil && v.listing(kind).in(namespace) == nil {
		return nil
	}
	key := kindInNamespace{schema.GroupKind{Group: kind.Group, Kind: kind.Kind}, strings.Clone(namespace)}
	return v.lists.Value(key, func() []rule.Control {
		controls := slices.DeleteFunc(slices.Clone(v.inOutput(kind)), func(c rule.Control) bool { return namespace != "" && c.Namespace != namespace })
		candidates := v.listing(kind).in(namespace)
		for _, c := range candidates {
			switch {
			case v.output != nil && c.located == v.own, v.isOfOtherStage(c):
			case c.side == v.own.side:
				controls = append(controls, c.Control)
			case v.mayMeet(c):
				met := c.Control
				met.Standing = max(c.Standing, v.standingOf(c, candidates))
				controls = append(controls, met)
			}
		}
		return controls
	})
}

// isOfOtherStage tells quota-dev.yaml from web-prod.yaml, where nothing says that their folder is applied as a whole.
func (v *View) isOfOtherStage(c *held) bool {
	return !v.own.side.isKnown() && v.own.target == nil && AreKnownToDiffer(v.own.stage, c.stage)
}

func (v *View) listing(kind *schema.Resource) *listing {
	return v.plan.listingOf(kind, v.own.cluster)
}

func (v *View) inOutput(kind *schema.Resource) []rule.Control {
	if !v.contents.Has(kind.Kind) {
		return nil
	}
	return v.ofOutput.Value(schema.GroupKind{Group: kind.Group, Kind: kind.Kind}, func() []rule.Control {
		return v.plan.controlsInOutput(v.own.target, v.output, kind)
	})
}

func (v *View) findRivals() map[side]bool {
	all, rivals := v.listing(v.namespaces), map[side]bool{}
	own := slices.Clone(v.inOutput(v.namespaces))
	for _, c := range all.bySide[v.own.side] {
		own = append(own, c.Control)
	}
	for _, c := range own {
		for _, namesake := range all.in(c.Name) {
			rivals[namesake.side] = true
		}
	}
	return rivals
}

// mayMeet takes a control of another side. What names no namespace may be applied to any, so that ties nothing together.
func (v *View) mayMeet(c *held) bool {
	isInDefault := c.Namespace == "default" || c.Namespace == v.plan.namespaceOf(holder{})
	return !isInDefault && !v.rivals()[c.side] && !v.isApart(c.located)
}

// isApart keeps the answer only for two targets, whose sources have to be compared.
func (v *View) isApart(other *located) bool {
	ask := func() bool { return v.plan.areApart(v.own, other) }
	if v.own.target == nil || other.target == nil {
		return ask()
	}
	return v.apart.Value(other, ask)
}

// standingOf takes a control of another side. A name ties it to an object, and a binding has no such tie.
func (v *View) standingOf(c *held, candidates []*held) rule.Standing {
	isBinding := c.Kind == "ValidatingAdmissionPolicyBinding"
	switch {
	case !v.isAgreed(c, candidates), isBinding && (v.own.side.isKnown() || v.own.isExample || c.side.isKnown() && v.plan.knownClusters() > 1):
		return rule.Doubtful
	case isBinding, v.own.side.isKnown(), v.own.isExample:
		return rule.Likely
	}
	return rule.Sure
}

func (p *Plan) knownClusters() int {
	if p.HasCluster(render.ClusterID{}) {
		return len(p.Clusters) - 1
	}
	return len(p.Clusters)
}

// isAgreed is false for a control that comes with its Namespace, where another side makes that Namespace without it.
func (v *View) isAgreed(c *held, candidates []*held) bool {
	if c.Namespace == "" {
		return true
	}
	makers := slices.DeleteFunc(slices.Clone(v.listing(v.namespaces).in(c.Namespace)), func(n *held) bool { return !v.mayMeet(n) })
	lacksIt := func(n *held) bool {
		return !slices.ContainsFunc(candidates, func(other *held) bool { return other.side == n.side && other.Name == c.Name })
	}
	comesWithIt := slices.ContainsFunc(makers, func(n *held) bool { return n.side == c.side })
	return c.Kind == namespaceKind || !comesWithIt || !slices.ContainsFunc(makers, lacksIt)
}
