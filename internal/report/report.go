// Package report writes the result of a run, one file for each format.
package report

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// Report is all that a format may show.
type Report struct {
	// Result has the findings sorted by file and position.
	finding.Result
	UnusedIgnores []finding.UnusedIgnore
	// Targets has those that were rendered.
	Files, Targets []string
	// Against has the Kubernetes versions that were checked against.
	Against []Against
	// Changed counts the repairs in each file that was rewritten.
	Changed map[string]int
	// Fixing is set after `fix`, and DryRun if that wrote nothing.
	Fixing, DryRun bool
	WarningsFail   bool

	Version string
	Rules   []*rule.Rule
	// Color and Limit are for text. A limit of 0 shows every finding.
	Color, Verbose bool
	// MayGoOnline is set where the command has --online, and it is off.
	MayGoOnline bool
	// WorkDir is the current folder, and Root that of its repository. SARIF and annotations name files from there.
	WorkDir, Root string
	Limit         int
}

// Against is a Kubernetes version, with the reason that it was chosen.
type Against struct{ Version, Why string }

// Formats are the names that Write takes.
var Formats = []string{"text", "json", "sarif", "junit", "github"}

// Write writes the report in one of the Formats.
func (r *Report) Write(w io.Writer, format string) error {
	writers := map[string]func(*bufio.Writer) error{"text": r.text, "json": r.json, "sarif": r.sarif, "junit": r.junit, "github": r.github}
	return writeBuffered(w, writers[format])
}

func writeBuffered(w io.Writer, write func(*bufio.Writer) error) error {
	out := bufio.NewWriterSize(w, 32<<10)
	if err := write(out); err != nil {
		return err
	}
	return out.Flush()
}

// describe is a finding's message with all that belongs to it, for formats that have only one text.
func describe(f *finding.Finding) string {
	text := f.Message
	if f.Fix != nil {
		text += "; " + fixLabel(f.Fix)
	}
	for _, related := range f.Related {
		text += " (" + describeRelated(related) + ")"
	}
	if f.With != nil {
		text += " (with " + shellWords(f.With) + ")"
	}
	if f.Template != "" {
		text += " (from " + f.Template + ")"
	}
	return rule.Printable(text)
}

func describeRelated(related finding.Related) string {
	return fmt.Sprintf("%s: %s:%d", related.Message, related.File, related.Start.Line)
}

// fromRoot gives a file's clean path from the root of the repository, or its absolute path if it lies outside.
func (r *Report) fromRoot(file string) string {
	if file == "-" {
		return file
	}
	if !filepath.IsAbs(file) {
		file = filepath.Join(r.WorkDir, file)
	}
	relative, err := filepath.Rel(r.Root, file)
	if err != nil || !filepath.IsLocal(relative) {
		return filepath.Clean(file)
	}
	return relative
}

func fixLabel(fix *finding.Fix) string {
	if fix.Safety == rule.Unsafe {
		return "unsafe fix: " + rule.Shorten(fix.Description)
	}
	return "fix: " + rule.Shorten(fix.Description)
}
