package deployed

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/source"
)

// report adds the counts of the targets, and a finding for each issue.
func (s *state) report(issues []*issue, result *Result) {
	listed := map[finding.Unchecked]bool{}
	for _, v := range s.asked() {
		counts := v.counts
		counts.Unchecked = nil
		for _, unchecked := range v.counts.Unchecked {
			if !listed[unchecked] {
				listed[unchecked] = true
				counts.Unchecked = append(counts.Unchecked, unchecked)
			}
		}
		result.Add(counts)
		if v.output.Failure == nil {
			result.Rendered = append(result.Rendered, v.Name())
		}
	}
	result.Add(finding.Result{Findings: s.describeAll(issues)})
}

func (s *state) describeAll(issues []*issue) []finding.Finding {
	d := describer{state: s, texts: map[*render.File]*source.Text{}, guards: map[string]*guard{}}
	findings := make([]finding.Finding, len(issues))
	for n, i := range issues {
		findings[n] = d.describe(i)
	}
	finding.Sort(findings)
	return findings
}

type describer struct {
	*state
	texts map[*render.File]*source.Text
	// guards is by the path of a file.
	guards map[string]*guard
}

func (d describer) text(file *render.File) *source.Text {
	if d.texts[file] == nil {
		d.texts[file] = &source.Text{File: d.Sources.Name(file.Path), Content: file.Text}
	}
	return d.texts[file]
}

func (d describer) place(spot render.Spot) source.Place {
	return d.text(spot.File).Place(spot.Start, spot.End)
}

func (d describer) describe(i *issue) finding.Finding {
	f := finding.Finding{
		Place: d.place(i.at), Kind: i.Kind, Name: i.Name, Path: i.Path,
		Rule: i.Rule.Name, Severity: i.Severity, Message: i.Message, Rendered: i.rendered,
		Excerpt: d.text(i.at.File).Excerpt(i.at.Start, i.at.End),
	}
	for _, related := range i.related {
		// In a loop, the other place may be the same line.
		if related.Spot != i.at {
			f.Related = append(f.Related, finding.Related{Place: d.place(related.Spot), Message: related.Message})
		}
	}
	for _, p := range i.all {
		f.Targets = append(f.Targets, p.verdict.Name())
	}
	f.Targets = slices.Compact(f.Targets)
	if i.proven != nil {
		f.Fix = d.fix(i)
	}
	d.conceal(&f, i)
	return f
}

func (d describer) fix(i *issue) *finding.Fix {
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
