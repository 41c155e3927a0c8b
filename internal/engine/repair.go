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

func (w *worker) applies(f fault) bool {
	return f.Fix != nil && (w.Unsafe || f.Fix.Safety == rule.Safe)
}

// repair fixes and judges a document until nothing more can be done. It leaves the last verdict.
func (w *worker) repair(doc *syntax.Document, offset int) (*syntax.Document, error) {
	for round, spare := 0, 1; round < maxRounds; round, spare = round+1, 1-spare {
		var chosen []fault
		for _, f := range w.verdict.faults {
			if w.applies(f) {
				chosen = append(chosen, f)
			}
		}
		if chosen == nil {
			return doc, nil
		}
		after, made := w.attempt(doc, chosen, &w.parsers[spare])
		if after == nil {
			after, made = w.attempt(doc, w.harmless(doc, chosen, &w.parsers[spare]), &w.parsers[spare])
		}
		if after == nil {
			break
		}
		if w.Fixed += len(made); w.ListFixed {
			w.Repairs = w.locate(w.Repairs, doc, w.positionAt(offset), made, nil)
		}
		doc = after
		if err := w.judge(doc); err != nil {
			return nil, err
		}
	}
	for i, f := range w.verdict.faults {
		if w.applies(f) {
			w.verdict.faults[i].Fix = nil
		}
	}
	return doc, nil
}

func (w *worker) plan(doc *syntax.Document, faults []fault) *edit.Plan {
	fixes := make([][]edit.Intent, len(faults))
	for i, f := range faults {
		if f.Fix != nil {
			fixes[i] = f.Fix.Intents
		}
	}
	return edit.NewPlan(doc, fixes, w.verdict.unread)
}

// planAll tells which of the verdict's fixes can be offered.
func (w *worker) planAll(doc *syntax.Document) *edit.Plan {
	if !slices.ContainsFunc(w.verdict.faults, func(f fault) bool { return f.Fix != nil }) {
		return nil
	}
	return w.plan(doc, w.verdict.faults)
}

// attempt gives the verified document and the faults that it repairs, or nil.
func (w *worker) attempt(doc *syntax.Document, faults []fault, parser *syntax.Parser) (after *syntax.Document, made []fault) {
	plan := w.plan(doc, faults)
	if !plan.Planned() {
		return nil, nil
	}
	text := plan.Apply()
	if after = parser.Read(text, doc.JSON); text == doc.Text || !plan.Verify(after) {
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
func (w *worker) harmless(doc *syntax.Document, faults []fault, parser *syntax.Parser) (passed []fault) {
	failed := [][]fault{faults}
	for trials := 0; len(failed) > 0 && trials < maxTrials; failed = failed[1:] {
		if part := failed[0]; len(part) > 1 {
			for half := range slices.Chunk(part, (len(part)+1)/2) {
				trials++
				if after, made := w.attempt(doc, slices.Clone(half), parser); after != nil {
					passed = append(passed, made...)
				} else {
					failed = append(failed, half)
				}
			}
		}
	}
	return passed
}
