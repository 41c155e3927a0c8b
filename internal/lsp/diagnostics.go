package lsp

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/kubetrue/kubetrue/internal/assist"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/source"
)

// findingsOf checks an open file. If one line keeps it from being read, the rest is checked without that line.
func (s *server) findingsOf(ctx context.Context, now snapshot, path string) ([]finding.Finding, error) {
	texts := now.texts()
	if !isForUs(path, texts[path]) {
		return nil, nil
	}
	findings, err := s.workspace.Check(ctx, texts, path)
	isUnreadable := func(f finding.Finding) bool {
		return filepath.FromSlash(f.File) == path && f.Severity == rule.Error && (f.Rule == "syntax" || f.Rule == "render")
	}
	broken := slices.IndexFunc(findings, isUnreadable)
	if err != nil || broken < 0 {
		return findings, err
	}

	d, at := now.open[path], findings[broken].Start.Offset
	lineAbove := strings.LastIndexByte(d.text[:min(at, len(d.text))], '\n')
	suspects := [][2]int{lineAt(d.text, d.typedAt), lineAt(d.text, at), lineAt(d.text, lineAbove)}
	for _, line := range slices.Compact(suspects) {
		texts[path] = blanked(d.text, line)
		rest, err := s.workspace.Check(ctx, texts, path)
		if err == nil && !slices.ContainsFunc(rest, isUnreadable) {
			return append([]finding.Finding{findings[broken]}, withoutEchoes(rest)...), nil
		}
	}
	return findings, nil
}

// isForUs takes any name that check reads in a folder, and a chart's other templates.
func isForUs(path, text string) bool {
	return disk.IsManifestName(path) || assist.IsTemplate(path, text)
}

// lineAt gives the start and the end of the line that has an offset.
func lineAt(text string, offset int) [2]int {
	offset = max(min(offset, len(text)), 0)
	rest, _, _ := strings.Cut(text[offset:], "\n")
	return [2]int{strings.LastIndexByte(text[:offset], '\n') + 1, offset + len(strings.TrimSuffix(rest, "\r"))}
}

// blanked keeps every offset, and the dash of an item.
func blanked(text string, line [2]int) string {
	content := text[line[0]:line[1]]
	if rest, isItem := strings.CutPrefix(strings.TrimLeft(content, " "), "- "); isItem {
		content = rest
	}
	return text[:line[1]-len(content)] + strings.Repeat(" ", len(content)) + text[line[1]:]
}

// withoutEchoes drops what a missing line may cause, and the fixes, which were made for another text.
func withoutEchoes(findings []finding.Finding) []finding.Finding {
	for i := range findings {
		findings[i].Fix = nil
	}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		return slices.Contains([]string{"required", "reference", "dead-name", "null-value"}, f.Rule)
	})
}

// maxDiagnostics is far more than an editor shows.
const maxDiagnostics = 1000

// diagnostics gives each of a file's findings once.
func (s *server) diagnostics(now snapshot, findings []finding.Finding) []protocol.Diagnostic {
	type identity struct {
		offset        int
		rule, message string
	}
	seen, place := map[identity]bool{}, s.placer(now)
	diagnostics := []protocol.Diagnostic{}
	for _, f := range findings {
		id := identity{f.Start.Offset, f.Rule, f.Message}
		if !seen[id] && len(diagnostics) < maxDiagnostics {
			seen[id] = true
			diagnostics = append(diagnostics, diagnosticOf(f, place))
		}
	}
	return diagnostics
}

// placer turns a place into an editor's. It reads each file once.
type placer func(source.Place) protocol.Location

func (s *server) placer(now snapshot) placer {
	known := map[string]lines{}
	return func(p source.Place) protocol.Location {
		path := filepath.FromSlash(p.File)
		if _, isKnown := known[path]; !isKnown {
			known[path] = s.linesAt(now, path)
		}
		return protocol.Location{URI: now.uriOf(path), Range: known[path].span(p.Start.Offset, p.End.Offset)}
	}
}

func diagnosticOf(f finding.Finding, place placer) protocol.Diagnostic {
	d := protocol.Diagnostic{
		Range: place(f.Place).Range, Severity: protocol.DiagnosticSeverityWarning,
		Code: protocol.String(f.Rule), Source: protocol.NewOptional("kubetrue"), Message: protocol.String(rule.Printable(f.Message)),
	}
	if f.Severity == rule.Error {
		d.Severity = protocol.DiagnosticSeverityError
	}
	for _, related := range f.Related {
		// What was downloaded has no file to open.
		if filepath.IsAbs(related.File) {
			information := protocol.DiagnosticRelatedInformation{Location: place(related.Place), Message: related.Message}
			d.RelatedInformation = append(d.RelatedInformation, information)
		}
	}
	return d
}
