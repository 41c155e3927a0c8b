package render

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// maxFile is above what Helm and the API server take.
const maxFile = 100 << 20

// File is one source. It never changes, and is safe for concurrent use.
type File struct {
	// Path is absolute. For a file in an archive, it leads through that.
	Path string
	// Raw is the bytes as they are saved, and Text the same as UTF-8.
	Raw, Text string
	Encoding  syntax.Encoding
	// Anchor is set on a file that cannot be edited, such as one in an archive. It is what stands for it in a report.
	Anchor *Spot

	parse     sync.Once
	documents []*Document
	objects   []Value
	survey    sync.Once
	heads     []Head
}

// Anchored gives the same text as somebody else's, for which a line of ours stands.
func (f *File) Anchored(path string, at Spot) *File {
	return &File{Path: path, Raw: f.Raw, Text: f.Text, Encoding: f.Encoding, Anchor: cmp.Or(at.File.Anchor, &at)}
}

// All is the whole of the file.
func (f *File) All() Spot { return Spot{f, 0, len(f.Text)} }

// NewFile decodes some bytes. If they are no text, Text is the same as Raw.
func NewFile(path string, raw []byte) *File {
	f := &File{Path: path, Raw: syntax.View(raw)}
	var err error
	f.Text, f.Encoding, err = syntax.Decode(raw)
	if err != nil {
		f.Text, f.Encoding = f.Raw, syntax.UTF8
	}
	return f
}

// Documents parses the file as YAML or JSON. Its trees are shared, and must not be marked.
func (f *File) Documents() []*Document {
	f.parse.Do(func() {
		for offset, doc := range syntax.Documents(f.Text) {
			f.documents = append(f.documents, &Document{Document: doc, File: f, offset: offset})
		}
		f.objects = ObjectsOf(f.documents)
	})
	return f.documents
}

// Root gives the first document that is not empty. Its node is nil if there is none.
func (f *File) Root() Value {
	for _, doc := range f.Documents() {
		if doc.Root != nil {
			return doc.Value(doc.Root)
		}
	}
	return Value{}
}

// IsTemplate reports whether another tool's marks keep the file from being YAML.
func (f *File) IsTemplate() bool {
	return syntax.HasAction(f.Text) && slices.ContainsFunc(f.Documents(), func(doc *Document) bool { return doc.IsTemplate() })
}

// ciphers are how the files of git-crypt, Ansible Vault, age, PGP, OpenSSL and Strongbox start.
var ciphers = []string{"\x00GITCRYPT", "$ANSIBLE_VAULT", "-----BEGIN AGE", "age-encryption.org/", "-----BEGIN PGP MESSAGE", "U2FsdGVkX1", "# STRONGBOX"}

// IsEncrypted reports whether all of the file is.
func (f *File) IsEncrypted() bool {
	return slices.ContainsFunc(ciphers, func(start string) bool { return strings.HasPrefix(f.Text, start) })
}

// IsSealed reports whether the file is under a SOPS MAC, which any edit would break.
func (f *File) IsSealed() bool {
	return strings.Contains(f.Text, "ENC[") && slices.ContainsFunc(f.Documents(), func(doc *Document) bool { return secret.IsSealed(doc.Document) })
}

// NotUTF8 fails on a file that is saved in another encoding, for a tool that needs UTF-8. It gives nil for any other.
func (f *File) NotUTF8(tool string) *Failure {
	remedy := ", which " + tool + " cannot read; save the file as UTF-8"
	if f.Encoding != syntax.UTF8 {
		return FailHarmlessly(Broken, f.Line(1), "this is saved as UTF-16"+remedy)
	}
	for offset, r := range f.Text {
		if r == utf8.RuneError && !strings.HasPrefix(f.Text[offset:], "\ufffd") {
			return FailHarmlessly(Broken, Spot{f, offset, offset + 1}, "this is a letter in Latin-1 or a similar encoding"+remedy)
		}
	}
	return nil
}

// Line gives the text of a line without its indentation. They count from 1.
func (f *File) Line(number int) Spot {
	offset := 0
	for line := range strings.Lines(f.Text) {
		number--
		if number <= 0 {
			start := offset + len(line) - len(strings.TrimLeft(line, "\ufeff \t"))
			return Spot{f, start, start + len(strings.TrimSpace(f.Text[start:offset+len(line)]))}
		}
		offset += len(line)
	}
	return Spot{f, len(f.Text), len(f.Text)}
}

// Spot is a range of a file's Text.
type Spot struct {
	File       *File
	Start, End int
}

// Text gives what is there.
func (s Spot) Text() string { return s.File.Text[s.Start:s.End] }

