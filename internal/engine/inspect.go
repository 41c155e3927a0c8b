package engine

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/across"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Inspection is the verdict on one rendered document, for a caller that traces its faults to their sources.
type Inspection struct {
	// Result has the counts, and the findings at their places in the text.
	finding.Result
	// Document is set if there are findings. Faults and Edits then have an entry for each.
	Document *syntax.Document
	Faults   []rule.Fault
	Edits    [][]edit.Edit
	// Concealed is set for each finding whose line may hold a Secret, and that so shows no value.
	Concealed []bool
	// Objects are for an index of the target.
	Objects []across.Object
}

// Inspect judges one document of a target's output, and repairs nothing. The name of its input is for Borrow.
func (e Engine) Inspect(in Input, text string) (Inspection, error) {
	in.Rendered, in.Deployed = true, true
	w := newWorker(e, in)
	defer w.release()
	doc := w.parse(text, opensWith(text, '{'))
	if doc.JSON && doc.Err != nil {
		doc = w.parse(text, false)
	}
	if err := w.judge(doc); err != nil {
		return Inspection{}, err
	}
	w.count(doc)
	w.reduce(doc, len(w.verdict.Faults) > 0)
	found := Inspection{Result: w.Result, Objects: w.reduced}
	if len(w.verdict.Faults) == 0 {
		return found, nil
	}
	// Most documents are clean, so only now is one given nodes that last.
	doc, w.follows = doc.Own(), false
	if err := w.judge(doc); err != nil {
		return Inspection{}, err
	}
	found.Document, found.Faults = doc, slices.Clone(w.verdict.Faults)
	plan := w.planAll(doc)
	found.Findings = w.describeAll(nil, doc, found.Faults, plan)
	found.Edits = make([][]edit.Edit, len(found.Faults))
	for i, f := range found.Findings {
		found.Concealed = append(found.Concealed, w.verdict.conceals(doc, &found.Faults[i]))
		if f.Fix != nil {
			found.Edits[i] = plan.Edits(i)
		}
	}
	return found, nil
}
