// Package report writes the result of a run, one file for each format.
package report

import (
	"bufio"
	"io"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// Report is all that a format may show.
type Report struct {
	// Result has the findings sorted by file and position.
	engine.Result
	Files []string
	// Changed counts the repairs in each file that was rewritten.
	Changed map[string]int
	// Fixing is set after `fix`, and DryRun if that wrote nothing.
	Fixing, DryRun bool
	WarningsFail   bool

	Version string
	Rules   []*rule.Rule
	// Color and Limit are for text. A limit of 0 shows every finding.
	Color bool
	Limit int
}

// Formats are the names that Write takes.
var Formats = []string{"text", "json", "sarif", "junit", "github"}

// Write writes the report in one of the Formats.
func (r *Report) Write(w io.Writer, format string) error {
	out := bufio.NewWriterSize(w, 32<<10)
	err := map[string]func(*bufio.Writer) error{"text": r.text, "json": r.json, "sarif": r.sarif, "junit": r.junit, "github": r.github}[format](out)
	if err != nil {
		return err
	}
	return out.Flush()
}

// Counts sums up the findings.
type Counts struct{ Errors, Warnings, Safe, Unsafe int }

// Counts counts the findings by severity, and by the safety of their fix.
func (r *Report) Counts() (c Counts) {
	for i := range r.Findings {
		f := &r.Findings[i]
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

// describe is a finding's message with all that belongs to it, for formats that have only one text.
func describe(f *engine.Finding) string {
	text := f.Message
	if f.Fix != nil {
		text += "; " + fixLabel(f.Fix)
	}
	if f.Template != "" {
		text += " (from " + f.Template + ")"
	}
	return rule.Printable(text)
}

func fixLabel(fix *engine.Fix) string {
	if fix.Safety == rule.Unsafe {
		return "unsafe fix: " + rule.Shorten(fix.Description)
	}
	return "fix: " + rule.Shorten(fix.Description)
}
