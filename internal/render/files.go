package render

import (
	"maps"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/parallel"
)

// MaxFile is above what Helm and the API server take.
const MaxFile = 100 << 20

// Files is a snapshot whose files are read and parsed once, so that all targets see the same. It is safe for concurrent use.
type Files struct {
	*disk.Snapshot
	*unedited
	// edited has the files that With has changed.
	edited map[string]*File
	// derived has what Derive has made of these files.
	derived parallel.Readings
}

// unedited is shared with all that With has made.
type unedited struct {
	*timeless
	// today is set on the files of a commit.
	today *Files
	read  parallel.Memo[string, *File]
	// lasting has what DeriveOnce has made.
	lasting parallel.Readings
}

// timeless is shared with the files of a commit too.
type timeless struct {
	texts parallel.Memo[string, string]
	// byContent has what DeriveByContent has made.
	byContent parallel.Readings
}

// NewFiles reads nothing yet.
func NewFiles(snapshot *disk.Snapshot) *Files {
	return &Files{Snapshot: snapshot, unedited: &unedited{timeless: new(timeless)}}
}

// At gives the files of a commit of the same snapshot. One that has not changed is the very same.
func (f *Files) At(commit *disk.Snapshot) *Files {
	return &Files{Snapshot: commit, unedited: &unedited{timeless: f.timeless, today: f}}
}

// Read takes an absolute path.
func (f *Files) Read(path string) (*File, error) {
	if file := f.edited[path]; file != nil {
		return file, nil
	}
	return f.read.Get(path, func() (*File, error) {
		if f.today != nil && f.IsSame(path) {
			return f.today.Read(path)
		}
		raw, err := f.Snapshot.Read(path, MaxFile)
		if err != nil {
			return nil, err
		}
		return NewFile(path, raw), nil
	})
}

// Intern gives one copy of a text for all, since targets mostly repeat each other.
func (f *Files) Intern(text string) string { return f.texts.Value(text, func() string { return text }) }

// With gives the same files after some edits, which must not overlap. A file with a tidy function goes through that.
func (f *Files) With(edits []Edit, tidy map[string]func(before, after string) string) *Files {
	after := &Files{unedited: f.unedited, edited: map[string]*File{}}
	maps.Copy(after.edited, f.edited)
	byFile := map[*File][]edit.Edit{}
	for _, e := range edits {
		byFile[e.File] = append(byFile[e.File], edit.Edit{Start: e.Start, End: e.End, Text: e.Text})
	}
	raws := map[string][]byte{}
	for file, edits := range byFile {
		text := edit.Splice(file.Text, edits)
		if tidy := tidy[file.Path]; tidy != nil {
			text = tidy(file.Text, text)
		}
		raws[file.Path] = file.Encoding.Encode([]byte(text))
		after.edited[file.Path] = NewFile(file.Path, raws[file.Path])
	}
	after.Snapshot = f.Snapshot.With(raws)
	return after
}

// Derive works a thing out from the files once for each key, such as a chart that several targets share.
func Derive[K comparable, T any](f *Files, key K, make func() (T, error)) (T, error) {
	return parallel.Read(&f.derived, key, make)
}

// DeriveOnce is Derive for what no edit can change.
func DeriveOnce[K comparable, T any](f *Files, key K, make func() (T, error)) (T, error) {
	return parallel.Read(&f.lasting, key, make)
}

// DeriveByContent is Derive for what is the same at any commit, since its key says all.
func DeriveByContent[K comparable, T any](f *Files, key K, make func() (T, error)) (T, error) {
	return parallel.Read(&f.byContent, key, make)
}
