package deployed

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/chart"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var renderRule = &rule.Rule{
	Name:    "render",
	Summary: "A chart cannot be rendered",
	Problem: "The message is Helm's, at the line that causes it. A chart that only lacks a value or a dependency is no error, " +
		"unless you named the values: it is listed as `not-rendered`.",
	Server: "Never sees the objects.",
	Example: rule.Example{
		File:   "templates/web.yaml",
		Before: rule.ConfigMap("mode: {{ .Release.Name | qoute }}"),
		After:  rule.ConfigMap("mode: {{ .Release.Name | quote }}"),
		Beside: []rule.File{{Name: helm.ChartFile, Text: "apiVersion: v2\nname: web\nversion: 1.0.0\n"}},
	},
}

// Rules lists the rules that only targets have.
func Rules() []*rule.Rule { return append([]*rule.Rule{renderRule}, chart.Rules()...) }

// problem is one fault in one target, with the way back to its source.
type problem struct {
	render.Remark
	verdict *verdict
	// safety is that of the fix in the output.
	safety rule.Safety
	// document is set for a fault in the output, and index is its number there.
	document *syntax.Document
	index    int
	// isHarmless is set where the message is known to show nothing of a Secret, and isConcealed where the document may be one.
	isHarmless, isConcealed bool
	// rendered has the lines around a syntax error.
	rendered string
	// proven is the best change that has held, or nil. Rank is that of the problem's own repair in it.
	proven *proposal
	rank   int
}

// inspected is all that the verdict on a document depends on. A catalog belongs to one setup.
type inspected struct {
	text    string
	catalog *schema.Catalog
}

func (v *verdict) judgeOnce() error {
	if err := v.render(); err != nil {
		return err
	}
	if failure := v.output.Failure; failure != nil {
		v.fail(failure)
		return nil
	}
	for index, document := range v.output.Documents {
		if document.SchemaOnly {
			continue
		}
		if err := v.judgeDocument(index, document); err != nil {
			return err
		}
	}
	if rendering, isChart := v.output.Tracer.(*helm.Rendering); isChart {
		v.addRemarks(chart.Judge(rendering))
	}
	v.problems = slices.DeleteFunc(v.problems, v.state.ignores)
	return nil
}

func (v *verdict) fail(failure *render.Failure) {
	isFault := failure.Cause == render.Broken || failure.Cause == render.TooLarge
	if v.Optional && (!isFault || failure.MayLackValue) {
		return
	}
	why := failure.Message
	if failure.Cause == render.NeedsValue {
		why += "; give the values with --values, or under charts in .kubetrue.yaml"
	}
	if isFault {
		why = "it fails"
		broken := &problem{verdict: v, safety: rule.Safe, isHarmless: true}
		broken.Remark = render.Remark{Rule: renderRule, Severity: rule.Error, Message: failure.Message, Origin: failure.Origin}
		if failure.Cause == render.TooLarge {
			broken.Rule = engine.Limit
		}
		v.problems = slices.DeleteFunc([]*problem{broken}, v.state.ignores)
	}
	at := cmp.Or(failure.At.File.Anchor, &failure.At)
	v.counts.Unchecked = []finding.Unchecked{{File: v.state.Sources.Name(at.File.Path), Reason: finding.NotRendered, Message: v.Name() + ": " + why}}
}

func (v *verdict) judgeDocument(index int, document render.Rendered) error {
	e := v.state.engines[v.number]
	found, err := v.state.inspections.Get(inspected{document.Text, e.Catalog}, func() (engine.Inspection, error) { return e.Inspect(document.Text) })
	if err != nil {
		return err
	}
	v.counts.Add(finding.Result{Documents: found.Documents, Partly: found.Partly, Skipped: found.Skipped, Unknown: found.Unknown})
	for _, kind := range slices.Sorted(maps.Keys(found.Unknown)) {
		v.counts.Unchecked = append(v.counts.Unchecked, finding.WithoutSchema(v.state.Sources.Name(document.From.Path), kind))
	}
	for i := range found.Findings {
		v.problems = append(v.problems, v.trace(index, &found, i))
	}
	return nil
}

// trace makes a problem of one of a document's findings.
func (v *verdict) trace(index int, found *engine.Inspection, i int) *problem {
	f, fault, doc := &found.Findings[i], &found.Faults[i], found.Document
	p := &problem{verdict: v, document: doc, index: index, isHarmless: found.Concealed, isConcealed: found.Concealed}
	p.Remark = render.Remark{
		Rule: fault.Rule, Severity: f.Severity, Message: f.Message,
		Kind: f.Kind, Name: f.Name, Path: f.Path, Lacks: strings.Join(fault.Missing, "."),
	}
	place := faultAt(index, doc, fault.Node)
	if f.Fix != nil {
		place.Intents, place.Edits, place.Description = fault.Fix.Intents, found.Edits[i], f.Fix.Description
		p.safety = f.Fix.Safety
	}
	p.Origin = v.output.Trace(place)
	if p.Cause != "" {
		withoutGuess, _, _ := strings.Cut(p.Message, "; did you mean")
		p.Message = withoutGuess + "; " + p.Cause
	}
	if related := fault.Related; related != nil {
		other := v.output.Trace(faultAt(index, doc, related.Node))
		p.Related = append(p.Related, render.Related{Spot: other.At, Message: related.Message})
	}
	if doc.Err != nil && !found.Concealed {
		p.rendered = linesAround(doc.Text, f.Start.Line)
	}
	return p
}

func faultAt(index int, doc *syntax.Document, n *syntax.Node) render.Fault {
	start, end := doc.Extent(n)
	return render.Fault{Index: index, Document: doc, Node: n, Start: start, End: end}
}

func linesAround(text string, number int) string {
	const before, after, longest = 2, 1, 120
	var around []string
	current := 0
	for line := range strings.Lines(text) {
		current++
		if current >= number-before && current <= number+after {
			around = append(around, syntax.Clip(strings.TrimRight(line, "\r\n"), longest))
		}
	}
	return strings.Join(around, "\n")
}

// addRemarks lets a remark, which knows the cause, hide the warning about its effect.
func (v *verdict) addRemarks(remarks []render.Remark) {
	explained := map[[3]string]bool{}
	for _, remark := range remarks {
		explained[[3]string{remark.Kind, remark.Name, remark.Path}] = remark.Kind != ""
	}
	v.problems = slices.DeleteFunc(v.problems, func(p *problem) bool {
		return p.Severity == rule.Warning && explained[[3]string{p.Kind, p.Name, p.Path}]
	})
	for _, remark := range remarks {
		v.problems = append(v.problems, &problem{Remark: remark, verdict: v, safety: rule.Safe})
	}
}

// ignores reports whether a comment or a setting switches a problem off, at any of the places on its way.
func (j *Job) ignores(p *problem) bool {
	spots := []render.Spot{p.At}
	for _, related := range p.Related {
		spots = append(spots, related.Spot)
	}
	if anchor := p.At.File.Anchor; anchor != nil {
		spots = append(spots, *anchor)
	}
	return j.Sources.Excludes(p.At.File.Path) || slices.ContainsFunc(spots, func(spot render.Spot) bool {
		directives := j.directives.Value(spot.File, func() engine.Directives { return engine.ReadDirectives(spot.File.Text) })
		return directives.Cover(spot.Start, p.Rule.Name) || j.Sources.Ignores(spot.File.Path, p.Kind, p.Path, p.Rule.Name)
	})
}
