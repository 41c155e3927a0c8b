// Package disk finds the files of a run, reads them within bounds, and rewrites them safely.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// ConfigName is the name of the file with the settings for a folder.
const ConfigName = ".kubetrue.yaml"

// File is one input.
type File struct {
	// Path is as it was reached from the argument, and Abs is the same from the root.
	Path, Abs string
	// Config is the nearest settings file, or "".
	Config string
	// Pipe is set on a named file that can be read only once.
	Pipe bool
}

// Finder lists files, each once however many ways lead to it.
type Finder struct {
	Snapshot *Snapshot
	// Skips leaves out a file or folder. It may be nil.
	Skips func(File) bool
	// WithIgnored also lists what git ignores.
	WithIgnored bool
	// MaxFolders, if set, ends the walk early, which sets IsCutShort.
	MaxFolders int
	IsCutShort bool

	Files []File
	// Passed has what may hold manifests, but is ignored by git or is no file.
	Passed []Passed
	// Ignored has the absolute paths of the files and folders that git ignores.
	Ignored []string
	// Linked has the real paths of the files that a link leads to.
	Linked []string
	// Notes tell of what a user would not expect, and Errors of what could not be read.
	Notes  []string
	Errors []error

	seen map[string]bool
	// bounds has the real paths of the folders that the arguments let a run write in.
	bounds  map[string]bool
	folders int
	// links wait until the walk is over, so that a file is reported under its own name.
	links []func()
	ahead map[string]listing
}

// Passed is a file or folder that is left out, with the reason.
type Passed struct{ Path, Why string }

type listing func() ([]fs.DirEntry, error)

// Add takes a file, whatever its name, or the YAML and JSON files below a folder.
func (f *Finder) Add(path string) {
	if f.seen == nil {
		f.seen = map[string]bool{}
	}
	if f.bounds == nil {
		f.bounds, f.ahead = map[string]bool{}, map[string]listing{}
	}
	abs, absErr := filepath.Abs(path)
	abs = f.Snapshot.Canonical(abs)
	info, err := f.Snapshot.stat(path)
	file := File{Path: path, Abs: abs, Config: f.Snapshot.ConfigFor(filepath.Dir(abs))}
	switch {
	case f.Snapshot.IsUnsaved(abs):
		f.file(file, f.Snapshot.RealPath(abs))
	case err != nil || absErr != nil:
		f.Errors = append(f.Errors, errors.Join(err, absErr))
	case isEndless(info):
		f.Errors = append(f.Errors, fmt.Errorf("%s is a device, and no file", path))
	case info.IsDir():
		f.addFolder(file)
	case filepath.Base(path) != ConfigName:
		file.Pipe = !info.Mode().IsRegular()
		f.bounds[boundOf(abs)] = true
		f.file(file, f.Snapshot.RealPath(abs))
	}
	// Following one link may find more.
	for len(f.links) > 0 {
		follow := f.links[0]
		f.links = f.links[1:]
		follow()
	}
}

func (f *Finder) addFolder(dir File) {
	dir.Config = f.Snapshot.ConfigFor(dir.Abs)
	resolved := f.Snapshot.RealPath(dir.Abs)
	f.bounds[resolved] = true
	if f.seen[resolved] {
		return
	}
	// Git takes a while to answer.
	if entries, err := f.list(dir.Path); err == nil && f.MaxFolders == 0 {
		f.ahead[dir.Path] = func() ([]fs.DirEntry, error) { return entries, nil }
		f.listAhead(filepath.Clean(dir.Path), entries)
	}
	files, ignored := len(f.Files), len(f.Ignored)
	f.folder(dir, resolved, f.ignoresAt(dir.Abs))
	if len(f.Files) == files && len(f.Ignored) > ignored {
		f.Notes = append(f.Notes, "a .gitignore hides all that is in "+dir.Path+"; name the files to have them read")
	}
}

func (f *Finder) ignoresAt(dir string) ignores {
	if f.WithIgnored {
		return ignores{byGit: map[string]bool{}}
	}
	return f.Snapshot.ignoresAt(dir)
}

// LeadsOut reports whether a link takes the way to a file out of all that was asked for.
func (f *Finder) LeadsOut(path string) bool {
	// An absolute path has lost each "..", which after a link leads elsewhere.
	path, _ = filepath.EvalSymlinks(path) // a file that is gone lies nowhere
	if !filepath.IsAbs(path) {
		workDir, _ := os.Getwd()
		path = filepath.Join(RealPath(workDir), path)
	}
	for dir := path; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if f.bounds[dir] {
			return false
		}
	}
	return true
}

// boundOf gives the folder of a named file. Below the current folder it is that, since a shell or a hook may have done the naming.
func boundOf(abs string) string {
	workDir, _ := os.Getwd() // without one, the file's own folder will do
	if workDir != "" && strings.HasPrefix(abs, join(workDir, "")) {
		return RealPath(workDir)
	}
	return RealPath(filepath.Dir(abs))
}

// Further gives a finder that goes on from this one, and lists only what this one has not.
func (f *Finder) Further() *Finder { return &Finder{Snapshot: f.Snapshot, seen: f.seen} }

// ConfigFor finds the settings file in an absolute folder, or above it. It gives "" where there is none.
func (s *Snapshot) ConfigFor(dir string) string {
	own, parent := join(dir, ConfigName), filepath.Dir(dir)
	switch {
	case s.Exists(own):
		return own
	case parent == dir:
		return ""
	}
	return s.ConfigFor(parent)
}

