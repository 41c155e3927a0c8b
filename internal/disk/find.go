// Package disk finds the files of a run, knows their part in a project, and rewrites them safely.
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
	// Skips leaves out a file or folder. It may be nil.
	Skips func(File) (bool, error)
	// WithIgnored also lists what git ignores.
	WithIgnored bool

	Files []File
	// Notes tell of what was passed over, and Errors of what could not be read.
	Notes  []string
	Errors []error

	seen map[string]bool
	// bounds has the real paths of the folders that the arguments let a run write in.
	bounds  map[string]bool
	ignored int
	// links wait until the walk is over, so that a file is reported under its own name.
	links   []func()
	configs map[string]string
	ahead   map[string]listing
}

type listing func() ([]fs.DirEntry, error)

// Add takes a file, whatever its name, or the YAML and JSON files below a folder.
func (f *Finder) Add(path string) {
	info, err := os.Stat(path)
	abs, absErr := filepath.Abs(path)
	if err = errors.Join(err, absErr); err != nil {
		f.Errors = append(f.Errors, err)
		return
	}
	if isEndless(info) {
		f.Errors = append(f.Errors, fmt.Errorf("%s is a device, and no file", path))
		return
	}
	if f.seen == nil {
		f.seen, f.bounds, f.ahead = map[string]bool{}, map[string]bool{}, map[string]listing{}
	}
	file := File{Path: path, Abs: abs, Config: f.ConfigFor(filepath.Dir(abs))}
	if info.IsDir() {
		f.addFolder(file)
	} else if filepath.Base(path) != ConfigName {
		file.Pipe = !info.Mode().IsRegular()
		f.bounds[boundOf(abs)] = true
		f.file(file, realPath(abs))
	}
	for ; len(f.links) > 0; f.links = f.links[1:] {
		f.links[0]()
	}
}

func (f *Finder) addFolder(dir File) {
	dir.Config = f.ConfigFor(dir.Abs)
	resolved := realPath(dir.Abs)
	f.bounds[resolved] = true
	files, ignored := len(f.Files), f.ignored
	f.folder(dir, resolved, f.ignoresAt(dir.Abs))
	if len(f.Files) == files && f.ignored > ignored {
		f.Notes = append(f.Notes, "a .gitignore hides all that is in "+dir.Path+"; name the files to have them read")
	}
}

func (f *Finder) ignoresAt(dir string) ignores {
	if f.WithIgnored {
		return ignores{byGit: map[string]bool{}}
	}
	return ignoresAt(dir)
}

// LeadsOut reports whether a link takes the way to a file out of all that was asked for.
func (f *Finder) LeadsOut(file File) bool {
	// Abs has lost each "..", which after a link leads elsewhere.
	path, _ := filepath.EvalSymlinks(file.Path) // a file that is gone lies nowhere
	if workDir, _ := os.Getwd(); !filepath.IsAbs(path) {
		path = filepath.Join(realPath(workDir), path)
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
		return realPath(workDir)
	}
	return realPath(filepath.Dir(abs))
}

func realPath(abs string) string {
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		return resolved
	}
	return abs
}

// ConfigFor finds the settings file in an absolute folder, or above it.
func (f *Finder) ConfigFor(dir string) string {
	config, known := f.configs[dir]
	if known {
		return config
	}
	if config = filepath.Join(dir, ConfigName); !exists(config) {
		if config = ""; dir != filepath.Dir(dir) {
			config = f.ConfigFor(filepath.Dir(dir))
		}
	}
	if f.configs == nil {
		f.configs = map[string]string{}
	}
	f.configs[dir] = config
	return config
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (f *Finder) takes(file File, resolved string) bool {
	if f.seen[resolved] {
		return false
	}
	if f.Skips != nil {
		skipped, err := f.Skips(file)
		if err != nil && !slices.Contains(f.Errors, err) {
			f.Errors = append(f.Errors, err)
		}
		if skipped || err != nil {
			return false
		}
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
	if !f.takes(dir, resolved) {
		return
	}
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
	f.Files = slices.Grow(f.Files, len(entries))
	shown := filepath.Clean(dir.Path)
	f.listAhead(shown, entries)
	for _, entry := range entries {
		name, kind := entry.Name(), entry.Type()
		if name == ".git" || kind.IsRegular() && !isManifestName(name) {
			continue
		}
		child := File{Path: join(shown, name), Abs: join(dir.Abs, name), Config: dir.Config}
		switch itsPlace := child.Abs; {
		case ignores.matches(child.Abs, kind.IsDir()):
			f.noteIgnored(ignores)
		case kind&fs.ModeSymlink != 0:
			f.links = append(f.links, func() { f.link(child, ignores) })
		default:
			if resolved != dir.Abs {
				itsPlace = join(resolved, name)
			}
			f.entry(child, itsPlace, kind, ignores)
		}
	}
}

func (f *Finder) noteIgnored(g ignores) {
	f.ignored++
	if g.silence == nil {
		return
	}
	note := fmt.Sprintf("all that a .gitignore matches is skipped, even if git tracks it, since git gave no answer: %v", g.silence)
	if !slices.Contains(f.Notes, note) {
		f.Notes = append(f.Notes, note)
	}
}

// listAhead reads the folders in one on another core, while this one works through them.
func (f *Finder) listAhead(dir string, entries []fs.DirEntry) {
	var lists []listing
	for _, entry := range entries {
		if entry.IsDir() && entry.Name()[0] != '.' {
			path := join(dir, entry.Name())
			f.ahead[path] = sync.OnceValues(func() ([]fs.DirEntry, error) { return os.ReadDir(path) })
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
	return os.ReadDir(path)
}

// join is filepath.Join for a clean folder and a plain name, and much faster.
func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator) + name
}

func (f *Finder) entry(file File, resolved string, kind fs.FileMode, ignores ignores) {
	switch {
	case kind.IsDir():
		f.folder(file, resolved, ignores)
	case !isManifestName(file.Path):
	case kind.IsRegular():
		f.file(file, resolved)
	default:
		f.Notes = append(f.Notes, file.Path+" is skipped: it is no regular file")
	}
}

func (f *Finder) link(file File, ignores ignores) {
	info, err := os.Stat(file.Path)
	if err != nil {
		if isManifestName(file.Path) {
			f.Notes = append(f.Notes, file.Path+" is skipped: the link leads nowhere")
		}
		return
	}
	// A link to a folder above would take the run out of the one that was asked for.
	resolved := realPath(file.Abs)
	if info.IsDir() && Contains(resolved, filepath.Dir(file.Abs)) {
		return
	}
	if info.IsDir() && RepositoryOf(resolved) != "" {
		ignores = f.ignoresAt(file.Abs)
	}
	f.entry(file, resolved, info.Mode(), ignores)
}

func isManifestName(path string) bool {
	_, name := filepath.Split(path)
	extension := strings.ToLower(filepath.Ext(name))
	// macOS keeps a file's attributes in one that starts with "._".
	return slices.Contains([]string{".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".kyaml"}, extension) && name != ConfigName && !strings.HasPrefix(name, "._")
}

// Contains reports whether an absolute path is a folder or lies below it, once links are followed.
func Contains(dir, path string) bool {
	return strings.HasPrefix(join(realPath(path), ""), join(realPath(dir), ""))
}
