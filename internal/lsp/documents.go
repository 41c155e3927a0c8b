package lsp

import (
	"cmp"
	"maps"
	"path/filepath"
	"strings"
	"sync/atomic"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/workspace"
)

// document is a file that is open in the editor.
type document struct {
	// uri is as the editor spells it.
	uri     uri.URI
	version int32
	text    string
	// typedAt is the offset of the last change.
	typedAt int
}

// snapshot is the open documents at one time, by their paths. It never changes.
type snapshot struct {
	open map[string]document
	// revision grows with each change, in the editor or on the disk.
	revision int
}

func (s snapshot) texts() workspace.Texts {
	texts := workspace.Texts{}
	for path, d := range s.open {
		texts[path] = d.text
	}
	return texts
}

func (s snapshot) uriOf(path string) uri.URI { return cmp.Or(s.open[path].uri, uri.File(path)) }

// linesAt gives the text of any file. An editor does not count the byte order mark of one that it opens.
func (s *server) linesAt(now snapshot, path string) lines {
	if d, isOpen := now.open[path]; isOpen {
		return s.encoding.linesOf(d.text)
	}
	l := s.encoding.linesOf(disk.WorkingTree().Text(path, disk.MaxSchemas))
	l.starts[0] = len(l.text) - len(strings.TrimPrefix(l.text, "\ufeff"))
	return l
}

// pathOf follows the links to a file's folder, so that it has one path however it was opened. It gives "" for what is no file, such as a version from git.
func pathOf(u uri.URI) string {
	if !u.IsFile() {
		return ""
	}
	return withRealFolder(filepath.Clean(u.FsPath()))
}

// withRealFolder works for one that is not yet on the disk too.
func withRealFolder(path string) string {
	dir := filepath.Dir(path)
	if dir == path {
		return path
	}
	if !disk.Exists(dir) {
		dir = withRealFolder(dir)
	}
	return filepath.Join(disk.RealPath(dir), filepath.Base(path))
}

// documents is changed only by the goroutine that reads the messages.
type documents struct{ current atomic.Pointer[snapshot] }

func (all *documents) snapshot() snapshot {
	if current := all.current.Load(); current != nil {
		return *current
	}
	return snapshot{}
}

func (all *documents) update(change func(open map[string]document)) {
	before := all.snapshot()
	after := snapshot{open: map[string]document{}, revision: before.revision + 1}
	maps.Copy(after.open, before.open)
	change(after.open)
	all.current.Store(&after)
}

// touch says that something else has changed.
func (all *documents) touch() { all.update(func(map[string]document) {}) }

func (s *server) didOpen(params protocol.DidOpenTextDocumentParams) {
	item := params.TextDocument
	s.put(document{uri: item.URI, version: item.Version, text: item.Text})
}

func (s *server) didChange(params protocol.DidChangeTextDocumentParams) {
	d, isOpen := s.documents.snapshot().open[pathOf(params.TextDocument.URI)]
	if !isOpen {
		return
	}
	d.version = params.TextDocument.Version
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			d.typedAt = firstDifference(d.text, change.Text)
			d.text = change.Text
		case *protocol.TextDocumentContentChangePartial:
			l := s.encoding.linesOf(d.text)
			start := l.offset(change.Range.Start)
			end := max(start, l.offset(change.Range.End))
			d.typedAt = start + len(strings.TrimRight(change.Text, "\r\n"))
			d.text = d.text[:start] + change.Text + d.text[end:]
		}
	}
	s.put(d)
}

func firstDifference(a, b string) (offset int) {
	for offset < min(len(a), len(b)) && a[offset] == b[offset] {
		offset++
	}
	return offset
}

func (s *server) put(d document) {
	path := pathOf(d.uri)
	if path == "" {
		return
	}
	if strings.Contains(d.text, engine.CRDKind) {
		s.workspace.Forget()
	}
	s.documents.update(func(open map[string]document) { open[path] = d })
	s.checker.wake(path)
}

func (s *server) didClose(params protocol.DidCloseTextDocumentParams) {
	s.workspace.Forget()
	s.documents.update(func(open map[string]document) { delete(open, pathOf(params.TextDocument.URI)) })
	s.checker.wake("")
}
