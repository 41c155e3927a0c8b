package disk

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/kubetrue/kubetrue/internal/parallel"
)

// This file finds what differs between a commit and the working tree.

// status is what is at a path today.
type status struct {
	exists bool
	// mode has only the type.
	mode fs.FileMode
	stamp
}

// past is what was at a path. It is the zero value where nothing was.
type past struct {
	existed bool
	// mode has only the type. A folder is a submodule.
	mode fs.FileMode
	// data is a file's bytes, or where a link leads.
	data []byte
	// isWhole is set on a folder of which nothing on the disk is a part.
	isWhole bool
}

// comparison is that of one repository, with its submodules.
type comparison struct {
	root string
	// changes is by absolute path.
	changes map[string]past
	// folders has those of the commit.
	folders map[string]bool

	today *tree
	// indexWritten is when that was. A file that is no older may have been edited within the same tick of the clock.
	indexWritten time.Time
}

// candidate is a path that may have changed.
type candidate struct {
	record
	path   string
	today  status
	isSame bool
}

func compare(root, commit string) (*comparison, error) {
	c := &comparison{root: root, changes: map[string]past{}, folders: map[string]bool{root: true}, today: WorkingTree().tree}
	c.indexWritten = statusOf(indexOf(root)).modified
	records, err := recordsOf(root, commit)
	if err != nil {
		return nil, err
	}
	candidates := make([]candidate, len(records))
	for i, r := range records {
		candidates[i] = candidate{record: r, path: join(root, filepath.FromSlash(r.name))}
	}
	parallel.Each(candidates, c.examine)

	var files []candidate
	sparse := c.sparseFolders(candidates)
	for _, file := range candidates {
		c.noteFolders(file)
		switch {
		case file.isSame, !file.today.exists && hasFolderIn(sparse, file.name):
		case file.commit == version{}:
			c.changes[file.path] = past{}
		case file.commit.mode == submoduleMode:
			c.addSubmodule(file)
		default:
			files = append(files, file)
		}
	}
	return c, c.addFiles(files)
}

// indexOf gives the path of a repository's index. That of a linked worktree or a submodule lies elsewhere.
func indexOf(root string) string {
	gitDir := join(root, ".git")
	if elsewhere, isNamed := strings.CutPrefix(string(readOptional(gitDir)), "gitdir: "); isNamed {
		gitDir = Absolute(RealPath(root), strings.TrimSpace(elsewhere))
	}
	return join(gitDir, "index")
}

// examine finds most files to be the same by their stamps, as git does.
func (c *comparison) examine(file *candidate) {
	// To git, what lies beyond a link, or has become a part of another repository, is gone.
	dir := filepath.Dir(file.path)
	isInOther := file.indexed == version{} && c.today.RepositoryOf(dir) != c.root
	if dir == c.root || !isInOther && !c.today.hasLink(c.root, dir) {
		file.today = statusOf(file.path)
	}
	isIndexed := file.commit == file.indexed
	switch {
	case !file.today.exists:
		file.isSame = file.isSkipped || file.commit == version{} || isIndexed && file.isAssumed
	case file.commit == version{}, file.commit.mode == submoduleMode:
	case isIndexed && (file.isSkipped || file.isAssumed || c.isUntouched(file)):
		file.isSame = true
	case file.today.mode.IsRegular():
		file.isSame = hasID(file.path, file.today.size, file.commit.id)
	}
}

func (c *comparison) isUntouched(file *candidate) bool {
	isSameInode := file.today.changed.IsZero() || file.today.changed.Equal(file.stamp.changed)
	return file.hasIndexedStamp() && isSameInode && file.today.modified.Before(c.indexWritten)
}

// hasIndexedStamp stays true of a copy that keeps the times.
func (file *candidate) hasIndexedStamp() bool {
	return file.commit == file.indexed && file.today.size == file.stamp.size && file.today.modified.Equal(file.stamp.modified)
}

func (c *comparison) noteFolders(file candidate) {
	if file.commit == (version{}) {
		return
	}
	for dir := filepath.Dir(file.path); !c.folders[dir]; dir = filepath.Dir(dir) {
		c.folders[dir] = true
	}
}

// sparseFolders names those that a sparse checkout leaves out. It would leave out the files that they have lost too.
func (c *comparison) sparseFolders(candidates []candidate) map[string]bool {
	sparse := map[string]bool{}
	for _, file := range candidates {
		if !file.isSkipped || file.today.exists {
			continue
		}
		for dir := path.Dir(file.name); dir != "." && !sparse[dir] && c.today.entryAt(filepath.Join(c.root, dir)).kind == Nothing; dir = path.Dir(dir) {
			sparse[dir] = true
		}
	}
	return sparse
}

func hasFolderIn(folders map[string]bool, name string) bool {
	dir := path.Dir(name)
	return dir != "." && (folders[dir] || hasFolderIn(folders, dir))
}

// addSubmodule leaves one empty whose commit was never fetched. A render that needs it will say so.
func (c *comparison) addSubmodule(module candidate) {
	c.folders[module.path] = true
	empty := past{existed: true, mode: fs.ModeDir, isWhole: true}
	if !module.today.mode.IsDir() || !Exists(join(module.path, ".git")) {
		if module.commit != module.indexed {
			c.changes[module.path] = empty
		}
		return
	}
	inner, err := compare(module.path, module.commit.id)
	if err != nil {
		c.changes[module.path] = empty
		return
	}
	maps.Copy(c.changes, inner.changes)
	maps.Copy(c.folders, inner.folders)
	if head, _ := askGit(module.path, "rev-parse", "HEAD"); !bytes.HasPrefix(head, []byte(module.commit.id)) {
		c.changes[module.path] = past{existed: true, mode: fs.ModeDir}
	}
}

// addFiles takes those whose bytes are not the commit's. Git's conversions may be all that differs.
func (c *comparison) addFiles(files []candidate) error {
	records := make([]record, len(files))
	for i, file := range files {
		records[i] = file.record
	}
	blobs, err := readBlobs(c.root, records)
	if err != nil {
		return err
	}
	conversions := sync.OnceValue(func() map[string]conversion { return conversionsOf(c.root, records) })
	for i, file := range files {
		if then, differs := file.pastOf(blobs[i], func() conversion { return conversions()[file.name] }); differs {
			c.changes[file.path] = then
		}
	}
	return nil
}

// pastOf gives what a checkout would make of a blob. Asking for the conversion is dear.
func (file *candidate) pastOf(blob []byte, converts func() conversion) (then past, differs bool) {
	then = past{existed: blob != nil, data: blob}
	isFile := file.today.exists && file.today.mode.IsRegular()
	switch {
	case file.commit.mode == linkMode:
		target, err := os.Readlink(file.path)
		then.mode = fs.ModeSymlink
		return then, err != nil || filepath.ToSlash(target) != string(blob)
	case !isFile:
		if converts().toCRLF {
			then.data = withCRLF(blob)
		}
		return then, true
	// Only the filter could tell more than the stamp does.
	case file.hasIndexedStamp() && converts().isFiltered, isLFSPointerTo(blob, file.path):
		return then, false
	}
	today, err := Read(file.path, maxBlob)
	if hasOnlyCRLF(today) {
		then.data = withCRLF(blob)
	}
	return then, err != nil || !bytes.Equal(bytes.ReplaceAll(today, crlf, lf), blob)
}
