package deployed

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/explore"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/appset"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/rule"
	sets "github.com/kubetrue/kubetrue/internal/rules/appset"
	"github.com/kubetrue/kubetrue/internal/rules/chart"
	"github.com/kubetrue/kubetrue/internal/rules/gitops"
	"github.com/kubetrue/kubetrue/internal/rules/overlay"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var renderRule = &rule.Rule{
	Name:    "render",
	Summary: "A chart cannot be rendered, a kustomization cannot be built, or a Terraform file cannot be read",
	Problem: "The message has as much of the tool's own as is known to show no value, at the line that causes it. A chart that only lacks " +
		"a remote dependency is no error, and is listed as `not-rendered`. So is one that asks for a value, unless you named the values.",
	Server: "Never sees the objects.",
	Example: rule.Example{
		File:   "templates/web.yaml",
		Before: rule.ConfigMap("mode: {{ .Release.Name | qoute }}"),
		After:  rule.ConfigMap("mode: {{ .Release.Name | quote }}"),
		Beside: []rule.File{{Name: helm.ChartFile, Text: "apiVersion: v2\nname: web\nversion: 1.0.0\n"}},
	},
}

// Rules lists the rules that only targets have.
func Rules() []*rule.Rule {
	return slices.Concat([]*rule.Rule{renderRule}, chart.Rules(), overlay.Rules(), gitops.Rules(), sets.Rules())
}

// problem is one fault in one target, with the way back to its source.
type problem struct {
	render.Remark
	review *review
	// safety is that of the fix in the output.
	safety rule.Safety
	// spreads is as in rule.Fix.
	spreads string
	// document is set for a fault in the output, and index is its number there.
	document *syntax.Document
	index    int
	// isRemark is set where only the sources show it.
	isRemark bool
	// isCertain is set where it is one whatever the values are.
	isCertain bool
	// mayBeCharts is set where values that we have made up are not to blame. with has the arguments for those, once it is to be reported.
	mayBeCharts bool
	with        []string
	// isConcealed is set where the document may be a Secret, or hand the value to one.
	isConcealed bool
	// elsewhere has the places in other objects that it follows from.
	elsewhere []finding.Related
	// key is that of the faulty entry.
	key string
	// item is as in finding.Finding.
	item string
	// rendered has the lines around a syntax error.
	rendered string
	// proven is the best change that has held, or nil. Rank is that of the problem's own repair in it.
	proven *proposal
	rank   int
}

func (p *problem) isUnrepairedAbsence() bool {
	return p.Rule == rule.Required && p.document != nil && p.Repairs == nil
}

func (v *review) judgeOnce() error {
	if err := v.render(); err != nil {
		return err
	}
	// A schema may take the render of another target, which traces through this one. So the lock comes after that.
	members, err := v.inspectAll()
	if err != nil {
		return err
	}
	v.output.Lock()
	defer v.output.Unlock()
	for _, m := range members {
		v.add(m)
	}
	for _, stage := range v.output.Stages {
		if _, isChart := stage.(*helm.Rendering); !isChart || v.wantsRemarks() {
			v.addRemarks(v.state.remarksOn(stage))
		}
		if rendering, isChart := stage.(*helm.Rendering); isChart && rendering.HasPartialSchema() {
			v.counts.Unchecked = append(v.counts.Unchecked, finding.WithPartialSchema(v.state.Inventory.Name(v.Home()), v.Label))
		}
		if build, isBuild := stage.(*kustomize.Build); isBuild && slices.ContainsFunc(v.problems, (*problem).isUnrepairedAbsence) {
			v.addRemarks(overlay.SplitResources(build))
		}
	}
	v.problems = slices.DeleteFunc(v.problems, func(p *problem) bool { return !p.isCertain && v.output.Gap.HangsOn(p.At) })
	for _, why := range v.output.Unread {
		left := finding.Unchecked{File: v.state.Inventory.Name(v.Home()), Reason: finding.NotRendered, Message: why}
		v.counts.Unchecked = append(v.counts.Unchecked, left)
	}
	if why := v.output.WhyPartial(); why != "" {
		v.counts.Unchecked = append(v.counts.Unchecked, finding.InPart(v.state.Inventory.Name(v.Home()), v.Label, why))
	}
	v.addRemarks(gitops.Slips(v.output))
	if v.output.Failure != nil {
		v.counts.Unchecked = nil
		v.fail(v.output.Failure)
	}
	v.problems = slices.DeleteFunc(v.problems, v.state.ignores)
	return nil
}

