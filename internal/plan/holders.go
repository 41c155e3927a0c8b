package plan

import (
	"cmp"
	"slices"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/source"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds the controls that a repository deploys. No file is read again, and no target is rendered, until a rule asks for their kind.

// controls has what was found so far.
type controls struct {
	// holders has those of the objects that let admission refuse anything.
	holders      func() []holder
	byKind       parallel.Memo[string, []holder]
	read         parallel.Memo[kindInHolder, []*held]
	excerpts     parallel.Memo[string, []engine.Excerpt]
	byCluster    parallel.Memo[kindInCluster, *listing]
	views        parallel.Memo[viewpoint, *View]
	isControlled parallel.Memo[render.ClusterID, bool]
	places       parallel.Memo[*syntax.Node, source.Place]
	located      parallel.Memo[holder, *located]
	stages       parallel.Memo[string, string]
	excused      parallel.Set[string]
}

// holder is what deploys some objects: a target, a loose file, or a file of a plain target.
type holder struct {
	target *render.Target
	path   string
	// isOfNamespace is set where it stands for the Namespace that the target's deployer makes.
	isOfNamespace bool
}

type kindInHolder struct {
	schema.GroupKind
	holder
}

const namespaceKind = "Namespace"

// HasControls reports whether the repository may deploy any, other than with a chart's own values.
func (p *Plan) HasControls() bool { return len(p.controls.holders()) > 0 }

// holdersOf goes by the text of the sources.
func (p *Plan) holdersOf(fits func(engine.Contents) bool) (holders []holder) {
	for _, file := range p.Inventory.All {
		if !fits(file.Contents) || file.About.Template != "" || file.About.Unclaimed {
			continue
		}
		role := p.Role(file.Abs)
		for _, folder := range role.Folders {
			if folder.Basis != render.Spare {
				holders = append(holders, holder{target: folder, path: file.Abs})
			}
		}
		if file.IsPipe() || !role.IsUnlisted && p.IsLoose(file.Abs) {
			holders = append(holders, holder{path: file.Abs})
		}
	}

	ofTargets, _ := parallel.Map(p.Targets, func(t *render.Target) (own []holder, _ error) {
		// A chart that is only tried is a product, and no part of any cluster.
		if t.Basis == render.Spare || t.IsOwnSet() && t.ID.Cluster == (render.ClusterID{}) {
			return nil, nil
		}
		if t.NamespaceMetadata.Node != nil && fits(p.scout.contentsOfNamespace(t)) {
			own = append(own, holder{target: t, isOfNamespace: true})
		}
		if !t.IsPlain && p.scout.mayHold(t, fits) {
			own = append(own, holder{target: t})
		}
		return own, nil
	})
	return append(holders, slices.Concat(ofTargets...)...)
}

func (p *Plan) clusterOfHolder(h holder) render.ClusterID {
	if h.target != nil {
		return h.target.ID.Cluster
	}
	return p.clusterOfFile(h.path)
}

// namespaceOf gives that of a holder's objects which name none.
func (p *Plan) namespaceOf(h holder) string {
	switch {
	case h.target != nil && h.target.Deployer.Namespace != "":
		return h.target.Deployer.Namespace
	case p.settings.Cluster != nil && (h.target == nil || !h.target.IsOwnSet()):
		return p.settings.Cluster.Namespace
	}
	return "default"
}

// held is a control with what deploys it.
type held struct {
	rule.Control
	*located
}

// listing has the controls of one kind that may be in one cluster.
type listing struct {
	all         []*held
	byNamespace map[string][]*held
	bySide      map[side][]*held
}

func (l *listing) in(namespace string) []*held {
	if namespace == "" {
		return l.all
	}
	return l.byNamespace[namespace]
}

func (p *Plan) listingOf(kind *schema.Resource, cluster render.ClusterID) *listing {
	name := schema.GroupKind{Group: kind.Group, Kind: kind.Kind}
	return p.controls.byCluster.Value(kindInCluster{name, cluster}, func() *listing {
		holders := p.controls.byKind.Value(kind.Kind, func() []holder {
			return p.holdersOf(func(c engine.Contents) bool { return c.Has(kind.Kind) })
		})
		found, _ := parallel.Map(p.inRange(holders, cluster), func(h holder) ([]*held, error) { return p.heldBy(h, kind), nil })

		l := &listing{slices.Concat(found...), map[string][]*held{}, map[side][]*held{}}
		for _, c := range l.all {
			l.byNamespace[c.Namespace], l.bySide[c.side] = append(l.byNamespace[c.Namespace], c), append(l.bySide[c.side], c)
		}
		return l
	})
}

func (p *Plan) heldBy(h holder, kind *schema.Resource) []*held {
	return p.controls.read.Value(kindInHolder{schema.GroupKind{Group: kind.Group, Kind: kind.Kind}, h}, func() (own []*held) {
		for _, c := range p.controlsOf(h, kind) {
			own = append(own, &held{c, p.locate(h)})
		}
		return own
	})
}

// inRange leaves out those of the clusters that are surely others.
func (p *Plan) inRange(holders []holder, cluster render.ClusterID) []holder {
	if len(holders) == 0 {
		return nil
	}
	isInRange := map[render.ClusterID]bool{cluster: true}
	for _, id := range p.mayBeSameAs(cluster) {
		isInRange[id] = true
	}
	return slices.DeleteFunc(slices.Clone(holders), func(h holder) bool { return !isInRange[p.clusterOfHolder(h)] })
}

func (p *Plan) controlsOf(h holder, kind *schema.Resource) []rule.Control {
	switch {
	case h.isOfNamespace:
		return p.madeNamespace(h.target, kind)
	case h.path != "":
		return p.controlsInFile(h, kind)
	}
	output, err := p.Outputs.Of(h.target)
	if err != nil {
		p.Outputs.Abort(err)
		return nil
	}
	return p.controlsInOutput(h.target, output, kind)
}

func (p *Plan) madeNamespace(t *render.Target, kind *schema.Resource) []rule.Control {
	if kind.Group != "" {
		return nil
	}
	name, metadata := t.Deployer.Namespace, t.NamespaceMetadata
	c := rule.Control{Kind: namespaceKind, Name: name, Namespace: name, Metadata: metadata.Node, Place: p.tracerOf(metadata.Doc), Readings: new(parallel.Readings)}
	if t.Pointer().MayDiffer {
		c.Standing = rule.Doubtful
	}
	return []rule.Control{c}
}

// usualKinds are read from a file in one go, since admission asks for most of them once it asks for one.
var usualKinds = append([]string{namespaceKind, "ValidatingAdmissionPolicy"}, engine.RefusingKinds...)

// excerptsOf gives the documents of a file that may hold a kind.
func (p *Plan) excerptsOf(file *inventory.File, kind string) []engine.Excerpt {
	if !slices.Contains(usualKinds, kind) {
		return p.readExcerpts(file, []string{kind})
	}
	usual := p.controls.excerpts.Value(file.Abs, func() []engine.Excerpt { return p.readExcerpts(file, usualKinds) })
	return slices.DeleteFunc(slices.Clone(usual), func(e engine.Excerpt) bool { return !e.Has(kind) })
}

// readExcerpts gives no error, since a file that cannot be read fails its own check.
func (p *Plan) readExcerpts(file *inventory.File, kinds []string) []engine.Excerpt {
	content, err := p.Inventory.Open(file)
	if err != nil {
		return nil
	}
	defer content.Close()
	excerpts, _ := engine.DocumentsWith(content.Reader(), kinds)
	return excerpts
}

func (p *Plan) controlsInFile(h holder, kind *schema.Resource) (controls []rule.Control) {
	file := p.Inventory.File(h.path)
	name := p.Inventory.Name(h.path)
	if file.IsStream {
		name = file.About.Name
	}
	for _, excerpt := range p.excerptsOf(file, kind.Kind) {
		for _, object := range render.NewFile(h.path, []byte(excerpt.Text)).Objects() {
			place := func(n *syntax.Node) source.Place {
				spot := object.Doc.Value(n).Spot()
				return (&source.Text{File: name, Content: spot.File.Text}).Place(spot.Start, spot.End).From(excerpt.Start)
			}
			if c, isOfKind := p.controlOf(h, object.Node, kind); isOfKind {
				c.Place = place
				controls = append(controls, c)
			}
		}
	}
	return controls
}

func (p *Plan) controlsInOutput(t *render.Target, output *render.Output, kind *schema.Resource) (controls []rule.Control) {
	for index, document := range output.Documents {
		if document.SchemaOnly || !engine.MayHold(document.Text, kind.Kind) {
			continue
		}
		for _, object := range render.ObjectsOf([]*render.Document{output.Object(index).Doc}) {
			c, isOfKind := p.controlOf(holder{target: t}, object.Node, kind)
			if output.Gap != nil || document.IsGuess || document.IsPartial {
				c.Standing = rule.Doubtful
			} else if t.Deployer.Tool == deployer.Terraform {
				c.Standing = standingInModule(document, object, kind)
			}
			if isOfKind {
				c.Place = p.tracerOf(object.Doc)
				controls = append(controls, c)
			}
		}
	}
	return controls
}

// standingInModule takes a control that Terraform deploys. One expression may stand for two namespaces, and two for one,
// so the LimitRange that satisfies a quota may not be seen.
func standingInModule(document render.Rendered, object render.Value, kind *schema.Resource) rule.Standing {
	switch {
	case document.HasUnknowns, document.MayLack(object.Node):
		return rule.Doubtful
	case kind.Kind == "ResourceQuota":
		return rule.Likely
	}
	return rule.Sure
}

// controlOf fails for an object of another kind, and for one that is never sent.
func (p *Plan) controlOf(h holder, object *syntax.Node, kind *schema.Resource) (rule.Control, bool) {
	head := render.HeadOf(object)
	isSent := h.target == nil || h.target.Deployer.Sends(object)
	if head.Kind != kind.Kind || head.Group() != kind.Group || head.Name == "" || !isSent {
		return rule.Control{}, false
	}
	c := rule.Control{Kind: head.Kind, Name: head.Name, Node: object, Metadata: object.Get("metadata"), Readings: new(parallel.Readings)}
	switch {
	case kind.Kind == namespaceKind && kind.Group == "":
		c.Namespace = c.Name
	case kind.Namespaced, kind.ScopeUnknown:
		c.Namespace = cmp.Or(head.Namespace, p.namespaceOf(h))
	}
	return c, true
}

// tracerOf gives the user's own line behind each value of a document. It may render again.
func (p *Plan) tracerOf(doc *render.Document) func(*syntax.Node) source.Place {
	return func(n *syntax.Node) source.Place {
		return p.controls.places.Value(n, func() source.Place {
			spot := doc.Value(n).Spot()
			if spot.File.Anchor != nil {
				spot = *spot.File.Anchor
			}
			return (&source.Text{File: p.Inventory.Name(spot.File.Path), Content: spot.File.Text}).Place(spot.Start, spot.End)
		})
	}
}

// Excuses tells of each control that has kept a refusal from being reported.
func (p *Plan) Excuses() []string { return slices.Sorted(slices.Values(p.controls.excused.Members())) }