// Meets reports whether two spots overlap or touch.
func (s Spot) Meets(other Spot) bool {
	return s.File.Path == other.File.Path && s.Start <= other.End && other.Start <= s.End
}

// MeetsAny is Meets for some edits.
func (s Spot) MeetsAny(edits []Edit) bool {
	return slices.ContainsFunc(edits, func(e Edit) bool { return s.Meets(e.Spot) })
}

// Edit puts Text in place of a spot.
type Edit struct {
	Spot
	Text string
}

// Files reads each source once, so that all targets see the same. It is safe for concurrent use.
type Files struct {
	fs *disk.FS
	// read has a func() (*File, error) for each path. It is shared with all that With has made.
	read *sync.Map
	// texts has what Intern has seen, and is shared too.
	texts *sync.Map
	// edited has the files that differ from the disk.
	edited map[string]*File
	// derived has what Derive has made of these files.
	derived sync.Map
}

// NewFiles reads through a file system.
func NewFiles(fs *disk.FS) *Files { return &Files{fs: fs, read: new(sync.Map), texts: new(sync.Map)} }

// Read takes an absolute path.
func (f *Files) Read(path string) (*File, error) {
	if file := f.edited[path]; file != nil {
		return file, nil
	}
	return f.Original(path)
}

// Original is Read without the edits.
func (f *Files) Original(path string) (*File, error) {
	return once(f.read, path, func() (*File, error) {
		raw, err := f.fs.Read(path, maxFile)
		if err != nil {
			return nil, err
		}
		return NewFile(path, raw), nil
	})
}

// List gives the entries of a folder in the order of their names, with links followed and unsaved files added.
func (f *Files) List(dir string) ([]fs.FileInfo, error) { return f.fs.List(dir) }

// Stat says what is at a path, through links and unsaved text.
func (f *Files) Stat(path string) (exists, isDir bool) {
	if f.fs.IsUnsaved(path) {
		return true, false
	}
	info, err := os.Stat(path)
	return err == nil, err == nil && info.IsDir()
}

// RepositoryOf gives the root of the git repository around a folder, or "".
func (f *Files) RepositoryOf(dir string) string {
	root, _ := Derive(f, "repository "+dir, func() (string, error) { return disk.RepositoryOf(dir), nil })
	return root
}

// Reaches reports whether a file in a folder may name a path: neither a link nor a ".." takes that out of its repository.
func (f *Files) Reaches(dir, path string) bool { return f.fs.Reaches(dir, path) }

// Admit takes the folder of a download, which is a repository of its own.
func (f *Files) Admit(dir string) { f.fs.Admit(dir) }

// Peek reads a file without keeping it. It gives "" for one that cannot be read, or is larger than a limit.
func (f *Files) Peek(path string, limit int64) string { return f.fs.Text(path, limit) }

// Intern gives one copy of a text for all, since overlays mostly repeat their bases.
func (f *Files) Intern(text string) string {
	first, _ := f.texts.LoadOrStore(text, text)
	return first.(string)
}

// Unsaved lists the paths at which Read does not give what is on the disk.
func (f *Files) Unsaved() []string { return slices.AppendSeq(f.fs.Unsaved(), maps.Keys(f.edited)) }

// Edited gives the files that differ from the disk, by path.
func (f *Files) Edited() map[string]*File { return f.edited }

// With gives the same files after some edits, which must not overlap.
func (f *Files) With(edits []Edit) *Files {
	after := &Files{fs: f.fs, read: f.read, texts: f.texts, edited: map[string]*File{}}
	maps.Copy(after.edited, f.edited)
	byFile := map[*File][]edit.Edit{}
	for _, e := range edits {
		byFile[e.File] = append(byFile[e.File], edit.Edit{Start: e.Start, End: e.End, Text: e.Text})
	}
	for file, edits := range byFile {
		after.edited[file.Path] = NewFile(file.Path, file.Encoding.Encode([]byte(edit.Splice(file.Text, edits))))
	}
	return after
}

// Tidy rewrites a file that With has just edited.
func (f *Files) Tidy(before *File, tidy func(before, after string) string) {
	if after := f.edited[before.Path]; after != nil && after != before {
		f.edited[before.Path] = NewFile(before.Path, before.Encoding.Encode([]byte(tidy(before.Text, after.Text))))
	}
}

// Derive works a thing out from the files once for each key, such as a chart that several targets share.
func Derive[T any](f *Files, key string, make func() (T, error)) (T, error) {
	return once(&f.derived, key, make)
}

func once[T any](known *sync.Map, key string, make func() (T, error)) (T, error) {
	entry, found := known.Load(key)
	if !found {
		entry, _ = known.LoadOrStore(key, sync.OnceValues(make))
	}
	return entry.(func() (T, error))()
}
