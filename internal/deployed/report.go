package deployed

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/source"
)

// report gives the counts of the targets, and a finding for each site.
func (s *state) report(sites []*site) Result {
	result := Result{Covered: coveredBy(s.asked()), Failures: s.limitsReached()}
	result.Fixed, result.Explorations = len(s.changed), s.explorations
	listed := map[finding.Unchecked]bool{}
	for _, v := range s.asked() {
		counts := v.counts
		counts.Unchecked = nil
		if v.Basis == render.Spare {
			counts.Soften()
		}
		for _, unchecked := range s.newlyUnchecked(v) {
			if !listed[unchecked] {
				listed[unchecked] = true
				counts.Unchecked = append(counts.Unchecked, unchecked)
			}
		}
		result.Add(counts)
		result.count(v)
	}
	result.Add(finding.Result{Findings: s.describeAll(sites)})
	return result
}

func (r *Result) count(v *review) {
	switch {
	case v.output.Failure == nil:
		r.Rendered = append(r.Rendered, v.Target)
	case v.weighFailure() == render.Excused && v.Basis != render.Spare:
		r.Excused = append(r.Excused, v.Target)
	}
	version := v.Server.Version
	if v.output.Release != 0 {
		version = schema.Version{Release: v.output.Release, Why: "the newest that a chart allows"}
	}
	if !slices.Contains(r.Versions, version) {
		r.Versions = append(r.Versions, version)
	}
}

func (s *state) uncheckedOf(v *review) []finding.Unchecked {
	if v.Basis == render.Spare {
		return []finding.Unchecked{finding.AsSpare(s.Inventory.Name(v.Home()), v.Label+": "+s.Plan.WhySpare(v.Target))}
	}
	if !v.isUnseen() {
		return v.counts.Unchecked
	}
	failure, why := v.output.Failure, "it fails"
	if v.weighFailure() == render.Excused {
		why = s.wordsOf(failure)
	}
	if v.weighFailure() == render.Excused && failure.Cause == render.Ungiven {
		why += "; give the values with --values, or under charts in .kubetrue.yaml"
	}
	return []finding.Unchecked{{File: v.nameOf(failure.At.File), Reason: finding.NotRendered, Message: v.Label + ": " + why}}
}

func (s *state) describeAll(sites []*site) []finding.Finding {
	// The screens are made on all cores, since each may take renders.
	parallel.Each(sites, func(i **site) { s.screenOf((*i).at.File) })
	d := describer{state: s, texts: map[*render.File]*source.Text{}}
	findings := make([]finding.Finding, len(sites))
	for n, i := range sites {
		findings[n] = d.describe(i)
	}
	finding.Sort(findings)
	return findings
}

type describer struct {
	*state
	texts map[*render.File]*source.Text
}

func (d describer) text(file *render.File) *source.Text {
	if d.texts[file] == nil {
		d.texts[file] = &source.Text{File: d.Inventory.Name(file.Path), Content: file.Text}
	}
	return d.texts[file]
}

func (d describer) place(spot render.Spot) source.Place {
	return d.text(spot.File).Place(spot.Start, spot.End)
}

func (d describer) describe(i *site) finding.Finding {
	f := finding.Finding{
		Place: d.place(i.at), Kind: i.Kind, Name: i.Name, Path: i.Path,
		Rule: i.Rule.Name, Severity: i.Severity, Message: i.Message, Rendered: i.rendered, With: i.with,
		Excerpt: d.text(i.at.File).Excerpt(i.at.Start, i.at.End),
	}
	for _, related := range i.related {
		// In a loop, the other place may be the same line.
		if related.Spot != i.at {
			f.Related = append(f.Related, finding.Related{Place: d.place(related.Spot), Message: related.Message})
		}
	}
	f.Related, f.Targets = append(f.Related, i.elsewhere...), i.targets()
	if i.proven != nil {
		f.Fix = d.fix(i)
	}
	if i.proven != nil && i.proven.doubt != nil {
		f.Related = append(f.Related, finding.Related{Place: d.place(i.proven.doubt.Spot), Message: i.proven.doubt.Message})
	}
	d.conceal(&f, i)
	return f
}

// targets leaves out those in which the same line has another fault.
func (i *site) targets() (labels []string) {
	isListed := map[string]bool{}
	for _, p := range i.all {
		isSame := p.Rule == i.Rule && (p.Rule != renderRule || p.Message == i.Message) && (p.with == nil) == (i.with == nil)
		if isSame && !isListed[p.review.Label] {
			labels, isListed[p.review.Label] = append(labels, p.review.Label), true
		}
	}
	return labels
}

func (d describer) fix(i *site) *finding.Fix {
	fix := &finding.Fix{Safety: rule.Unsafe, Description: i.Repairs[i.rank].Description}
	if i.proven.isSafe() {
		fix.Safety = rule.Safe
	}
	if d.ListEdits {
		for _, e := range distinct(i.edits()) {
			fix.Edits = append(fix.Edits, finding.Edit{Place: d.place(e.Spot), Text: e.Text})
		}
	}
	return fix
}
