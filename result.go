package kubetrue

import (
	"fmt"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/source"
)

// Result is what came of one input.
type Result struct {
	// Output is the repaired input. It is the input itself if nothing was fixed.
	Output []byte
	// Findings are the faults of Output, sorted by position. Fixed are those that were repaired.
	Findings, Fixed []Finding
	// Documents counts the objects. Skipped counts what is no Kubernetes object, or an unrendered template.
	Documents, Skipped int
	// MissingSchemas counts the objects that were checked only in part, by "apiVersion kind".
	MissingSchemas map[string]int

	// found is Findings with all that is known of them. A Finding holds no list, so that it can be compared.
	found []finding.Finding
}

// Range is a stretch of Result.Output.
type Range struct {
	// Start and End are offsets in bytes. In UTF-16 input they are those of the same text as UTF-8.
	Start, End int
	// Lines and columns are as in a Finding.
	Line, Column, EndLine, EndColumn int
}

// Edit puts Text in the place of a range.
type Edit struct {
	Range
	Text string
}

// Related is another place that a finding is about, such as the first of two equal keys.
type Related struct {
	Range
	Message string
}

// Edits gives the edits that make the fix of Findings[i] alone, in the order of the text.
// There are none where they would show the value of a Secret.
func (r Result) Edits(i int) (edits []Edit) {
	if fix := r.found[i].Fix; fix != nil {
		for _, e := range fix.Edits {
			edits = append(edits, Edit{rangeOf(e.Place), e.Text})
		}
	}
	return edits
}

// Related gives the other places of Findings[i].
func (r Result) Related(i int) (places []Related) {
	for _, related := range r.found[i].Related {
		places = append(places, Related{rangeOf(related.Place), related.Message})
	}
	return places
}

func rangeOf(p source.Place) Range {
	return Range{p.Start.Offset, p.End.Offset, p.Start.Line, p.Start.Column, p.End.Line, p.End.Column}
}

// Severity tells a refusal from a misreading.
type Severity string

const (
	// Error means that the server refuses the document.
	Error Severity = "error"
	// Warning means that it takes the document, but probably not as meant.
	Warning Severity = "warning"
)

// Finding is one fault. It never holds the value of a Secret. Its strings may hold any other text of the input.
type Finding struct {
	// Lines and columns start at 1, columns count characters, and the end is the first one after the fault.
	Line, Column, EndLine, EndColumn int
	// Kind and Name are the object's. Path is the place within it, such as spec.ports[0].targetPort.
	Kind, Name, Path string
	// Rule is the name to give to `kubetrue explain`.
	Rule     string
	Severity Severity
	Message  string
	// Fix is nil if there is none.
	Fix *Fix
}

// Fix is the repair of one finding.
type Fix struct {
	// Description is the new value, or an imperative such as "remove it".
	Description string
	// Unsafe is set on a likely guess, which is made only with Options.Unsafe.
	Unsafe bool
}

// String gives such as `14:19: error: … [int-or-string]`.
func (f Finding) String() string {
	return fmt.Sprintf("%d:%d: %s: %s [%s]", f.Line, f.Column, f.Severity, rule.Printable(f.Message), f.Rule)
}

func newResult(done finding.Result, output []byte) Result {
	return Result{
		Output: output, Findings: findings(done.Findings), Fixed: findings(done.Repairs),
		Documents: done.Documents, Skipped: done.Skipped, MissingSchemas: done.Unknown, found: done.Findings,
	}
}

func findings(found []finding.Finding) (public []Finding) {
	for _, f := range found {
		one := Finding{
			Line: f.Start.Line, Column: f.Start.Column, EndLine: f.End.Line, EndColumn: f.End.Column,
			Kind: f.Kind, Name: f.Name, Path: f.Path,
			Rule: f.Rule, Severity: Severity(f.Severity), Message: f.Message,
		}
		if f.Fix != nil {
			one.Fix = &Fix{Description: f.Fix.Description, Unsafe: f.Fix.Safety == rule.Unsafe}
		}
		public = append(public, one)
	}
	return public
}
