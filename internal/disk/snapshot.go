package disk

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Snapshot is the files at one time: the working tree or a commit, with unsaved text or trial edits laid over it.
// A file has the same path in all. It follows no link out of a repository, so no caller has to mind that.
// It is safe for concurrent use once the text is laid.
type Snapshot struct {
	*tree
	// laid is by absolute path.
	laid map[string]*Spool
}

// tree is what lies under the text. It is asked about each path once.
type tree struct {
	*borders
	// commit is nil for the working tree.
	commit *overlay
	// replaced has, by real path, the bytes that a file had before this run repaired it. It is nil unless a commit needs them.
	replaced *sync.Map
	// footprint is nil unless it records.
	footprint    *footprint
	remotes      parallel.Memo[string, []string]
	entries      parallel.Memo[string, entry]
	listings     parallel.Memo[string, []fs.DirEntry]
	realPaths    parallel.Memo[string, string]
	repositories parallel.Memo[string, string]
	ignored      parallel.Memo[string, map[string]bool]
}

// WorkingTree gives the files as they are on the disk.
func WorkingTree() *Snapshot { return &Snapshot{tree: &tree{borders: new(borders)}} }

// At gives the files as they were at a commit. What git ignores, and what lies outside its repository, is as it is now.
func (s *Snapshot) At(c *Commit) *Snapshot {
	s.replaced = cmp.Or(s.replaced, new(sync.Map))
	workDir, _ := os.Getwd() // the run has had it
	then := &Snapshot{tree: &tree{borders: s.borders, commit: &overlay{Commit: c, today: s, workDir: workDir}}, laid: maps.Clone(s.laid)}
	maps.DeleteFunc(then.laid, func(path string, _ *Spool) bool { return IsBelow(c.Root, path) })
	return then
}

// With gives the same files, but for some texts by their absolute paths.
func (s *Snapshot) With(texts map[string][]byte) *Snapshot {
	after := &Snapshot{tree: s.tree, laid: maps.Clone(s.laid)}
	for path, text := range texts {
		after.Lay(path, InMemory(text))
	}
	return after
}

// Lay puts a text in the place of a file, which need not exist.
func (s *Snapshot) Lay(abs string, text *Spool) {
	if s.laid == nil {
		s.laid = map[string]*Spool{}
	}
	s.laid[abs] = text
}

// IsUnsaved reports whether a text is laid over a path.
func (s *Snapshot) IsUnsaved(abs string) bool { return s.laid[abs] != nil }

// Unsaved lists the paths that a text is laid over.
func (s *Snapshot) Unsaved() []string { return slices.Sorted(maps.Keys(s.laid)) }

// Kind is what is at a path, once links are followed.
type Kind uint8

// A device or a pipe counts as a PlainFile, which then cannot be read.
const (
	Nothing Kind = iota
	PlainFile
	Folder
)

// Stat says what is at an absolute path.
func (s *Snapshot) Stat(abs string) Kind {
	if s.IsUnsaved(abs) {
		return PlainFile
	}
	return s.entryAt(abs).kind
}

type entry struct {
	kind              Kind
	isLink, isRegular bool
}

func (t *tree) entryAt(abs string) entry {
	if t.commit != nil {
		return t.commit.entryOf(t.commit.follow(abs))
	}
	return t.entries.Value(abs, func() (e entry) {
		info, err := os.Lstat(abs)
		if e.isLink = err == nil && info.Mode()&os.ModeSymlink != 0; e.isLink {
			info, err = os.Stat(abs)
		}
		switch {
		case err != nil:
		case info.IsDir():
			e.kind = Folder
		default:
			e.kind, e.isRegular = PlainFile, info.Mode().IsRegular()
		}
		target := ""
		if e.isLink {
			target = RealPath(abs)
		}
		t.noteText(aboutKind, abs, strconv.Itoa(int(e.kind)), target)
		return e
	})
}

// Exists reports whether an absolute path leads to anything.
func (s *Snapshot) Exists(abs string) bool { return s.Stat(abs) != Nothing }