func (v *review) wantsRemarks() bool {
	return v.state.remarked == nil || v.state.remarked[v.Target] || v.isUnseen()
}

func (all *verdicts) remarksOn(stage render.Tracer) []render.Remark {
	switch stage := stage.(type) {
	case *helm.Rendering:
		return all.remarks.Value(stage, func() []render.Remark { return chart.Judge(stage) })
	case *kustomize.Build:
		return all.remarks.Value(stage, func() []render.Remark { return overlay.Judge(stage) })
	case *appset.Expansion:
		return sets.Judge(stage)
	}
	return nil
}

// fail leaves the entry for the unchecked to the report, since its words have to pass the screen.
func (v *review) fail(failure *render.Failure) {
	// A remark knows the cause better than the tool's message does.
	isExplained := slices.ContainsFunc(v.problems, func(p *problem) bool { return p.Severity == rule.Error })
	if v.weighFailure() == render.Excused || isExplained {
		return
	}
	broken := &problem{review: v, safety: rule.Safe, mayBeCharts: explore.BlamesFor(failure)}
	broken.Remark = render.Remark{Rule: renderRule, Severity: rule.Error, Message: failure.Message, IsHarmless: failure.IsHarmless, Origin: failure.Origin}
	if failure.Cause == render.TooLarge {
		broken.Rule = engine.Limit
	}
	if failure.IsUnsure {
		broken.Severity = rule.Warning
	}
	v.problems = append(v.problems, broken)
}

// nameOf gives the user's own file that stands for one.
func (v *review) nameOf(file *render.File) string { return v.state.Inventory.Name(file.Home().Path) }

// trace turns one of a document's findings into a problem.
func (v *review) trace(index int, found *engine.Inspection, i int) *problem {
	f, fault, doc := &found.Findings[i], &found.Faults[i], found.Document
	p := &problem{review: v, document: doc, index: index, isConcealed: found.Concealed[i], item: f.Item}
	p.key = fault.Node.Name()
	if fault.Node.IsKey() {
		p.key = fault.Node.Text
	}
	p.Remark = render.Remark{
		Rule: fault.Rule, Severity: f.Severity, Message: f.Message, IsHarmless: p.isConcealed,
		Kind: f.Kind, Name: f.Name, Path: f.Path, Lacks: strings.Join(fault.Missing, "."),
	}
	if f.Fix != nil {
		p.safety, p.spreads = f.Fix.Safety, fault.Fix.Spreads
	}
	p.Origin = v.output.Trace(render.ClueOf(index, doc, fault, found.Edits[i]))
	p.mayBeCharts = explore.Blames(fault, p.Origin)
	if p.Cause != "" {
		withoutGuess, _, _ := strings.Cut(p.Message, "; did you mean")
		p.Message = withoutGuess + "; " + p.Cause
	}
	if related := fault.Related; related != nil {
		other := v.output.Trace(render.ClueAt(index, doc, related.Node))
		p.Related = append(p.Related, render.Related{Spot: other.At, Message: related.Message})
	}
	p.elsewhere = slices.DeleteFunc(slices.Clone(f.Related), func(r finding.Related) bool { return !r.IsElsewhere })
	if doc.Err != nil && !p.isConcealed {
		p.rendered = linesAround(doc.Text, f.Start.Line)
	}
	return p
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
func (v *review) addRemarks(remarks []render.Remark) {
	type field struct{ kind, name, path string }
	explained := map[field]bool{}
	for _, remark := range remarks {
		explained[field{remark.Kind, remark.Name, remark.Path}] = remark.Kind != ""
	}
	v.problems = slices.DeleteFunc(v.problems, func(p *problem) bool {
		return p.Severity == rule.Warning && explained[field{p.Kind, p.Name, p.Path}]
	})
	for _, remark := range remarks {
		isRefused := func(p *problem) bool { return p.Severity == rule.Error && p.At == remark.At }
		if remark.IsCause && slices.ContainsFunc(v.problems, isRefused) {
			remark.Severity = rule.Error
			v.problems = slices.DeleteFunc(v.problems, isRefused)
		}
		switch {
		case remark.Refutes:
			v.refuted = append(v.refuted, remark.At)
		case remark.IsMisprinted && slices.ContainsFunc(v.problems, isRefused):
		default:
			v.problems = append(v.problems, &problem{Remark: remark, review: v, safety: rule.Safe, isRemark: true, mayBeCharts: remark.IsMisprinted})
		}
	}
}
