package deployed

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
)

// This file is for a run that reports only what a change has brought.

// Owner is what a fault is found in: a target, or else a file that is judged alone.
type Owner struct {
	Target *render.Target
	Path   string
}

// Owner gives that of an object's faults.
func (o *Object) Owner() Owner {
	if o.Target.IsPlain {
		return Owner{Path: o.From.Path}
	}
	return Owner{Target: o.Target}
}

// Fault is a problem, or something unchecked, as it is held against those of a commit.
type Fault struct {
	Owner
	finding.Gist
	// Spelling tells apart those with one gist, as long as their text stays.
	Spelling string
	Source   Source
	// IsPaired is set once the other side is known to have it too.
	IsPaired bool
}

// Source is what has found a fault. The later ones take longer, and are asked of a commit only where today has such a fault.
type Source uint8

const (
	// Documents is the output of the target itself.
	Documents Source = iota
	// Remarks is the look at the sources of a chart.
	Remarks
	// Wiring is the rest of the cluster.
	Wiring
)

// Earlier gives a job for the plan of a commit. It shares the verdicts on what is the same.
func (j *Job) Earlier(then *plan.Plan) *Job {
	return &Job{Plan: then, Inventory: then.Inventory, Outputs: then.Outputs, Live: j.Live, verdicts: j.start().verdicts, remarked: map[*render.Target]bool{}}
}

// Faults judges some targets of such a job, and asks the other sources about some of those. It proves no repair.
func (j *Job) Faults(judged, remarked, wired []*render.Target) (faults []*Fault, err error) {
	for _, t := range remarked {
		j.remarked[t] = true
	}
	s := j.start()
	reviews := s.reviewsOf(judged)
	if err := parallel.Try(reviews, func(v *review) error { return v.judge() }); err != nil {
		return nil, err
	}
	var problems []*problem
	for _, v := range reviews {
		problems, faults = append(problems, v.problems...), append(faults, v.uncheckedFaults()...)
	}
	j.Selected = map[*render.Target]bool{}
	for _, t := range wired {
		j.Selected[t] = true
	}
	ofWiring, err := s.wire()
	return slices.Concat(faults, faultsOf(slices.DeleteFunc(problems, s.isRefuted), Documents), faultsOf(ofWiring, Wiring)), err
}

// Covered gives those of some files that are judged through a target.
func (j *Job) Covered(paths []string) (map[string]bool, error) {
	s := j.start()
	readers := s.reviewsOf(j.Plan.Readers(paths...))
	if err := parallel.Try(readers, func(v *review) error { return v.render() }); err != nil {
		return nil, err
	}
	return coveredBy(readers), nil
}

func faultsOf(problems []*problem, source Source) []*Fault {
	faults := make([]*Fault, len(problems))
	for i, p := range problems {
		f := finding.Finding{Kind: p.Kind, Name: p.Name, Path: p.Path, Item: p.item, Rule: p.Rule.Name, Severity: p.Severity, Message: p.Message}
		faults[i] = &Fault{Owner: Owner{Target: p.review.Target}, Gist: f.Gist(), Spelling: p.Path + p.At.Text(), Source: source}
		if p.isRemark {
			faults[i].Source = Remarks
		}
	}
	return faults
}

// uncheckedFaults has one for each entry of uncheckedOf, whose words may take renders.
func (v *review) uncheckedFaults() (faults []*Fault) {
	entries := v.counts.Unchecked
	switch {
	case v.Basis == render.Spare:
		entries = []finding.Unchecked{{Reason: finding.Spare}}
	case v.isUnseen():
		entries = []finding.Unchecked{{Reason: finding.NotRendered}}
	}
	for _, entry := range entries {
		faults = append(faults, &Fault{Owner: Owner{Target: v.Target}, Gist: entry.Gist(), Spelling: entry.File})
	}
	return faults
}

// withoutOld also tells each review which of its unchecked parts are old.
func (s *state) withoutOld(judged, wired []*problem) (newJudged, newWired []*problem, err error) {
	if s.PairFaults == nil {
		return judged, wired, nil
	}
	ofJudged, ofWired := faultsOf(judged, Documents), faultsOf(wired, Wiring)
	all := slices.Concat(ofJudged, ofWired)
	for _, v := range s.asked() {
		v.unchecked = v.uncheckedFaults()
		all = append(all, v.unchecked...)
	}
	err = s.PairFaults(all)
	return Unpaired(judged, ofJudged), Unpaired(wired, ofWired), err
}

// Unpaired takes some things with the fault of each.
func Unpaired[T any](all []T, faults []*Fault) (left []T) {
	for i, fault := range faults {
		if !fault.IsPaired {
			left = append(left, all[i])
		}
	}
	return left
}

// newlyUnchecked is uncheckedOf without what a commit has too.
func (s *state) newlyUnchecked(v *review) []finding.Unchecked {
	switch {
	case s.PairFaults == nil:
		return s.uncheckedOf(v)
	case Unpaired(v.unchecked, v.unchecked) == nil:
		return nil
	}
	return Unpaired(s.uncheckedOf(v), v.unchecked)
}
