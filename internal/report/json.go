package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

type jsonReport struct {
	Findings  []jsonFinding   `json:"findings"`
	Unchecked []jsonUnchecked `json:"unchecked"`
	Unused    []jsonUnused    `json:"unusedIgnores,omitempty"`
	Explored  []jsonExplored  `json:"explored,omitempty"`
	Summary   jsonSummary     `json:"summary"`
}

type jsonUnchecked struct {
	File    string         `json:"file"`
	Reason  finding.Reason `json:"reason"`
	Message string         `json:"message"`
}

type jsonUnused struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

type jsonExplored struct {
	Chart      string `json:"chart"`
	Branches   int    `json:"branches"`
	Reached    int    `json:"reached"`
	Renders    int    `json:"renders"`
	IsCutShort bool   `json:"cutShort,omitempty"`
	HasNoStart bool   `json:"notRendered,omitempty"`
}

type jsonRelated struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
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
	Related   []jsonRelated `json:"related,omitempty"`
	Targets   []string      `json:"targets,omitempty"`
	With      []string      `json:"with,omitempty"`
	Rendered  string        `json:"rendered,omitempty"`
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
	Partly         int            `json:"partlyChecked"`
	Rendered       int            `json:"rendered"`
	KubeVersions   []string       `json:"kubeVersions"`
	Errors         int            `json:"errors"`
	Warnings       int            `json:"warnings"`
	Fixed          int            `json:"fixed"`
	Fixable        int            `json:"fixable,omitempty"`
	MissingSchemas map[string]int `json:"missingSchemas,omitempty"`
	Unlisted       int            `json:"unlisted,omitempty"`
}

func (r *Report) json(out *bufio.Writer) error { return writeJSON(out, r.jsonReport()) }

func (r *Report) jsonReport() jsonReport {
	report := jsonReport{
		Findings:  make([]jsonFinding, len(r.Findings)),
		Unchecked: make([]jsonUnchecked, len(r.Unchecked)),
		Summary:   r.jsonSummary(),
	}
	for i := range r.Findings {
		report.Findings[i] = jsonFindingOf(&r.Findings[i])
	}
	for i, u := range r.Unchecked {
		report.Unchecked[i] = jsonUnchecked{u.File, u.Reason, u.Message}
	}
	for _, u := range r.UnusedIgnores {
		report.Unused = append(report.Unused, jsonUnused(u))
	}
	for _, e := range r.Explorations {
		report.Explored = append(report.Explored, jsonExplored{e.Chart, e.Branches, e.Reached, e.Renders, e.IsCutShort, e.HasNoStart})
	}
	return report
}

func (r *Report) jsonSummary() jsonSummary {
	c := r.Counts()
	summary := jsonSummary{
		Files: len(r.Files), Documents: r.Documents, Skipped: r.Skipped, Partly: r.Partly, Rendered: len(r.Targets),
		Errors: c.Errors, Warnings: c.Warnings, Fixed: r.Fixed, Fixable: c.Safe,
		MissingSchemas: r.Unknown, Unlisted: r.Unlisted.Errors + r.Unlisted.Warnings,
	}
	for _, a := range r.Against {
		if !slices.Contains(summary.KubeVersions, a.Version) {
			summary.KubeVersions = append(summary.KubeVersions, a.Version)
		}
	}
	return summary
}

func jsonFindingOf(f *finding.Finding) jsonFinding {
	written := jsonFinding{
		File: f.File, Line: f.Start.Line, Column: f.Start.Column, EndLine: f.End.Line, EndColumn: f.End.Column,
		Kind: f.Kind, Name: f.Name, Path: f.Path, Rule: f.Rule, Severity: f.Severity, Message: f.Message, Template: f.Template,
		Targets: f.Targets, With: f.With, Rendered: f.Rendered,
	}
	for _, related := range f.Related {
		written.Related = append(written.Related, jsonRelated{related.File, related.Start.Line, related.Start.Column, related.Message})
	}
	if f.Fix != nil {
		written.Fix = &jsonFix{f.Fix.Safety, f.Fix.Description}
	}
	return written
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
func writeJSON[T jsonReport | jsonComparison | sarifLog](out *bufio.Writer, value T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// Only a string can hold this, and GitHub's runner would take it for a command.
	rest := strings.ReplaceAll(text.String(), "##[", `##\u005b`)
	for {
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
