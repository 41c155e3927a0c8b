package deployed

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/across"
	"github.com/kubetrue/kubetrue/internal/rules/admission"
	"github.com/kubetrue/kubetrue/internal/rules/terraform"
)

// member is one document of a target's output, with its verdict.
type member struct {
	render.Rendered
	index int
	found engine.Inspection
	// reduced is its part in the index of the target.
	reduced across.Source
	// skipsLogic is set once it is known that, alone, it has no fault of that stage.
	skipsLogic bool
	// isMoot, if set, is true of a finding that hangs on the name which we have invented for the release.
	isMoot func(*finding.Finding, *rule.Fault) bool
}

// inspectAll judges each document alone, which many targets share, and then beside the others and its earlier self.
func (v *review) inspectAll() (members []*member, err error) {
	if v.output.Failure != nil {
		return nil, nil
	}
	e, err := v.state.Plan.EngineFor(v.Target, v.output)
	if err != nil {
		return nil, err
	}
	for index, document := range v.output.Documents {
		if !document.SchemaOnly && !v.isSkipped(index) {
			members = append(members, &member{Rendered: document, index: index})
		}
	}
	if err := v.inspectAlone(e, members); err != nil {
		return nil, err
	}
	history, err := v.history()
	if err != nil {
		return nil, err
	}

	index, cluster := v.indexOf(members), v.state.Live.Beside(v.state.Plan.ViewOf(v.Target, v.output), v.Target)
	for _, name := range index.TooLarge {
		v.counts.Unchecked = append(v.counts.Unchecked, finding.TooManyObjects(name, across.MaxObjects))
	}
	for _, m := range members {
		history := history
		// Where an object cannot be changed, the provider makes a typed resource anew.
		if history != nil && (m.Via == render.ViaTyped || v.state.History.HadJustSo(v.Target, m.Text)) {
			history = nil
		}
		own := v.engineFor(e, m).With(index.Pass(&m.reduced))
		own.History = withoutChance(history, m.From)
		if history == nil && m.skipsLogic {
			own = own.Without(rule.Logic)
		}
		if !m.IsGuess && !m.IsPartial && admission.Concerns(cluster, e.Release, &across.Source{Objects: m.found.Objects}) {
			own.Cluster = cluster
		}
		if history != nil || own.Cluster != nil || index.HasComplaint(&m.reduced) {
			m.found, err = own.Inspect(v.inputOf(e, m), m.Text)
		}
		if err != nil {
			return nil, err
		}
		if err := v.forgetInventedName(own, m); err != nil {
			return nil, err
		}
	}
	return members, nil
}

// isSkipped reports whether the deployer never sends a document.
func (v *review) isSkipped(index int) bool {
	return v.Deployer.MaySkip(v.output.Documents[index].Text) && v.Deployer.Skips(v.output.Object(index).Node)
}

// providerOf gives nil unless a document is that of a kubernetes_manifest.
func (v *review) providerOf(m *member) *terraform.Target {
	if !m.Via.IsManifest() {
		return nil
	}
	return v.state.Plan.ProviderOf(v.Home())
}

func (v *review) engineFor(e engine.Engine, m *member) engine.Engine {
	if provider := v.providerOf(m); provider != nil {
		return e.With(provider.Pass())
	}
	return e
}

// inputOf names the file only where a comment in it may name a schema.
func (v *review) inputOf(e engine.Engine, m *member) (in engine.Input) {
	if e.Borrow != nil && m.From.Anchor == nil {
		in.Name = m.From.Path
	}
	return in
}

// forgetInventedName drops the findings that a release with a short name would not have.
func (v *review) forgetInventedName(e engine.Engine, m *member) error {
	name := v.output.InventedName
	if name == "" || m.found.Findings == nil || !strings.Contains(m.Text, name) {
		return nil
	}
	short, err := e.Inspect(v.inputOf(e, m), strings.ReplaceAll(m.Text, name, name[:1]))
	m.isMoot = func(f *finding.Finding, fault *rule.Fault) bool {
		mayHangOnIt := f.Severity == rule.Error
		if fault.Rule == rule.PodRefused {
			// Its account and its classes have kept the long name, so they would only seem to be gone.
			mayHangOnIt = fault.Stage == rule.Validate
		}
		return mayHangOnIt && !slices.ContainsFunc(short.Findings, func(other finding.Finding) bool {
			return other.Rule == f.Rule && other.Start.Line == f.Start.Line
		})
	}
	return err
}

func (v *review) indexOf(members []*member) *across.Index {
	// What is not known may add any port or key.
	if v.output.WhyPartial() != "" {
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
func (v *review) history() (rule.History, error) {
	if v.state.History == nil || v.Basis >= render.Spare {
		return nil, nil
	}
	if why := v.output.WhyPartial(); why != "" {
		left := finding.Unchecked{File: v.state.Inventory.Name(v.Home()), Reason: finding.NotCompared, Message: v.Label + " is not checked as an update, since " + why}
		v.counts.Unchecked = append(v.counts.Unchecked, left)
		return nil, nil
	}
	return v.state.History.OfTarget(v.Target, v.output)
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
func (v *review) add(m *member) {
	found := &m.found
	if m.IsGuess || v.output.Gap != nil {
		found.Partly = found.Documents
	}
	v.counts.Add(finding.Result{Documents: found.Documents, Partly: found.Partly, Skipped: found.Skipped, Unknown: found.Unknown, HasTimedOut: found.HasTimedOut})
	if len(found.Unknown) > 0 {
		v.schemaless = append(v.schemaless, m.Rendered)
	}
	for _, kind := range slices.Sorted(maps.Keys(found.Unknown)) {
		v.counts.Unchecked = append(v.counts.Unchecked, finding.WithoutSchema(v.nameOf(m.From), kind))
	}

	for i := range found.Findings {
		fault := &found.Faults[i]
		isUnsure := m.hangsOnUnknown(fault, v.Server.Release)
		isBesideThePoint := m.IsPartial && fault.IsAbsence() || m.isMoot != nil && m.isMoot(&found.Findings[i], fault)
		if isUnsure && found.Document.Root == nil {
			why := "a document is no YAML as long as its variables are not filled in"
			v.counts.Unchecked = append(v.counts.Unchecked, finding.Unchecked{File: v.nameOf(m.From), Reason: finding.NotRendered, Message: why})
		}
		if isUnsure || isBesideThePoint {
			continue
		}
		severity := found.Findings[i].Severity
		if provider := v.providerOf(m); provider != nil {
			severity = provider.Weigh(fault, found.Findings[i].Path, m.Via == render.ViaProvider, m.Computed)
		} else if m.Via == render.ViaTyped {
			severity = terraform.WeighTyped(fault)
		}
		if severity != "" {
			p := v.trace(m.index, found, i)
			p.Severity = severity
			p.isCertain = p.IsLiteral && p.At.File.Anchor == nil && looksAtOneValue(fault)
			if p.IsUnsure {
				p.Severity = rule.Warning
			}
			if p.isCertain || !m.IsGuess {
				v.problems = append(v.problems, p)
			}
		}
	}
}
