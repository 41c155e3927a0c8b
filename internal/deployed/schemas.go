package deployed

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/schema"
)

func (j *Job) apiVersionsOf(e *engine.Engine, release schema.Release) []string {
	custom := j.customVersions.Value(e, e.Catalog.APIVersions)
	return j.apiVersions.Value(engineAt{e, release}, func() []string {
		names := slices.Concat(release.APIVersions(), custom)
		slices.Sort(names)
		return slices.Compact(names)
	})
}

type engineAt struct {
	engine  *engine.Engine
	release schema.Release
}

// learnCRDs lets the CRDs that a target renders serve all inputs that have no other. For its own objects they always win.
func (j *Job) learnCRDs() error {
	j.engines = make([]engine.Engine, len(j.Units))
	for number, unit := range j.Units {
		e, err := j.Sources.EngineAt(unit.Home())
		if err != nil {
			return err
		}
		j.engines[number] = *e
		j.apiVersionsOf(e, e.Release)
	}
	asked := j.first.asked()
	rendered := make([][]schema.Definition, len(j.Units))
	var parsed parallel.Memo[string, []schema.Definition]
	parallel.Each(asked, func(v **verdict) { rendered[(*v).number] = (*v).definitions(&parsed) })

	// Targets with the same CRDs share a catalog, so that those are compiled once.
	type rivals struct {
		parent *schema.Catalog
		texts  string
	}
	children := map[rivals]*schema.Catalog{}
	for _, v := range asked {
		shared := j.engines[v.number].Catalog
		own := addNew(shared, rendered[v.number])
		if own == nil {
			continue
		}
		var texts strings.Builder
		for _, crd := range own {
			texts.WriteString(crd.Text)
		}
		key := rivals{shared, texts.String()}
		if children[key] == nil {
			children[key] = &schema.Catalog{Parent: shared}
			children[key].Add(own...)
		}
		j.engines[v.number].Catalog = children[key]
	}
	return nil
}

func (v *verdict) definitions(parsed *parallel.Memo[string, []schema.Definition]) (crds []schema.Definition) {
	for _, document := range v.output.Documents {
		if strings.Contains(document.Text, engine.CRDKind) {
			found := parsed.Value(document.Text, func() []schema.Definition { return engine.CRDs(document.Text) })
			crds = append(crds, found...)
		}
	}
	return crds
}

// addNew adds the CRDs of kinds that a catalog lacks, and gives those for which it has another.
func addNew(catalog *schema.Catalog, crds []schema.Definition) (others []schema.Definition) {
	for _, crd := range crds {
		same, hasKind := catalog.Has(crd)
		if !hasKind {
			catalog.Add(crd)
		} else if !same {
			others = append(others, crd)
		}
	}
	return others
}
