package disk

import (
	"io/fs"
	"slices"
)

// This file tells what a commit's snapshot has in common with the one that it was made from. For any other snapshot that is nothing.

// IsSame reports whether a file, or the lack of one, is as it is today. It does not look into a folder.
func (s *Snapshot) IsSame(abs string) bool {
	_, isChanged := s.changed(abs)
	return s.commit != nil && !isChanged && s.laid[abs] == s.commit.today.laid[abs]
}

// Changed lists all that is not the same: the commit's changes, and the texts that are laid over one side only.
func (s *Snapshot) Changed() []string {
	paths := slices.Concat(s.Unsaved(), s.commit.today.Unsaved())
	paths = append(slices.DeleteFunc(paths, s.IsSame), s.commit.Changed...)
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// HasSameNames reports whether a folder lists what it does today.
func (s *Snapshot) HasSameNames(dir string) bool {
	if !s.IsSame(dir) || s.hasOtherTextBelow(dir) {
		return false
	}
	path := s.commit.follow(dir).path
	return !slices.ContainsFunc(s.commit.names[path], func(name string) bool {
		then, now := s.commit.pasts[join(path, name)], s.commit.today.entryAt(join(path, name))
		return !then.existed || !then.mode.IsRegular() || !now.isRegular || now.isLink
	})
}

// IsAllSame is IsSame for a path and all that lies below it, wherever its links lead.
func (s *Snapshot) IsAllSame(abs string) bool { return s.isAllSame(abs, map[string]bool{}) }

func (s *Snapshot) isAllSame(abs string, isSeen map[string]bool) bool {
	if !s.IsSame(abs) || s.hasOtherTextBelow(abs) {
		return false
	}
	dir := s.commit.follow(abs).path
	if isSeen[dir] || s.Stat(abs) != Folder {
		return true
	}
	isSeen[dir] = true
	entries, _ := s.readDir(abs) // what is closed is so on both sides
	return s.commit.names[dir] == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if entry.Type().IsRegular() {
			_, isReplaced := s.commit.today.replaced.Load(join(dir, entry.Name()))
			return isReplaced
		}
		return entry.Name() != ".git" && !s.isAllSame(join(abs, entry.Name()), isSeen)
	})
}

func (s *Snapshot) hasOtherTextBelow(dir string) bool {
	for _, laid := range []map[string]*Spool{s.laid, s.commit.today.laid} {
		for path := range laid {
			if IsBelow(dir, path) && s.laid[path] != s.commit.today.laid[path] {
				return true
			}
		}
	}
	return false
}
