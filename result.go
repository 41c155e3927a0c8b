package kubetrue

import (
	"fmt"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// Result is what came of one input.
type Result struct {
	// Output is the repaired input. It is the input itself if nothing was fixed.
	Output []byte
	// Findings are the faults of Output, sorted by position. Fixed are those that were repaired.
	Findings, Fixed []Finding
	// Documents counts the objects. Skipped counts what is no Kubernetes object, or an unrendered template.
	Documents, Skipped int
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

func findings(found []engine.Finding) (public []Finding) {
	for _, f := range found {
		finding := Finding{f.Line, f.Column, f.EndLine, f.EndColumn, f.Kind, f.Name, f.Path, f.Rule, Severity(f.Severity), f.Message, nil}
		if f.Fix != nil {
			finding.Fix = &Fix{Description: f.Fix.Description, Unsafe: f.Fix.Safety == rule.Unsafe}
		}
		public = append(public, finding)
	}
	return public
}
