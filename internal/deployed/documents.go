package deployed

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/across"
	"github.com/kubetrue/kubetrue/internal/rules/builtin"
	"github.com/kubetrue/kubetrue/internal/rules/terraform"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// inspected is all that the verdict on a document alone depends on. A catalog belongs to one setup.
type inspected struct {
	text string
	// file is set only where a comment in it may name a schema.
	file    string
	catalog *schema.Catalog
	release schema.Release
	// provider is set where the document goes through Terraform's.
	provider *terraform.Target
}

// member is one document of a target's output, with its verdict.
type member struct {
	render.Rendered
	index   int
	key     inspected
	found   engine.Inspection
	reduced across.Source
}

// judgeDocuments judges each alone, which many targets share, and then beside the others and its earlier self.
func (v *verdict) judgeDocuments() error {
	if v.output.Failure != nil {
		return nil
	}
	members, err := v.inspectAll()
	if err != nil {
		return err
	}

	history, err := v.history()
	if err != nil {
		return err
	}

	index := v.indexOf(members)
	for _, m := range members {
		if history != nil || index.HasComplaint(&m.reduced) {
			e := v.engineFor(m).With(index.Pass(&m.reduced))
			e.History = withoutChance(history, m.From)
			m.found, err = e.Inspect(m.key.file, m.Text)
		}
		if err != nil {
			return err
		}
		v.add(m)
	}
	return nil
}

func (v *verdict) inspectAll() (members []*member, err error) {
	e := v.engine()
	for index, document := range v.output.Documents {
		if document.SchemaOnly {
			continue
		}
		m := &member{Rendered: document, index: index, key: inspected{text: document.Text, catalog: e.Catalog, release: e.Release}}
		if e.Borrow != nil && document.From.Anchor == nil {
			m.key.file = document.From.Path
		}
		if document.Via != render.ViaKubectl {
			m.key.provider = v.Provider
		}
		m.found, err = v.state.inspections.Get(m.key, func() (engine.Inspection, error) { return v.engineFor(m).Inspect(m.key.file, m.Text) })
		if err != nil {
			return nil, err
		}
		members = append(members, m)
	}
	return members, nil
}

func (v *verdict) engine() engine.Engine {
	e := v.state.engines[v.number]
	e.Release = cmp.Or(v.output.Release, e.Release)
	return e
}

func (v *verdict) engineFor(m *member) engine.Engine {
	e := v.engine()
	if m.key.provider != nil {
		return e.With(m.key.provider.Pass())
	}
	return e
}

func (v *verdict) indexOf(members []*member) *across.Index {
	// Values that are not known may add any port or key.
	if v.output.Gap != nil {
		return across.NewIndex(across.Target, nil)
	}
	var sources []*across.Source
	for _, m := range members {
		m.reduced.Name = v.nameOf(m.From)
		m.reduced.Add(m.found.Objects)
		sources = append(sources, &m.reduced)
	}
	return across.NewIndex(across.Target, sources)
}

// history gives nil where the output is not quite what will be deployed.
func (v *verdict) history() (rule.History, error) {
	if v.state.HistoryOf == nil || v.Basis == render.Superseded {
		return nil, nil
	}
	if gap := v.output.Gap; gap != nil {
		left := finding.Unchecked{File: v.state.Sources.Name(v.Home()), Reason: finding.NotCompared, Message: v.Name() + " is not checked as an update, since " + gap.Why}
		v.counts.Unchecked = append(v.counts.Unchecked, left)
		return nil, nil
	}
	return v.state.HistoryOf(v.Unit)
}

// withoutChance leaves out the kinds that are fixed as a whole, if their template gives another text in each release.
func withoutChance(history rule.History, template *render.File) rule.History {
	if history == nil {
		return nil
	}
	return func(s *rule.Subject) *rule.Earlier {
		isFixedAsAWhole := slices.Contains([]string{"Job", "Pod", "Secret", "ConfigMap"}, s.Kind)
		if isFixedAsAWhole && chance().MatchString(template.Text) {
			return nil
		}
		return history(s)
	}
}

var chance = lazy.Regexp(`\{\{[^}]*\b(Release\.Revision|rand[A-Z]\w+|uuidv4|now|lookup|gen[A-Z]\w+)\b`)

// add takes in a member's counts and problems.
func (v *verdict) add(m *member) {
	found := &m.found
	v.counts.Add(finding.Result{Documents: found.Documents, Partly: found.Partly, Skipped: found.Skipped, Unknown: found.Unknown})
	for _, kind := range slices.Sorted(maps.Keys(found.Unknown)) {
		v.counts.Unchecked = append(v.counts.Unchecked, finding.WithoutSchema(v.nameOf(m.From), kind))
	}

	for i := range found.Findings {
		fault := &found.Faults[i]
		isUnsure := m.HasUnknowns && hangsOnUnknown(found.Document, fault)
		isBesideThePoint := fault.Rule == builtin.ApplySize && !v.goesThroughKubectl()
		if isUnsure && found.Document.Root == nil {
			why := "a document is no YAML as long as its variables are not filled in"
			v.counts.Unchecked = append(v.counts.Unchecked, finding.Unchecked{File: v.nameOf(m.From), Reason: finding.NotRendered, Message: why})
		}
		if isUnsure || isBesideThePoint {
			continue
		}
		severity := found.Findings[i].Severity
		if provider := m.key.provider; provider != nil {
			severity = provider.Weigh(fault, found.Findings[i].Path, m.Via == render.ViaProvider, m.Computed)
		}
		if severity != "" {
			p := v.trace(m.index, found, i)
			p.Severity = severity
			v.problems = append(v.problems, p)
		}
	}
}

// goesThroughKubectl reports whether the target is a kustomization that no other tool deploys.
func (v *verdict) goesThroughKubectl() bool {
	_, isRecipe := v.Target.(*render.Recipe)
	return isRecipe && len(v.output.Uses) == 0 && v.Provider == nil
}