func (f *Finder) takes(file File, resolved string) bool {
	if f.seen[resolved] || f.Skips != nil && f.Skips(file) {
		return false
	}
	f.seen[resolved] = true
	return true
}

func (f *Finder) file(file File, resolved string) {
	if f.takes(file, resolved) {
		f.Files = append(f.Files, file)
	}
}

func (f *Finder) folder(dir File, resolved string, ignores ignores) {
	if f.IsCutShort || !f.takes(dir, resolved) {
		return
	}
	f.folders++
	f.IsCutShort = f.folders == f.MaxFolders
	entries, err := f.list(dir.Path)
	if err != nil {
		f.Errors = append(f.Errors, err)
	}
	for _, entry := range entries {
		switch entry.Name() {
		case ".git":
			if ignores.start != dir.Abs {
				ignores = f.ignoresAt(dir.Abs)
			}
		case ".gitignore":
			ignores = ignores.with(dir.Abs)
		case ConfigName:
			dir.Config = join(dir.Abs, ConfigName)
		}
	}
	if cap(f.Files)-len(f.Files) < len(entries) {
		f.Files = slices.Grow(f.Files, len(f.Files)+len(entries)) // append grows a long list in far smaller steps
	}
	shown := filepath.Clean(dir.Path)
	if !f.IsCutShort {
		f.listAhead(shown, entries)
	}
	for _, entry := range entries {
		name, kind := entry.Name(), entry.Type()
		isToolFolder := name == ".git" || name == ".terraform"
		isOtherFile := kind.IsRegular() && !IsListedName(name)
		if isToolFolder || isOtherFile {
			continue
		}
		child := File{Path: join(shown, name), Abs: join(dir.Abs, name), Config: dir.Config}
		switch {
		case ignores.matches(child.Abs, kind.IsDir()):
			f.noteIgnored(child, kind.IsDir(), ignores)
		case kind&fs.ModeSymlink != 0:
			f.links = append(f.links, func() { f.link(child, ignores) })
		case resolved == dir.Abs:
			f.entry(child, child.Abs, kind, ignores)
		default:
			f.entry(child, join(resolved, name), kind, ignores)
		}
	}
}

func (f *Finder) pass(file File, why string) {
	f.Passed = append(f.Passed, Passed{file.Path, why})
	f.Notes = append(f.Notes, file.Path+" is skipped: "+why)
}

func (f *Finder) noteIgnored(file File, isDir bool, g ignores) {
	f.Ignored = append(f.Ignored, file.Abs)
	if IsManifestName(file.Path) || isDir && MayHoldManifests(file.Path) {
		f.Passed = append(f.Passed, Passed{file.Path, "git ignores it"})
	}
	if g.silence == nil {
		return
	}
	note := fmt.Sprintf("all that a .gitignore matches is skipped, even if git tracks it, since git gave no answer: %v", g.silence)
	if !slices.Contains(f.Notes, note) {
		f.Notes = append(f.Notes, note)
	}
}

// listAhead lists a folder's subfolders on another core, while the walk works through them.
func (f *Finder) listAhead(dir string, entries []fs.DirEntry) {
	var lists []listing
	for _, entry := range entries {
		if !entry.IsDir() || entry.Name()[0] == '.' {
			continue
		}
		if path := join(dir, entry.Name()); f.ahead[path] == nil {
			f.ahead[path] = sync.OnceValues(func() ([]fs.DirEntry, error) { return f.Snapshot.entriesIn(path) })
			lists = append(lists, f.ahead[path])
		}
	}
	if len(lists) > 1 {
		go func() {
			for _, list := range slices.Backward(lists) {
				_, _ = list() // the walk gets the same answer
			}
		}()
	}
}

func (f *Finder) list(path string) ([]fs.DirEntry, error) {
	if list := f.ahead[path]; list != nil {
		delete(f.ahead, path)
		return list()
	}
	return f.Snapshot.entriesIn(path)
}

func (f *Finder) entry(file File, resolved string, kind fs.FileMode, ignores ignores) {
	switch {
	case kind.IsDir():
		f.folder(file, resolved, ignores)
	case !IsListedName(file.Path):
	case kind.IsRegular():
		f.file(file, resolved)
	default:
		f.pass(file, "it is no regular file")
	}
}

func (f *Finder) link(file File, ignores ignores) {
	info, err := f.Snapshot.stat(file.Path)
	if err != nil {
		if IsManifestName(file.Path) {
			f.pass(file, "the link leads nowhere")
		}
		return
	}
	// A link to a folder above would take the run out of the one that was asked for.
	resolved := f.Snapshot.RealPath(file.Abs)
	if info.IsDir() && IsBelow(resolved, f.Snapshot.RealPath(filepath.Dir(file.Abs))) {
		return
	}
	if !f.Snapshot.Reaches(filepath.Dir(file.Abs), file.Abs) {
		if info.IsDir() || IsManifestName(file.Path) {
			f.pass(file, "the link leads out of the repository")
		}
		return
	}
	if info.IsDir() && RepositoryOf(resolved) != "" {
		ignores = f.ignoresAt(file.Abs)
	}
	if !info.IsDir() {
		f.Linked = append(f.Linked, resolved)
	}
	f.entry(file, resolved, info.Mode(), ignores)
}
