package plan

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/settings"
)

// This file finds the CRDs of each cluster. None is read, and no target is rendered for one, until a custom kind is met.

// crds has what was found so far.
type crds struct {
	*crdTexts
	byCluster parallel.Memo[render.ClusterID, rivals]
	ruling    parallel.Memo[kindInCluster, string]
	versions  parallel.Memo[setupAt, []string]
	catalogs  parallel.Memo[folderInCluster, *schema.Catalog]
	named     func() rivals
	// disputed has the kinds for which no CRD rules, since there are several.
	disputed parallel.Set[schema.GroupKind]
}

// crdTexts has what goes by a text alone, and so serves the plan of a commit too.
type crdTexts struct {
	byText   parallel.Memo[string, []schema.Definition]
	essences parallel.Memo[string, cache.Key]
}

type kindInCluster struct {
	schema.GroupKind
	cluster render.ClusterID
}

type setupAt struct {
	setup   *settings.Setup
	release schema.Release
}

// rivals has the distinct texts of the CRDs for each kind.
type rivals map[schema.GroupKind][]string

func rivalsOf(crds []schema.Definition) rivals {
	r := rivals{}
	for _, crd := range crds {
		if !slices.Contains(r[crd.GroupKind], crd.Text) {
			r[crd.GroupKind] = append(r[crd.GroupKind], crd.Text)
		}
	}
	return r
}

// isApplied reports whether a file is deployed as it is, with no target.
func (p *Plan) isApplied(file *inventory.File) bool {
	role := p.Role(file.Abs)
	return role.Basis != render.Spare && role.Patch == nil && !role.IsListed && role.Folders == nil && !p.isInChartsCRDs(file.Abs)
}

func (p *Plan) isInChartsCRDs(path string) bool {
	return len(p.readers.direct(path)) > 0 && strings.Contains(filepath.ToSlash(path), "/crds/")
}

// inCluster takes the zero ID for all that is in no known one.
func (p *Plan) inCluster(id render.ClusterID) (rivals, error) {
	return p.crds.byCluster.Get(id, func() (rivals, error) {
		crds := p.inFiles(p.Inventory.All, func(f *inventory.File) bool { return p.isApplied(f) && p.clusterOfFile(f.Abs) == id })
		targets := cmp.Or(p.clusters[id], &Cluster{}).Targets
		targets = slices.DeleteFunc(slices.Clone(targets), func(t *render.Target) bool { return t.Basis == render.Spare })
		ofTargets, err := parallel.Map(targets, p.inTarget)
		crds = append(crds, slices.Concat(ofTargets...)...)
		return rivalsOf(crds), err
	})
}

// rulingIn gives the text of a cluster's own CRD for a kind, or else of that on which all agree whose cluster may be the same.
func (p *Plan) rulingIn(id render.ClusterID, kind schema.GroupKind) (string, error) {
	return p.crds.ruling.Get(kindInCluster{kind, id}, func() (string, error) {
		own, err := p.inCluster(id)
		if isKnown := id != (render.ClusterID{}); err != nil || isKnown && p.readable(own[kind]) != nil {
			return p.agreedOn(kind, own[kind]), err
		}
		var texts []string
		for _, other := range p.mayBeSameAs(id) {
			theirs, err := p.inCluster(other)
			if err != nil {
				return "", err
			}
			texts = append(texts, theirs[kind]...)
		}
		return p.agreedOn(kind, texts), nil
	})
}

// isReadable is false for a CRD with a syntax error in a schema, which its head does not show.
func (p *Plan) isReadable(text string) bool { return p.essenceOf(text) != cache.Key{} }

func (p *Plan) readable(texts []string) (readable []string) {
	for _, text := range texts {
		if p.isReadable(text) {
			readable = append(readable, text)
		}
	}
	return readable
}

func (p *Plan) mayBeSameAs(id render.ClusterID) []render.ClusterID {
	none := render.ClusterID{}
	own := cmp.Or(p.clusters[id], &Cluster{ID: id, isDistinct: true})
	ids := []render.ClusterID{none}
	for _, other := range p.Clusters {
		if other.ID != none && (id == none || !own.isApartFrom(other)) {
			ids = append(ids, other.ID)
		}
	}
	return ids
}

func (p *Plan) agreedOn(kind schema.GroupKind, texts []string) string {
	text := p.agreed(texts)
	if text == "" && p.readable(texts) != nil {
		p.crds.disputed.Add(kind)
	}
	return text
}

// IsDisputed reports whether an "apiVersion kind" was found to have CRDs that differ.
func (p *Plan) IsDisputed(typeName string) bool {
	apiVersion, kind, _ := strings.Cut(typeName, " ")
	group, _ := schema.SplitAPIVersion(apiVersion)
	return p.crds.disputed.Has(schema.GroupKind{Group: group, Kind: kind})
}

// agreed gives "" unless some CRDs all say the same.
func (p *Plan) agreed(texts []string) string {
	texts = p.readable(texts)
	differs := func(text string) bool { return p.essenceOf(text) != p.essenceOf(texts[0]) }
	if texts == nil || slices.ContainsFunc(texts, differs) {
		return ""
	}
	return texts[0]
}

func (p *Plan) essenceOf(text string) cache.Key {
	return p.crds.essences.Value(text, func() cache.Key {
		work := func() (cache.Key, error) { return schema.Essence(text), nil }
		key, err := cache.Work[cache.Key]{Key: p.settings.KeyOfText(text), Do: work}.Through(p.settings.Results)
		if err != nil {
			p.Outputs.Abort(err)
		}
		return key
	})
}

// apiVersions is what a chart is told of its cluster. It is needed before any render, so only CRDs in files count.
func (p *Plan) apiVersions(setup *settings.Setup, release schema.Release) []string {
	return p.crds.versions.Value(setupAt{setup, release}, func() []string {
		crds := p.inFiles(p.Inventory.All, func(f *inventory.File) bool { return !p.layout.isTestFile(f.Abs) && p.layout.toolOf(f.Abs) == "" })
		if e, err := setup.Engine(); err == nil {
			crds = append(crds, e.Catalog.Definitions()...)
		}
		return slices.Compact(slices.Sorted(slices.Values(slices.Concat(release.APIVersions(), schema.APIVersionsOf(crds)))))
	})
}

// APIVersions is the same for a file's setup.
func (p *Plan) APIVersions(file *inventory.File) []string {
	return p.apiVersions(p.settings.At(file.Abs), file.Setup.Version.Release)
}
