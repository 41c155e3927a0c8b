package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/kubetrue/kubetrue/internal/parallel"
)

// This file shows a commit as the working tree with what has changed laid over it. Links are followed here, since they may have changed too.

// maxLinks is where Linux gives up.
const maxLinks = 40

// overlay is a commit on the snapshot that it is compared with.
type overlay struct {
	*Commit
	today   *Snapshot
	workDir string
	folders parallel.Memo[string, destination]
}

// destination is where a path led at the commit.
type destination struct {
	// path has no links.
	path string
	// differs is set if the way leads through anything that has changed. Else the working tree answers for the path.
	differs bool
	// isLink is about the last step alone.
	isLink bool
	// past is nil where the disk has what is there.
	past *past
}

func (o *overlay) follow(abs string) destination {
	dir, name := filepath.Split(abs)
	if isTop := len(abs) <= len(filepath.VolumeName(abs))+1; isTop || dir == "" {
		return destination{path: abs}
	}
	from, links := o.folders.Value(dir, func() destination { return o.follow(filepath.Clean(dir)) }), 0
	return o.step(from, name, &links)
}

// step goes from a folder to a name in it, and counts the links on the way.
func (o *overlay) step(from destination, name string, links *int) destination {
	to := destination{path: join(from.path, name), differs: from.differs}
	isUp := name == ".." || name == "." || name == ""
	if isUp {
		to.path = filepath.Clean(to.path)
	}
	then, isChange := o.pasts[to.path]
	switch {
	case from.past != nil && !from.past.mode.IsDir(), from.past != nil && from.past.isWhole && !isChange && !isUp:
		to.past = new(past)
	case isChange && then.mode == fs.ModeSymlink:
		to.differs = true
		return o.through(to, string(then.data), links)
	case isChange:
		to.differs, to.past = true, new(then)
	case !isUp && o.isLinkToday(from.path, name):
		target, _ := os.Readlink(to.path) // one that has gone leads to its folder
		return o.through(to, target, links)
	}
	return to
}

// isLinkToday goes by the listing within the repository, which spares a call for each file.
func (o *overlay) isLinkToday(dir, name string) bool {
	if IsBelow(o.realRoot, dir) {
		entries, _ := o.today.listingOf(dir) // the path itself is asked then
		if i, found := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) }); found {
			return entries[i].Type()&fs.ModeSymlink != 0
		}
	}
	return o.today.IsLink(join(dir, name))
}

func (o *overlay) through(link destination, target string, links *int) destination {
	if *links++; *links > maxLinks {
		return destination{path: link.path, differs: link.differs, isLink: true, past: new(past)}
	}
	at := destination{path: filepath.Dir(link.path), differs: link.differs}
	if then, isChange := o.pasts[at.path]; isChange {
		at.past = &then
	}
	if volume := filepath.VolumeName(target); filepath.IsAbs(target) {
		at, target = destination{path: volume + string(filepath.Separator), differs: link.differs}, target[len(volume):]
	}
	for name := range strings.SplitSeq(filepath.ToSlash(target), "/") {
		at = o.step(at, name, links)
	}
	at.isLink = true
	return at
}

// changed gives false where the disk answers for a path as it is. The path need not be absolute.
func (t *tree) changed(path string) (destination, bool) {
	if t.commit == nil {
		return destination{}, false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.commit.workDir, path)
	}
	to := t.commit.follow(path)
	if replaced, isReplaced := t.commit.today.replaced.Load(to.path); isReplaced && to.past == nil {
		to.differs, to.past = true, &past{existed: true, data: replaced.([]byte)}
	}
	return to, to.differs
}

func (o *overlay) entryOf(to destination) (e entry) {
	switch {
	case to.past == nil:
		e = o.today.entryAt(to.path)
	case to.past.mode.IsDir():
		e.kind = Folder
	case to.past.existed:
		e.kind, e.isRegular = PlainFile, true
	}
	e.isLink = to.isLink
	return e
}

// leadsOut is true of a path whose links led out of the repository of a folder.
func (t *tree) leadsOut(dir string, to destination) bool {
	// The borders are today's, and know nothing of a folder that has changed.
	for t.commit.follow(dir).differs {
		dir = filepath.Dir(dir)
	}
	root := t.rootOf(dir)
	return root != nil && t.commit.entryOf(to).kind != Nothing && !IsBelow(t.commit.today.RealPath(root.Name()), to.path)
}

// read gives what was at a path that has changed.
func (to destination) read(path string, limit int64) ([]byte, error) {
	switch {
	case to.past == nil:
		return Read(to.path, limit)
	case !to.past.existed:
		return nil, &fs.PathError{Op: "open", Path: path, Err: syscall.ENOENT}
	case to.past.mode.IsDir():
		return nil, errors.New(path + " is no regular file")
	case int64(len(to.past.data)) > limit:
		return nil, tooLarge(path, limit)
	}
	return slices.Clone(to.past.data), nil
}

// stat is os.Stat for all snapshots. The path need not be absolute.
func (t *tree) stat(path string) (fs.FileInfo, error) {
	to, isChanged := t.changed(path)
	switch {
	case !isChanged:
		return os.Stat(path)
	case to.past == nil:
		return os.Stat(to.path)
	case !to.past.existed:
		return nil, &fs.PathError{Op: "stat", Path: path, Err: syscall.ENOENT}
	}
	return name{filepath.Base(path), to.past.mode}, nil
}

// entriesIn is os.ReadDir for all snapshots. The path need not be absolute.
func (t *tree) entriesIn(dir string) (entries []fs.DirEntry, err error) {
	if t.commit == nil {
		return os.ReadDir(dir)
	}
	to, _ := t.changed(dir)
	switch {
	case to.past == nil, to.past.mode.IsDir() && !to.past.isWhole:
		entries, err = t.commit.today.listingOf(to.path)
	case !to.past.existed:
		return nil, &fs.PathError{Op: "open", Path: dir, Err: syscall.ENOENT}
	case !to.past.mode.IsDir():
		return nil, &fs.PathError{Op: "open", Path: dir, Err: syscall.ENOTDIR}
	}
	return t.commit.relist(to.path, entries), err
}

// relist leaves today's entries as they are.
func (c *Commit) relist(dir string, entries []fs.DirEntry) []fs.DirEntry {
	if c.names[dir] == nil {
		return entries
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry fs.DirEntry) bool {
		_, isChange := c.pasts[join(dir, entry.Name())]
		return isChange
	})
	for _, own := range c.names[dir] {
		if then := c.pasts[join(dir, own)]; then.existed {
			entries = append(entries, fs.FileInfoToDirEntry(name{own, then.mode}))
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}