// IsLink reports whether a path is a symbolic link itself.
func (t *tree) IsLink(abs string) bool { return t.entryAt(abs).isLink }

// RealPath follows the links in an absolute path.
func (t *tree) RealPath(abs string) string {
	return t.realPaths.Value(abs, func() string {
		parent := filepath.Dir(abs)
		switch {
		case parent == abs:
			return abs
		case !t.IsLink(abs):
			return join(t.RealPath(parent), filepath.Base(abs))
		case t.commit == nil:
			return RealPath(abs)
		case t.entryAt(abs).kind == Nothing:
			return abs
		}
		return t.commit.follow(abs).path
	})
}

// Unlinked follows the links between a folder and a path, but not those that lead to the folder itself.
func (t *tree) Unlinked(dir, path string) string {
	resolved := t.RealPath(path)
	if resolved == path {
		return path
	}
	way, err := filepath.Rel(t.RealPath(dir), resolved)
	if target := filepath.Join(dir, way); err == nil && t.RealPath(target) == resolved {
		return target
	}
	return path
}

// Canonical gives the one path under which a walk of its repository finds a file or a folder.
func (s *Snapshot) Canonical(abs string) string {
	root := s.RepositoryOf(filepath.Dir(abs))
	if root == "" || s.IsUnsaved(abs) {
		return abs
	}
	if target := s.Unlinked(root, abs); IsBelow(root, target) {
		return target
	}
	return abs
}

// RepositoryOf gives the root of the git repository around a folder, or "".
func (t *tree) RepositoryOf(dir string) string {
	return t.repositories.Value(dir, func() string {
		if t.entryAt(join(dir, ".git")).kind != Nothing {
			return dir
		}
		if parent := filepath.Dir(dir); parent != dir {
			return t.RepositoryOf(parent)
		}
		return ""
	})
}

// Reaches reports whether a file in a folder may name a path, which need not exist: neither a link nor a ".." takes that out of its repository.
func (t *tree) Reaches(dir, path string) bool {
	if to, isChanged := t.changed(path); isChanged {
		return !t.leadsOut(dir, to)
	} else if t.commit != nil {
		return t.commit.today.Reaches(dir, path)
	}
	root := t.rootOf(dir)
	return t.isPlainlyIn(root, path) || holds(root, path)
}

// isPlainlyIn is true where no link is on the way. To ask the root takes a call for each step of the path.
func (t *tree) isPlainlyIn(root *os.Root, path string) bool {
	return t.commit == nil && root != nil && IsBelow(root.Name(), path) && !t.hasLink(root.Name(), path)
}

func (t *tree) openWithin(path string) (*os.File, error) {
	if t.isPlainlyIn(t.rootOf(filepath.Dir(path)), path) {
		return os.OpenFile(path, withoutWaiting, 0)
	}
	return t.open(path)
}

func (t *tree) hasLink(dir, below string) bool {
	return t.RealPath(below) != t.RealPath(dir)+below[len(dir):] || t.IsLink(below)
}

// Read gives a regular file of a bounded size.
func (s *Snapshot) Read(abs string, limit int64) ([]byte, error) {
	if text := s.laid[abs]; text != nil {
		return readSized(abs, text.Reader(), text.size, limit)
	}
	if to, isChanged := s.changed(abs); isChanged {
		if !s.admitted.Has(abs) && s.leadsOut(filepath.Dir(abs), to) {
			return nil, &fs.PathError{Op: "open", Path: abs, Err: ErrOutside}
		}
		return to.read(abs, limit)
	}
	file, err := s.openWithin(abs)
	if failure, failed := errors.AsType[*fs.PathError](err); failed {
		failure.Path = abs
	}
	var data []byte
	if err == nil {
		data, err = readRegular(abs, file, limit)
	}
	s.noteContent(abs, data, err)
	return data, err
}

// Text gives a file as UTF-8. It gives "" for one that cannot be read, is past the limit, or is no text.
func (s *Snapshot) Text(abs string, limit int64) string {
	data, _ := s.Read(abs, limit)
	text, _, _ := syntax.Decode(data)
	return text
}
