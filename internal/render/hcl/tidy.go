package hcl

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/kubetrue/kubetrue/internal/lazy"
)

// Tidy formats an edited file as `terraform fmt` would, but with the file's own step of indentation.
// The lines that were out of form before stay as they are.
func Tidy(before, after string) string {
	step := stepOf(before)
	untidy := map[string]bool{}
	written, formatted := linesAndFormatted(before, step)
	for i, line := range written {
		untidy[line] = untidy[line] || line != formatted[i]
	}
	written, formatted = linesAndFormatted(after, step)
	for i, line := range written {
		if untidy[line] {
			formatted[i] = line
		}
	}
	return strings.Join(formatted, "")
}

const usualStep = "  "

var firstInResource = lazy.Regexp(`(?m)^\W?resource .*\n([ \t]+)\S`)

func stepOf(text string) string {
	if found := firstInResource().FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return usualStep
}

func linesAndFormatted(text, step string) (written, formatted []string) {
	written = slices.Collect(strings.Lines(text))
	formatted = formattedLines(text)
	// The formatter leaves a heredoc's lines alone, so they are those that stay where they are as the whole moves deeper.
	deeper := formattedLines("block {\n" + strings.TrimPrefix(text, "\ufeff"))
	if len(formatted) != len(written) || len(deeper) != len(written)+1 {
		return written, slices.Clone(written)
	}
	for i, line := range formatted {
		if line != deeper[i+1] {
			code := strings.TrimSpace(line)
			depth := strings.Index(line, code) / len(usualStep)
			formatted[i] = strings.Repeat(step, depth) + code + trailingSpace(written[i])
		}
	}
	return written, formatted
}

func formattedLines(text string) []string {
	return slices.Collect(strings.Lines(string(hclwrite.Format([]byte(text)))))
}

func trailingSpace(line string) string { return line[len(strings.TrimRight(line, " \t\r\n")):] }
