package render

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// File is one source. It never changes, and is safe for concurrent use.
type File struct {
	// Path is absolute. For a file in an archive, it leads through that.
	Path string
	// Raw is the bytes as they are saved, and Text the same as UTF-8.
	Raw, Text string
	Encoding  syntax.Encoding
	// Anchor is set on a file that cannot be edited, such as one in an archive. It is what stands for it in a report.
	Anchor *Spot
	// Key hashes its bytes, once.
	Key func() cache.Key

	// pieces is shared with its anchored copies, as Key is.
	pieces func() []piece
	// parsed has the documents that were asked for, by their index.
	parsed    parallel.Memo[int, parsed]
	parse     sync.Once
	documents []*Document
	objects   []Value
	survey    sync.Once
	heads     []Head
	refs      []Ref
}

// Anchored gives the same text as somebody else's, for which a line of ours stands.
func (f *File) Anchored(path string, at Spot) *File {
	return &File{Path: path, Raw: f.Raw, Text: f.Text, Encoding: f.Encoding, Key: f.Key, pieces: f.pieces, Anchor: cmp.Or(at.File.Anchor, &at)}
}

// Home gives the user's own file that stands for this one.
func (f *File) Home() *File {
	if f.Anchor != nil {
		return f.Anchor.File
	}
	return f
}

// All is the whole of the file.
func (f *File) All() Spot { return Spot{f, 0, len(f.Text)} }

// NewFile decodes some bytes. If they are no text, Text is the same as Raw.
func NewFile(path string, raw []byte) *File {
	f := &File{Path: path, Raw: syntax.View(raw)}
	f.Key = sync.OnceValue(func() cache.Key { return cache.KeyOf(f.Raw) })
	f.pieces = sync.OnceValue(func() []piece { return piecesOf(f.Text) })
	var err error
	f.Text, f.Encoding, err = syntax.Decode(raw)
	if err != nil {
		f.Text, f.Encoding = f.Raw, syntax.UTF8
	}
	return f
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
