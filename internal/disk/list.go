package disk

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (s *Snapshot) readDir(dir string) ([]fs.DirEntry, error) {
	if !s.Reaches(dir, dir) {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: ErrOutside}
	}
	return s.listingOf(dir)
}

func (t *tree) listingOf(dir string) ([]fs.DirEntry, error) {
	return t.listings.Get(dir, func() ([]fs.DirEntry, error) {
		entries, err := t.entriesIn(dir)
		names := []string{strconv.FormatBool(err == nil)}
		for _, entry := range entries {
			names = append(names, entry.Name(), strconv.Itoa(int(entry.Type())))
		}
		t.noteText(aboutListing, dir, names...)
		return entries, err
	})
}

// List gives the files and folders in a folder, unsaved ones too, in the order of their names. A link counts as what it leads to.
func (s *Snapshot) List(dir string) ([]fs.FileInfo, error) {
	entries, err := s.readDir(dir)
	var listed []fs.FileInfo
	for _, entry := range entries {
		mode := entry.Type()
		if mode&fs.ModeSymlink != 0 {
			if target := s.entryAt(join(dir, entry.Name())); target.isRegular {
				mode = 0
			} else if target.kind == Folder {
				mode = fs.ModeDir
			}
		}
		if mode.IsDir() || mode.IsRegular() {
			listed = append(listed, name{entry.Name(), mode.Type()})
		}
	}
	for path := range s.laid {
		rest, isBelow := strings.CutPrefix(path, join(dir, ""))
		first, _, isDeeper := strings.Cut(rest, string(filepath.Separator))
		isListed := slices.ContainsFunc(listed, func(info fs.FileInfo) bool { return info.Name() == first })
		if !isBelow || isListed {
			continue
		}
		entry := name{name: first}
		if isDeeper {
			entry.mode = fs.ModeDir
		}
		listed, err = append(listed, entry), nil
	}
	slices.SortFunc(listed, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	return listed, err
}

// name is as much of a FileInfo as a folder's listing gives without a call for each file.
type name struct {
	name string
	mode fs.FileMode
}

func (n name) Name() string       { return n.name }
func (n name) Mode() fs.FileMode  { return n.mode }
func (n name) IsDir() bool        { return n.mode.IsDir() }
func (n name) Size() int64        { return 0 }
func (n name) ModTime() time.Time { return time.Time{} }
func (n name) Sys() any           { return nil }
