package lsp

import (
	"context"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/kubetrue/kubetrue/internal/assist"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/source"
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
	edits, err := s.fixAll(ctx, now, path, slices.ContainsFunc(findings, spansFiles))
	if err != nil || edits == nil {
		return actions, ctx.Err()
	}
	all := protocol.CodeAction{Title: "Make all of kubetrue's safe fixes", Kind: new(fixAll), Edit: s.editOf(now, edits, s.placer(now))}
	return append(actions, all), nil
}

// spansFiles reports whether a safe fix holds only if several files change.
func spansFiles(f finding.Finding) bool {
	return hasSafeFix(f) && slices.ContainsFunc(f.Fix.Edits, func(e finding.Edit) bool { return e.File != f.File })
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
		sharesLine := at.End.Line >= within.Start.Line && at.Start.Line <= within.End.Line
		if filepath.FromSlash(f.File) != path || !sharesLine {
			continue
		}
		action := func(title string, edits ...finding.Edit) protocol.CodeAction {
			return protocol.CodeAction{
				Title: rule.Printable(title), Kind: new(protocol.CodeActionKindQuickFix),
				Diagnostics: []protocol.Diagnostic{diagnosticOf(f, place)}, Edit: s.editOf(now, edits, place),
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
		if comment, fits := assist.Ignoring(path, now.open[path].text, f.Start.Offset, f.Rule); fits {
			comments = append(comments, action("Ignore "+f.Rule+" on this line", editIn(path, comment.Start, comment.End, comment.Text)))
		}
	}
	// An anchor has a finding for each use, and a line may have several of one rule.
	isSame := func(a, b protocol.CodeAction) bool { return a.Title == b.Title && reflect.DeepEqual(a.Edit, b.Edit) }
	return slices.CompactFunc(slices.Concat(safe, guesses, comments), isSame)
}

func editIn(path string, start, end int, text string) finding.Edit {
	return finding.Edit{Place: placeIn(path, start, end), Text: text}
}

func placeIn(path string, start, end int) source.Place {
	return source.Place{File: path, Start: source.Position{Offset: start}, End: source.Position{Offset: end}}
}

// editOf names the version of each text, if the editor can then refuse an edit that has come too late.
func (s *server) editOf(now snapshot, edits []finding.Edit, place placer) *protocol.WorkspaceEdit {
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, e := range edits {
		at := place(e.Place)
		changes[at.URI] = append(changes[at.URI], protocol.TextEdit{Range: at.Range, NewText: e.Text})
	}
	if !s.knowsVersions {
		return &protocol.WorkspaceEdit{Changes: changes}
	}

	versioned := new(protocol.WorkspaceEdit)
	for _, file := range slices.Sorted(maps.Keys(changes)) {
		change := new(protocol.TextDocumentEdit)
		change.TextDocument.URI = file
		if d, isOpen := now.open[pathOf(file)]; isOpen {
			change.TextDocument.Version = new(d.version)
		}
		for _, e := range changes[file] {
			change.Edits = append(change.Edits, &e)
		}
		versioned.DocumentChanges = append(versioned.DocumentChanges, change)
	}
	return versioned
}

// fixAll replaces only the lines that change, so that the editor keeps its marks and its cursor.
// Saving one file should not change another, so it edits the others only where a fix needs them.
func (s *server) fixAll(ctx context.Context, now snapshot, saved string, needsOthers bool) (edits []finding.Edit, err error) {
	fixed, err := s.workspace.Fix(ctx, now.texts(), saved)
	for path, after := range fixed {
		if path != saved && !needsOthers {
			continue
		}
		before := s.linesAt(now, path)
		// The edits start after a byte order mark that the editor does not count.
		origin := before.starts[0]
		for _, e := range udiff.Lines(before.text[origin:], after[origin:]) {
			edits = append(edits, editIn(path, origin+e.Start, origin+e.End, e.New))
		}
	}
	return edits, err
}
