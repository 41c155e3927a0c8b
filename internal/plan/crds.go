package plan

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/settings"
)

// This file finds the CRDs of each cluster. None is read, and no target is rendered for one, until a custom kind is met.

var crdWords = []string{engine.CRDKind}

// crds has what was found so far.
type crds struct {
	byText    parallel.Memo[string, []schema.Definition]
	byCluster parallel.Memo[render.ClusterID, rivals]
	ruling    parallel.Memo[kindInCluster, string]
	essences  parallel.Memo[string, cache.Key]
	versions  parallel.Memo[setupAt, []string]
	catalogs  parallel.Memo[folderInCluster, *schema.Catalog]
	named     func() rivals
	// disputed has the kinds for which no CRD rules, since there are several.
	disputed parallel.Set[schema.GroupKind]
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

// worthCaching is the size from which reading a text takes longer than finding it in the cache.
const worthCaching = 16 << 10

// define gives the CRDs in a text.
func (p *Plan) define(text string) []schema.Definition {
	return p.crds.byText.Value(text, func() []schema.Definition {
		if len(text) < worthCaching {
			return engine.CRDs(text)
		}
		// An entry keeps only where each one stands.
		type head struct {
			schema.Definition
			Start, End int
		}
		read := func() (heads []head, _ error) {
			for _, crd := range engine.CRDs(text) {
				h := head{Definition: crd}
				if start := strings.Index(text, crd.Text); start >= 0 {
					h.Text, h.Start, h.End = "", start, start+len(crd.Text)
				}
				heads = append(heads, h)
			}
			return heads, nil
		}
		heads, err := cache.Work[[]head]{Key: p.settings.KeyOfText(text), Do: read}.Through(p.settings.Results)
		if err != nil {
			p.Outputs.Abort(err)
		}
		var crds []schema.Definition
		for _, h := range heads {
			h.Text += text[h.Start:h.End]
			crds = append(crds, h.Definition)
		}
		return crds
	})
}

func (p *Plan) defineAll(texts []string) (crds []schema.Definition) {
	parallel.Each(texts, func(text *string) { p.define(*text) })
	for _, text := range texts {
		crds = append(crds, p.define(text)...)
	}
	return crds
}

func (p *Plan) inFiles(files []*inventory.File, takes func(*inventory.File) bool) []schema.Definition {
	var texts []string
	for _, file := range files {
		if file.CRDTexts != nil && file.About.Template == "" && takes(file) {
			texts = append(texts, file.CRDTexts...)
		}
	}
	return p.defineAll(texts)
}

func (p *Plan) inOutput(output *render.Output) []schema.Definition {
	var texts []string
	for _, document := range output.Documents {
		if strings.Contains(document.Text, engine.CRDKind) {
			texts = append(texts, document.Text)
		}
	}
	return p.defineAll(texts)
}

// inTarget takes the CRDs of its files as they are, unless it renders them.
func (p *Plan) inTarget(t *render.Target) ([]schema.Definition, error) {
	var files []*inventory.File
	mayDefine := p.downloads(t) || p.chartsMention(t, crdWords) || t.Sources.Charts != nil && p.valuesMention(t, crdWords)
	for _, path := range slices.Sorted(maps.Keys(t.Sources.Files)) {
		file := p.Inventory.File(path)
		if file == nil || file.IsTerraform() {
			mayDefine = mayDefine || p.fileMentions(path, crdWords)
		} else if file.CRDTexts != nil {
			files, mayDefine = append(files, file), true
		}
	}
	all := func(*inventory.File) bool { return true }
	if !mayDefine || t.IsPlain {
		return p.inFiles(files, all), nil
	}
	output, err := p.Outputs.Of(t)
	if err != nil {
		return nil, err
	}
	if output.Failure != nil {
		return append(p.inFiles(files, p.isNoPatch), p.inOutput(output)...), nil
	}
	return p.inOutput(output), nil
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
		var mutex sync.Mutex
		byTarget := map[*render.Target][]schema.Definition{}
		targets := cmp.Or(p.clusters[id], &Cluster{}).Targets
		err := parallel.Try(targets, func(t *render.Target) error {
			if t.Basis == render.Spare {
				return nil
			}
			own, err := p.inTarget(t)
			mutex.Lock()
			defer mutex.Unlock()
			byTarget[t] = own
			return err
		})
		for _, t := range targets {
			crds = append(crds, byTarget[t]...)
		}
		return rivalsOf(crds), err
	})
}

// rulingIn gives the text of a cluster's own CRD for a kind, or else of that on which all agree whose cluster may be the same.
func (p *Plan) rulingIn(id render.ClusterID, kind schema.GroupKind) (string, error) {
	return p.crds.ruling.Get(kindInCluster{kind, id}, func() (string, error) {
		own, err := p.inCluster(id)
		if isKnown := id != (render.ClusterID{}); err != nil || isKnown && own[kind] != nil {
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

func (p *Plan) mayBeSameAs(id render.ClusterID) []render.ClusterID {
	none := render.ClusterID{}
	isDistinct := id != none && (p.clusters[id] == nil || p.clusters[id].IsDistinct)
	ids := []render.ClusterID{none}
	for _, c := range p.Clusters {
		if c.ID != none && (id == none || c.ID.Destination == id.Destination && !(isDistinct && c.IsDistinct)) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func (p *Plan) agreedOn(kind schema.GroupKind, texts []string) string {
	text := p.agreed(texts)
	if text == "" && texts != nil {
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
	differs := func(text string) bool { return text != texts[0] && p.essenceOf(text) != p.essenceOf(texts[0]) }
	if texts == nil || slices.ContainsFunc(texts, differs) {
		return ""
	}
	return texts[0]
}

func (p *Plan) essenceOf(text string) cache.Key {
	return p.crds.essences.Value(text, func() cache.Key {
		work := func() (cache.Key, error) { return cache.KeyOf(schema.Essence(text)), nil }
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
