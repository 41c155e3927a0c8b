package lsp

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/kubetrue/kubetrue/internal/assist"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// spot is a position of a request, in an open file that is ours.
type spot struct {
	path   string
	offset int
	lines
}

func (s *server) spotOf(now snapshot, params protocol.TextDocumentPositionParams) (at spot, isOurs bool) {
	path := pathOf(params.TextDocument.URI)
	d, isOpen := now.open[path]
	l := s.encoding.linesOf(d.text)
	return spot{path, l.offset(params.Position), l}, isOpen && isForUs(path, d.text)
}

// cursorAt gives nil where nothing is known. The checker tells of a fault in the settings.
func (s *server) cursorAt(ctx context.Context, now snapshot, at spot) *assist.Cursor {
	schemas, _ := s.workspace.Schemas(ctx, now.texts(), at.path)
	if schemas == nil {
		return nil
	}
	return assist.At(at.text, at.offset, schemas)
}

func (s *server) complete(ctx context.Context, now snapshot, params protocol.TextDocumentPositionParams) (items []protocol.CompletionItem, err error) {
	at, isOurs := s.spotOf(now, params)
	if !isOurs {
		return nil, nil
	}
	cursor := s.cursorAt(ctx, now, at)
	if cursor == nil {
		return nil, nil
	}

	for _, suggestion := range cursor.Suggestions() {
		item := protocol.CompletionItem{
			Label: suggestion.Label, Kind: protocol.CompletionItemKindEnumMember,
			TextEdit: &protocol.TextEdit{Range: at.span(cursor.Start, cursor.End), NewText: suggestion.Text},
		}
		if suggestion.IsField {
			item.Kind, item.Detail = protocol.CompletionItemKindField, protocol.NewOptional(suggestion.Type)
			item.Documentation = protocol.String(suggestion.Description)
		}
		if suggestion.IsRequired {
			item.SortText = protocol.NewOptional("!" + suggestion.Label)
		}
		items = append(items, item)
	}
	return items, nil
}

// hover gives plain text, since a CRD's description is somebody else's.
func (s *server) hover(ctx context.Context, now snapshot, params protocol.TextDocumentPositionParams) (*protocol.Hover, error) {
	at, isOurs := s.spotOf(now, params)
	if !isOurs {
		return nil, nil
	}
	text := ""
	if cursor := s.cursorAt(ctx, now, at); cursor != nil {
		text = cursor.Description()
	}
	if text == "" {
		text = describeFeeds(s.feedsAt(ctx, now, at))
	}
	if text == "" {
		return nil, ctx.Err()
	}
	return &protocol.Hover{Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: text}}, nil
}

func (s *server) feedsAt(ctx context.Context, now snapshot, at spot) []helm.Feed {
	entry, isKey := assist.EntryAt(at.text, at.offset)
	if !isKey {
		return nil
	}
	value := helm.Entry{File: at.path, Start: entry.Start, End: entry.End, Keys: entry.Keys}
	feeds, _ := s.workspace.Feeds(ctx, now.texts(), value) // the checker tells what fails
	return feeds
}

func describeFeeds(feeds []helm.Feed) string {
	var fields []string
	for _, feed := range feeds {
		field := feed.Kind + " " + feed.Path
		if feed.Kind == "" {
			field = "a condition or a branch that is off, in " + filepath.Base(feed.Action.File.Path)
		}
		fields = append(fields, "\n- "+rule.Printable(field))
	}
	if fields == nil {
		return ""
	}
	slices.Sort(fields)
	return "This goes into:" + strings.Join(slices.Compact(fields), "")
}

// definition leads from a value to the actions that print it.
func (s *server) definition(ctx context.Context, now snapshot, params protocol.TextDocumentPositionParams) (locations []protocol.Location, err error) {
	at, isOurs := s.spotOf(now, params)
	if !isOurs {
		return nil, nil
	}
	place := s.placer(now)
	for _, feed := range s.feedsAt(ctx, now, at) {
		action := feed.Action
		location := place(placeIn(action.File.Path, action.Start, action.End))
		// A template in an archive has no file to open.
		if action.File.Anchor == nil && !slices.Contains(locations, location) {
			locations = append(locations, location)
		}
	}
	return locations, ctx.Err()
}
