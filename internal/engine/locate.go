package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/source"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func (v *verdict) pathOf(doc *syntax.Document, f *rule.Fault) string {
	path := []byte(doc.Path(v.objectOf(f).Node, f.Node))
	for _, key := range f.Missing {
		path = syntax.AppendKey(path, key)
	}
	return string(path)
}

// itemAround gives the name of the innermost item of a list. A container may get another, and stay the same.
func itemAround(n *syntax.Node) string {
	if n.IsKey() {
		n = n.Parent
	}
	for ; n != nil && n.Parent != nil; n = n.Parent {
		if n.Parent.Kind == syntax.List && !strings.HasSuffix(n.Parent.Name(), "ontainers") && n.Parent.Name() != "items" {
			return shown(n.Get("name"), n.Get("name").Str())
		}
	}
	return ""
}

// locate turns faults into findings, with copies of all that they take from the document.
// A plan, if given, is of the same faults.
func (w *worker) locate(findings []finding.Finding, doc *syntax.Document, origin source.Position, faults []rule.Fault, plan *edit.Plan) []finding.Finding {
	first := len(findings)
	findings = w.describeAll(findings, doc, faults, plan)
	finding.Shift(findings[first:], origin)
	finding.Sort(findings[first:])
	return findings
}

// describeAll is locate in the order of the faults, with places that count from the document's start.
func (w *worker) describeAll(findings []finding.Finding, doc *syntax.Document, faults []rule.Fault, plan *edit.Plan) []finding.Finding {
	findings = slices.Grow(findings, len(faults))
	text := &source.Text{File: w.in.Name, Content: doc.Text}
	template := helmSource(doc.Text)
	var found finding.Finding
	for i := range faults {
		f := &faults[i]
		if i == 0 || f.Object != faults[i-1].Object {
			found = describe(w.verdict.objectOf(f), template)
		}
		start, end := doc.Extent(f.Node)
		found.Place, found.Path = text.Place(start, end), w.verdict.pathOf(doc, f)
		found.Item = itemAround(f.Node)
		found.Rule, found.Severity, found.Message = f.Rule.Name, f.Severity, f.Message
		found.Related, found.Fix = nil, nil
		if f.Related != nil {
			found.Related = []finding.Related{{Place: text.Place(doc.Extent(f.Related.Node)), Message: f.Related.Message}}
		}
		if f.Elsewhere != nil {
			found.Related = append(found.Related, finding.Related{Place: f.Elsewhere.Place, Message: f.Elsewhere.Message, IsElsewhere: true})
		}
		found.Excerpt = source.Excerpt{}
		if !w.verdict.conceals(doc, f) {
			found.Excerpt = text.Excerpt(start, end)
		}
		if f.Fix != nil && (plan == nil || plan.Status[i] != edit.Impossible) {
			found.Fix = &finding.Fix{Safety: f.Fix.Safety, Description: strings.Clone(f.Fix.Description)}
		}
		if doubt := w.doubtOf(f); doubt != nil && found.Fix != nil {
			found.Related = append(found.Related, finding.Related{Place: doubt.Place, Message: doubt.Message, IsElsewhere: true})
		}
		if found.Fix != nil && plan != nil && w.listsEdits(plan, i) {
			found.Fix.Edits = placeEdits(text, plan.Edits(i))
		}
		findings = append(findings, found)
	}
	return findings
}

func (w *worker) listsEdits(plan *edit.Plan, fix int) bool {
	if w.ListSecretEdits || !w.ListEdits {
		return w.ListSecretEdits
	}
	isCarried := func(e edit.Edit) bool { return w.verdict.carried.Touch(e.Start, e.End) }
	return !w.verdict.secret && !slices.ContainsFunc(plan.Edits(fix), isCarried)
}

// describe gives what all findings of an object have in common. The template is the one that its document names.
func describe(o Object, template string) finding.Finding {
	helm4Source := o.Node.At("metadata", "annotations", "postrenderer.helm.sh/postrender-filename").Str()
	return finding.Finding{
		Kind:     shown(decode.Lookup(o.Node, "kind"), o.Kind),
		Name:     shown(o.Node.At("metadata", "name"), o.Name()),
		Template: shown(nil, cmp.Or(template, helm4Source)),
	}
}

// shown gives a copy of a name for a report.
func shown(from *syntax.Node, text string) string {
	const longestName = 320
	if from.IsSecret() && text != "" {
		return syntax.Hidden
	}
	return strings.Clone(syntax.Clip(text, longestName))
}

func placeEdits(text *source.Text, edits []edit.Edit) []finding.Edit {
	placed := make([]finding.Edit, len(edits))
	for i, e := range edits {
		placed[i] = finding.Edit{Place: text.Place(e.Start, e.End), Text: strings.Clone(e.Text)}
	}
	return placed
}
