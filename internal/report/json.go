package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

type jsonReport struct {
	Findings []jsonFinding `json:"findings"`
	Summary  jsonSummary   `json:"summary"`
}

type jsonFinding struct {
	File      string        `json:"file"`
	Line      int           `json:"line"`
	Column    int           `json:"column"`
	EndLine   int           `json:"endLine"`
	EndColumn int           `json:"endColumn"`
	Kind      string        `json:"kind"`
	Name      string        `json:"name"`
	Path      string        `json:"path"`
	Rule      string        `json:"rule"`
	Severity  rule.Severity `json:"severity"`
	Message   string        `json:"message"`
	Template  string        `json:"template,omitempty"`
	Fix       *jsonFix      `json:"fix,omitempty"`
}

type jsonFix struct {
	Safety      rule.Safety `json:"safety"`
	Description string      `json:"description"`
}

type jsonSummary struct {
	Files          int            `json:"files"`
	Documents      int            `json:"documents"`
	Skipped        int            `json:"skipped"`
	Errors         int            `json:"errors"`
	Warnings       int            `json:"warnings"`
	Fixed          int            `json:"fixed"`
	Fixable        int            `json:"fixable,omitempty"`
	MissingSchemas map[string]int `json:"missingSchemas,omitempty"`
	Unlisted       int            `json:"unlisted,omitempty"`
}

func (r *Report) json(out *bufio.Writer) error {
	c := r.Counts()
	report := jsonReport{
		Findings: make([]jsonFinding, len(r.Findings)),
		Summary:  jsonSummary{len(r.Files), r.Documents, r.Skipped, c.Errors, c.Warnings, r.Fixed, c.Safe, r.Unknown, r.Unlisted.Errors + r.Unlisted.Warnings},
	}
	for i, f := range r.Findings {
		report.Findings[i] = jsonFinding{f.File, f.Line, f.Column, f.EndLine, f.EndColumn, f.Kind, f.Name, f.Path, f.Rule, f.Severity, f.Message, f.Template, nil}
		if f.Fix != nil {
			report.Findings[i].Fix = &jsonFix{f.Fix.Safety, f.Fix.Description}
		}
	}
	return writeJSON(out, report)
}

// IsReport reports whether a file is a JSON or SARIF report of an earlier run.
func IsReport(data []byte) bool {
	root := new(syntax.Parser).JSON(syntax.View(data)).Root
	if runs := root.Get("runs"); runs != nil {
		return runs.First.At("tool", "driver", "name").Str() == "kubetrue"
	}
	return root.Get("findings") != nil && root.At("summary", "documents") != nil
}

// writeJSON also escapes the control characters that JSON allows raw, since it is read on terminals too.
func writeJSON[T jsonReport | sarifLog](out *bufio.Writer, value T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// Only a string can hold this, and GitHub's runner would take it for a command.
	for rest := strings.ReplaceAll(text.String(), "##[", `##\u005b`); ; {
		i := strings.IndexFunc(rest, func(r rune) bool { return r > '~' && !unicode.IsGraphic(r) })
		if i < 0 {
			_, err := out.WriteString(rest)
			return err
		}
		r, size := utf8.DecodeRuneInString(rest[i:])
		escaped := rest[:i]
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		if _, err := out.WriteString(escaped); err != nil {
			return err
		}
		rest = rest[i+size:]
	}
}
