package plan

import (
	"cmp"
	"sync"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rules/gitops"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/settings"
)

// EngineFor gives that for a target's output, whose own CRDs win. What is ignored depends on the sources, so it ignores nothing.
func (p *Plan) EngineFor(t *render.Target, output *render.Output) (engine.Engine, error) {
	setup := p.settings.At(t.Home())
	e, err := setup.Engine()
	e.Release, e.IsReleaseNamed, e.Ignore = cmp.Or(output.Release, t.Server.Release), t.Server.IsNamed, nil
	e.Catalog = p.withOwn(p.catalogOf(folderInCluster{setup: setup, cluster: t.ID.Cluster}), func() []schema.Definition { return p.inOutput(output) })
	return deployedBy(t, e), err
}

func deployedBy(t *render.Target, e engine.Engine) engine.Engine {
	e.Deployer = t.Deployer.Manner()
	return e.With(gitops.Pass())
}

// EngineAt gives that for a file which is judged alone. The folder is a target that deploys it, or nil.
func (p *Plan) EngineAt(file *inventory.File, folder *render.Target) (engine.Engine, error) {
	e, err := file.Setup.Engine()
	place := folderInCluster{file.Setup, inventory.Dir(file.Abs), p.clusterOfFile(file.Abs)}
	if folder != nil {
		place.cluster, e = folder.ID.Cluster, deployedBy(folder, e)
	}
	version := p.VersionAt(file, folder)
	e.Release, e.IsReleaseNamed, e.Catalog = version.Release, version.IsNamed, p.catalogOf(place)
	if file.CRDTexts != nil {
		e.Catalog = p.withOwn(e.Catalog, func() []schema.Definition { return p.defineAll(file.CRDTexts) })
	}
	return e, err
}

// VersionAt gives the one that such an engine goes by.
func (p *Plan) VersionAt(file *inventory.File, folder *render.Target) schema.Version {
	if folder != nil && folder.Server.IsNamed {
		return folder.Server.Version
	}
	return p.versionOf(p.entryFor(file.Abs, ""), file.Setup, file.Setup)
}

// withOwn lets the last of some CRDs for a kind win over a catalog's.
func (p *Plan) withOwn(parent *schema.Catalog, crds func() []schema.Definition) *schema.Catalog {
	crds = sync.OnceValue(crds)
	return &schema.Catalog{Parent: parent, Finds: func(kind schema.GroupKind) (text string, _ error) {
		for _, crd := range crds() {
			if crd.GroupKind == kind && p.isReadable(crd.Text) {
				text = crd.Text
			}
		}
		return text, nil
	}}
}

// folderInCluster is all that decides which CRDs rule. A target has no folder.
type folderInCluster struct {
	setup   *settings.Setup
	dir     string
	cluster render.ClusterID
}

func (p *Plan) catalogOf(place folderInCluster) *schema.Catalog {
	return p.crds.catalogs.Value(place, func() *schema.Catalog {
		e, _ := place.setup.Engine() // the caller has the error
		beside := sync.OnceValue(func() rivals { return rivalsOf(p.inFiles(p.Inventory.In(place.dir), p.isNoPatch)) })
		return &schema.Catalog{Parent: e.Catalog, Finds: func(kind schema.GroupKind) (string, error) {
			if text := p.agreed(beside()[kind]); text != "" {
				return text, nil
			}
			text, err := p.rulingIn(place.cluster, kind)
			if text == "" && place.cluster == (render.ClusterID{}) {
				// Where the repository has several, the user may have named the one that is meant.
				text = p.agreed(p.crds.named()[kind])
			}
			return text, err
		}}
	})
}

func (p *Plan) isNoPatch(file *inventory.File) bool { return p.Role(file.Abs).Patch == nil }

func (p *Plan) namedCRDs() rivals {
	return rivalsOf(p.inFiles(p.Inventory.Named, func(f *inventory.File) bool { return p.isNoPatch(f) && p.Role(f.Abs).Basis != render.Spare }))
}
