package project

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// Run surveys all inputs and renders all targets, since one may define the kinds of another, and then judges them. It uses every core.
func (p *Project) Run() (Result, error) {
	result, err := p.runOnce()
	if err == nil && p.mayHaveMendedBuild() {
		return p.runAgain(result)
	}
	return result, err
}

func (p *Project) runOnce() (Result, error) {
	defer p.online.close()
	defer p.targets.Close()
	if err := p.openPast(); err != nil {
		return Result{}, err
	}
	for _, past := range p.pasts {
		defer past.close()
	}

	p.surveyAll()
	if err := p.renderTargets(); err != nil {
		return Result{}, err
	}
	if err := p.judgeTargets(); err != nil {
		return Result{}, err
	}
	parallel.Each(p.inputs, func(in *input) {
		if in.err == nil && !in.isClean {
			in.err = p.judge(in)
		}
		p.listing.add(in)
		p.finished.Add(1)
	})
	if err := p.targets.Err(); err != nil {
		return Result{}, err
	}
	p.relate()
	for _, past := range p.pasts {
		past.tell(&p.result)
	}
	p.gather()
	p.findVoids()
	if p.online != nil {
		p.goOffline()
	}
	var err error
	if p.Mode == Split {
		err = p.writeObjects()
	}
	return p.result, err
}

// withoutEchoes drops a build's failure at a line where the file's own check has found the cause.
func withoutEchoes(ofTargets, ofFiles []finding.Finding) []finding.Finding {
	type line struct {
		file   string
		number int
	}
	faulty := map[line]bool{}
	for _, f := range ofFiles {
		faulty[line{f.File, f.Start.Line}] = faulty[line{f.File, f.Start.Line}] || f.Severity == rule.Error
	}
	return slices.DeleteFunc(ofTargets, func(f finding.Finding) bool { return faulty[line{f.File, f.Start.Line}] })
}

// gather puts the results together in the order of the files.
func (p *Project) gather() {
	r := &p.result
	r.Files = make([]string, len(p.inputs))
	failed := map[string]bool{}
	for i := range p.inputs {
		in := &p.inputs[i]
		r.Files[i] = in.about.Name
		r.Add(in.result)
		r.Notes = append(r.Notes, in.notes...)
		if in.change != nil {
			r.Previews = append(r.Previews, *in.change)
		}
		if in.result.Fixed > 0 && p.Mode == Write && !in.isStream {
			r.Changed[in.about.Name] += in.result.Fixed
		}
		// A schema that cannot be had fails each of its files in the same words.
		if in.err != nil && !failed[in.err.Error()] {
			failed[in.err.Error()] = true
			r.Failures = append(r.Failures, in.err)
		}
	}
	if p.targets.Units != nil {
		p.ofTargets.Findings = withoutEchoes(p.ofTargets.Findings, r.Findings)
		r.Add(p.ofTargets.Result)
		finding.Sort(r.Findings)
		slices.SortStableFunc(r.Previews, func(a, b Change) int { return strings.Compare(a.File, b.File) })
	}
	slices.SortStableFunc(r.Unchecked, func(a, b finding.Unchecked) int { return strings.Compare(a.File, b.File) })
}
