package engine

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

const (
	// maxRounds is above the longest chain in which one repair uncovers the next.
	maxRounds = 8
	// maxTrials bounds the search for the fixes that spoil a plan.
	maxTrials = 64
)

func (w *worker) applies(f *rule.Fault) bool { return hasSafeFix(f) || f.Fix != nil && w.Unsafe }

// repair fixes and judges a document until nothing more can be done. It leaves the last verdict.
func (w *worker) repair(doc *syntax.Document, offset int) (*syntax.Document, error) {
	for round := range maxRounds {
		chosen := w.chooseFixes()
		if chosen == nil {
			return doc, nil
		}
		other := &w.parsers[(round+1)%2]
		after, made := w.attempt(doc, chosen, other)
		if after == nil {
			after, made = w.attempt(doc, w.harmless(doc, chosen, other), other)
		}
		if after == nil {
			break
		}
		w.Fixed += len(made)
		if w.ListFixed {
			w.Repairs = w.locate(w.Repairs, doc, w.positionAt(offset), made, nil)
		}
		doc = after
		if err := w.judge(doc); err != nil {
			return nil, err
		}
	}
	w.dropFixes(w.applies)
	return doc, nil
}

func (w *worker) chooseFixes() (chosen []rule.Fault) {
	for i := range w.verdict.Faults {
		if f := &w.verdict.Faults[i]; w.applies(f) {
			chosen = append(chosen, *f)
		}
	}
	return chosen
}

// dropFixes keeps a finding from promising what cannot be done.
func (w *worker) dropFixes(of func(*rule.Fault) bool) {
	for i := range w.verdict.Faults {
		if f := &w.verdict.Faults[i]; of(f) {
			f.Fix = nil
		}
	}
}

func (w *worker) plan(doc *syntax.Document, faults []rule.Fault) *edit.Plan {
	fixes := make([][]edit.Intent, len(faults))
	for i := range faults {
		if fix := faults[i].Fix; fix != nil {
			fixes[i] = fix.Intents
		}
	}
	return edit.NewPlan(doc, fixes, w.verdict.Unread)
}

// planAll tells which of the verdict's fixes can be offered.
func (w *worker) planAll(doc *syntax.Document) *edit.Plan {
	if !slices.ContainsFunc(w.verdict.Faults, func(f rule.Fault) bool { return f.Fix != nil }) {
		return nil
	}
	return w.plan(doc, w.verdict.Faults)
}

// attempt gives the verified document and the faults that it repairs, or nil.
func (w *worker) attempt(doc *syntax.Document, faults []rule.Fault, parser *syntax.Parser) (after *syntax.Document, made []rule.Fault) {
	plan := w.plan(doc, faults)
	if !plan.Planned() {
		return nil, nil
	}
	after = parser.Read(plan.Apply(), doc.JSON)
	if after.Text == doc.Text || !plan.Verify(after) {
		return nil, nil
	}
	made = faults[:0]
	for i, f := range faults {
		if plan.Status[i] == edit.Planned {
			made = append(made, f)
		}
	}
	return after, made
}

// harmless halves a set of fixes that failed together, and keeps the parts that pass.
func (w *worker) harmless(doc *syntax.Document, faults []rule.Fault, parser *syntax.Parser) (passed []rule.Fault) {
	failed := [][]rule.Fault{faults}
	trials := 0
	for len(failed) > 0 && trials < maxTrials {
		part := failed[0]
		failed = failed[1:]
		if len(part) < 2 {
			continue
		}
		for half := range slices.Chunk(part, (len(part)+1)/2) {
			trials++
			after, made := w.attempt(doc, slices.Clone(half), parser)
			if after == nil {
				failed = append(failed, half)
			}
			passed = append(passed, made...)
		}
	}
	return passed
}
