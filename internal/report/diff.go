package report

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kubetrue/kubetrue/internal/rule"
)

// Diff gives a unified diff. It is worked out on the real texts, and shows their masked lines.
// A bare one has only the lines that change.
func Diff(name, before, after string, mask func(string) string, isBare bool) (string, error) {
	context := udiff.DefaultContextLines
	if isBare {
		context = 0
	}
	name = rule.Printable(filepath.ToSlash(name))
	diff, err := udiff.ToUnifiedDiff(name, name, before, udiff.Lines(before, after), context)
	if err != nil {
		return "", err
	}
	oldLines := slices.Collect(strings.Lines(mask(before)))
	newLines := slices.Collect(strings.Lines(mask(after)))
	growth := 0
	for _, hunk := range diff.Hunks {
		from := hunk.FromLine - 1
		hunk.ToLine = hunk.FromLine + growth
		for i := range hunk.Lines {
			l := &hunk.Lines[i]
			switch l.Kind {
			case udiff.Insert:
				l.Content = newLines[from+growth]
				growth++
			case udiff.Delete:
				l.Content = oldLines[from]
				from, growth = from+1, growth-1
			case udiff.Equal:
				l.Content = oldLines[from]
				from++
			}
			l.Content = withoutControls(l.Content)
		}
	}
	return diff.String(), nil
}

// withoutControls keeps tabs, line ends and all harmless characters, so that the diff still applies.
func withoutControls(line string) string {
	body := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
	var out strings.Builder
	for _, r := range body {
		if r == '\t' || r == '\ufeff' || r == '\u00a0' {
			out.WriteRune(r)
		} else {
			out.WriteString(rule.Printable(string(r)))
		}
	}
	return out.String() + line[len(body):]
}
