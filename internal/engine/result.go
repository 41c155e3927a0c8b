package engine

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/rule"
)

// Span is a stretch of an input. Lines and columns start at 1, columns count
// characters, and the end is the first character after it.
type Span struct {
	Line, Column, EndLine, EndColumn int
}

// Finding is a fault with its place. Its strings may hold any character of
// the input, so each report format must escape them.
type Finding struct {
	File string
	Span
	Kind, Name, Path string
	Rule             string
	Severity         rule.Severity
	Message          string
	// Template is the Helm template that rendered the document, if it names one.
	Template string
	Excerpt  Excerpt
	Fix      *Fix

	// otherLine ends the message, once it is known where the chunk starts.
	otherLine int
}

// Excerpt is a finding's line, cut to a readable length, in three parts. It is
// empty in a document that holds a Secret.
type Excerpt struct {
	Before, Marked, After string
}

// Fix is the repair of one finding.
type Fix struct {
	Safety      rule.Safety
	Description string
	// Edits are against the input. They are left out where they would show a secret.
	Edits []Edit
}

// Edit puts Text in place of a span.
type Edit struct {
	Span
	Text string
}

// Result is what came of one input.
type Result struct {
	// Findings are sorted by position. After a repair they are those that are
	// left, at their places in the repaired text.
	Findings []Finding
	// Unlisted counts the findings after those, which were dropped to bound memory.
	Unlisted Counts
	// Fixed counts the repairs. With Engine.ListFixed, Repairs lists them.
	Fixed   int
	Repairs []Finding
	// Output is the repaired input, from Run, if Fixed is not 0.
	Output []byte
	// Documents counts the objects checked, List items among them. Skipped
	// counts the documents that are no Kubernetes objects or are unrendered templates.
	Documents, Skipped int
	// Unknown counts the objects without a schema, by "apiVersion kind".
	Unknown map[string]int
	// Frozen is set on an input that must not be rewritten: a template, or one under a SOPS MAC.
	Frozen bool
	// Sealed is set on the latter.
	Sealed bool
	// Notes say why something was left alone, such as a file under a SOPS MAC.
	Notes []string
}

// MaxListed is the most findings that a run lists. The others are only counted.
const MaxListed = 100_000

// Counts sums up findings, by severity and by the safety of their fix.
type Counts struct{ Errors, Warnings, Safe, Unsafe int }

// With adds some findings.
func (c Counts) With(findings []Finding) Counts {
	for i := range findings {
		f := &findings[i]
		if f.Severity == rule.Error {
			c.Errors++
		} else {
			c.Warnings++
		}
		if f.Fix != nil && f.Fix.Safety == rule.Safe {
			c.Safe++
		} else if f.Fix != nil {
			c.Unsafe++
		}
	}
	return c
}

// Counts sums up all findings, listed or not.
func (r *Result) Counts() Counts { return r.Unlisted.With(r.Findings) }

// ListOnly keeps the first findings, and counts the rest.
func (r *Result) ListOnly(count int) {
	if count < len(r.Findings) {
		r.Unlisted = r.Unlisted.With(r.Findings[count:])
		r.Findings = slices.Clone(r.Findings[:count])
	}
}

// Add takes in all of another result but its output.
func (r *Result) Add(other Result) {
	listed := min(len(other.Findings), max(MaxListed-len(r.Findings), 0))
	r.Findings = append(r.Findings, other.Findings[:listed]...)
	dropped := other.Unlisted.With(other.Findings[listed:])
	r.Unlisted.Errors += dropped.Errors
	r.Unlisted.Warnings += dropped.Warnings
	r.Unlisted.Safe += dropped.Safe
	r.Unlisted.Unsafe += dropped.Unsafe
	if len(r.Repairs) < MaxListed {
		r.Repairs = append(r.Repairs, other.Repairs...)
	}
	r.Fixed, r.Documents, r.Skipped = r.Fixed+other.Fixed, r.Documents+other.Documents, r.Skipped+other.Skipped
	r.Frozen, r.Sealed = r.Frozen || other.Frozen, r.Sealed || other.Sealed
	if other.Notes != nil {
		r.Notes = slices.Compact(append(r.Notes, other.Notes...))
	}
	for kind, count := range other.Unknown {
		if r.Unknown == nil {
			r.Unknown = map[string]int{}
		}
		r.Unknown[kind] += count
	}
}
