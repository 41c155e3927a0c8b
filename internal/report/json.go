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
}

func (r *Report) json(out *bufio.Writer) error {
	c := r.Counts()
	report := jsonReport{
		Findings: make([]jsonFinding, len(r.Findings)),
		Summary:  jsonSummary{len(r.Files), r.Documents, r.Skipped, c.Errors, c.Warnings, r.Fixed, c.Safe, r.Unknown},
	}
	for i, f := range r.Findings {
		report.Findings[i] = jsonFinding{f.File, f.Line, f.Column, f.EndLine, f.EndColumn, f.Kind, f.Name, f.Path, f.Rule, f.Severity, f.Message, f.Template, nil}
		if f.Fix != nil {
			report.Findings[i].Fix = &jsonFix{f.Fix.Safety, f.Fix.Description}
		}
	}
	return writeJSON(out, report)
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
	for rest := text.String(); ; {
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
