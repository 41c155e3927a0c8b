package lsp

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/source"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

const fixAll protocol.CodeActionKind = "source.fixAll.kubetrue"

// codeActions lists the safe fixes, then the guesses, then the comments that switch a finding off, and last the fix of all.
func (s *server) codeActions(ctx context.Context, now snapshot, params protocol.CodeActionParams) ([]protocol.CodeAction, error) {
	path := pathOf(params.TextDocument.URI)
	if _, isOpen := now.open[path]; !isOpen {
		return nil, nil
	}
	findings, isCurrent := s.checker.known(now, path)
	if !isCurrent {
		findings, _ = s.findingsOf(ctx, now, path) // the checker tells what fails
	}

	var actions []protocol.CodeAction
	if isWanted(protocol.CodeActionKindQuickFix, params.Context.Only) {
		actions = s.quickFixes(now, path, findings, params.Range)
	}
	if !isWanted(fixAll, params.Context.Only) || !slices.ContainsFunc(findings, hasSafeFix) {
		return actions, ctx.Err()
	}
	edit, err := s.fixAll(ctx, now, path)
	if err != nil || len(edit.Changes) == 0 {
		return actions, ctx.Err()
	}
	return append(actions, protocol.CodeAction{Title: "Make all of kubetrue's safe fixes", Kind: new(fixAll), Edit: edit}), nil
}

func isWanted(kind protocol.CodeActionKind, only []protocol.CodeActionKind) bool {
	covers := func(wanted protocol.CodeActionKind) bool {
		return strings.HasPrefix(string(kind)+".", string(wanted)+".")
	}
	return len(only) == 0 || slices.ContainsFunc(only, covers)
}

func hasSafeFix(f finding.Finding) bool { return f.Fix != nil && f.Fix.Safety == rule.Safe }

// quickFixes goes by whole lines, since the cursor is seldom on the faulty word itself.
func (s *server) quickFixes(now snapshot, path string, findings []finding.Finding, within protocol.Range) []protocol.CodeAction {
	var safe, guesses, comments []protocol.CodeAction
	place := s.placer(now)
	for _, f := range findings {
		at := place(f.Place).Range
		if filepath.FromSlash(f.File) != path || at.End.Line < within.Start.Line || at.Start.Line > within.End.Line {
			continue
		}
		action := func(title string, edits ...finding.Edit) protocol.CodeAction {
			return protocol.CodeAction{
				Title: rule.Printable(title), Kind: new(protocol.CodeActionKindQuickFix),
				Diagnostics: []protocol.Diagnostic{diagnosticOf(f, place)}, Edit: editOf(edits, place),
			}
		}

		switch {
		case f.Fix == nil || f.Fix.Edits == nil:
		case hasSafeFix(f):
			fix := action("Fix "+f.Rule+": "+f.Fix.Description, f.Fix.Edits...)
			fix.IsPreferred = new(true)
			safe = append(safe, fix)
		default:
			guesses = append(guesses, action("Guess for "+f.Rule+": "+f.Fix.Description, f.Fix.Edits...))
		}
		if text := now.open[path].text; takesComments(path, text) {
			comments = append(comments, action("Ignore "+f.Rule+" on this line", ignoring(f, text)))
		}
	}
	return slices.Concat(safe, guesses, comments)
}

func takesComments(path, text string) bool {
	return !strings.Contains(strings.ToLower(filepath.Ext(path)), "json") && !json.Valid([]byte(text))
}

// ignoring puts the comment on a line of its own above the finding's.
func ignoring(f finding.Finding, text string) finding.Edit {
	line := lineAt(text, f.Start.Offset)
	content := text[line[0]:line[1]]
	indent := content[:len(content)-len(strings.TrimLeft(content, " \t"))]
	lineBreak := "\n"
	if strings.Contains(text, "\r\n") {
		lineBreak = "\r\n"
	}
	at := source.Position{Offset: line[0]}
	return finding.Edit{Place: source.Place{File: f.File, Start: at, End: at}, Text: indent + "# kubetrue: ignore " + f.Rule + lineBreak}
}

func editOf(edits []finding.Edit, place placer) *protocol.WorkspaceEdit {
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, e := range edits {
		at := place(e.Place)
		changes[at.URI] = append(changes[at.URI], protocol.TextEdit{Range: at.Range, NewText: e.Text})
	}
	return &protocol.WorkspaceEdit{Changes: changes}
}

// fixAll replaces only the lines that change, so that the editor keeps its marks and its cursor.
func (s *server) fixAll(ctx context.Context, now snapshot, path string) (*protocol.WorkspaceEdit, error) {
	fixed, err := s.workspace.Fix(ctx, now.texts(), path)
	var edits []finding.Edit
	for path, after := range fixed {
		before := s.linesAt(now, path)
		// The edits start after a byte order mark that the editor does not count.
		origin := before.starts[0]
		for _, e := range udiff.Lines(before.text[origin:], after[origin:]) {
			at := source.Place{File: path, Start: source.Position{Offset: origin + e.Start}, End: source.Position{Offset: origin + e.End}}
			edits = append(edits, finding.Edit{Place: at, Text: e.New})
		}
	}
	return editOf(edits, s.placer(now)), err
}
