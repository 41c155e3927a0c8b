package assist

import (
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Ignoring gives the edit that switches a rule off on the line of an offset. It fails where no comment can stand above that line.
func Ignoring(path, text string, offset int, rule string) (e edit.Edit, fits bool) {
	start := strings.LastIndexByte(text[:min(offset, len(text))], '\n') + 1
	line := strings.TrimPrefix(text[start:], byteOrderMark)
	start = len(text) - len(line)
	content := strings.TrimLeft(line, " \t")
	indent := line[:len(line)-len(content)]
	lineBreak := "\n"
	if strings.Contains(text, "\r\n") {
		lineBreak = "\r\n"
	}

	directive := "kubetrue: ignore " + rule
	e = edit.Edit{Start: start, End: start, Text: indent + "# " + directive + lineBreak}
	switch {
	case IsTemplate(path, text):
		// A template's own comment prints nothing, and trims just the line that it adds.
		opening := "{{/* "
		if strings.HasPrefix(content, "{{-") {
			opening = "{{- /* "
		}
		e.Text = indent + opening + directive + " */ -}}" + lineBreak
		return e, true
	case strings.HasSuffix(path, ".tf") || strings.HasSuffix(path, ".tofu"):
		return e, true
	case isJSON(text):
		return e, false
	}
	return e, valuesOf(text) == valuesOf(edit.Splice(text, []edit.Edit{e}))
}

// IsTemplate reports whether a file looks like one of a chart's templates.
func IsTemplate(path, text string) bool {
	return strings.Contains(filepath.ToSlash(path), "/templates/") && strings.Contains(text, "{{")
}

const byteOrderMark = "\ufeff"

func isJSON(text string) bool {
	rest, opens := strings.CutPrefix(strings.TrimLeft(text, byteOrderMark+" \t\r\n"), "{")
	return opens && strings.HasPrefix(strings.TrimLeft(rest, " \t\r\n"), `"`)
}

func valuesOf(text string) string {
	var values []byte
	for _, doc := range syntax.Documents(text) {
		if doc.Root != nil {
			values = doc.Root.AppendCanonical(values)
		}
	}
	return string(values)
}
