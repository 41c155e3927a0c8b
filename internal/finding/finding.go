// Package finding has what comes of a run, as plain values that outlive the texts that they are about.
package finding

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/source"
)

// Finding is a fault with its place. Its strings may hold any character of
// the input, so each report format must escape them.
type Finding struct {
	// Place is where a person would edit.
	source.Place
	// Kind, Name and Path are those of the object.
	Kind, Name, Path string
	// Item names the variable or the like that the path leads through, as its index does not. It is never printed.
	Item     string
	Rule     string
	Severity rule.Severity
	Message  string
	// Template is the Helm template that rendered the document, if it names one.
	Template string
	// Excerpt is empty where the text may hold a Secret.
	Excerpt source.Excerpt
	Related []Related
	// Targets names those in whose output it occurs. Rendered has the lines of output around a syntax error.
	Targets  []string
	Rendered string
	// With has the arguments of Helm that show it, where only exploring does.
	With []string
	Fix  *Fix
}

// Related is another place that a finding is about.
type Related struct {
	source.Place
	Message string
	// IsElsewhere is set on a place that is not in the finding's document, and so does not move with it.
	IsElsewhere bool
}

// TheTemplate is the message of the related place that has printed a value.
const TheTemplate = "the template"

// Fix is the repair of one finding.
type Fix struct {
	Safety      rule.Safety
	Description string
	// Edits are against the text that the finding is in. They are left out where they would show a secret.
	Edits []Edit
}

// Edit puts Text in a place.
type Edit struct {
	source.Place
	Text string
}

// Shift moves findings into a larger text, in which their own starts at origin.
func Shift(findings []Finding, origin source.Position) {
	for i := range findings {
		f := &findings[i]
		f.Place = f.From(origin)
		for j := range f.Related {
			if related := &f.Related[j]; !related.IsElsewhere {
				related.Place = related.From(origin)
			}
		}
		if f.Fix != nil {
			for j := range f.Fix.Edits {
				f.Fix.Edits[j].Place = f.Fix.Edits[j].From(origin)
			}
		}
	}
}

// Sort orders findings by file and position.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return a.Compare(b.Place) })
}
