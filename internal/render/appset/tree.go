package appset

import (
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
)

// This file finds what a git generator's patterns take.

// globbing is a way to read the patterns of files. A flag of the controller decides on it.
type globbing uint8

const (
	// pathspecs is the default, in which git ls-files lets a star cross a slash.
	pathspecs globbing = iota
	doubleStars
)

// locate finds a path of a git generator's repository. It gives "" where that is not there.
func (e *Expansion) locate(url, name string, pattern *datum) (string, error) {
	owner := e.pointer.OwnerOf(url)
	switch {
	case owner == render.Theirs:
		return "", leave(pattern, "its git generator reads another repository")
	case owner == render.Unsure && name == ".":
		return "", leave(pattern, "its git generator may read another repository")
	}
	found, _ := e.pointer.Locate(name, owner, render.Spot{})
	return found, nil
}

// rootOf gives "" unless it is sure where a repository is.
func (e *Expansion) rootOf(url string) string {
	root, _ := e.locate(url, ".", e.spec) // no generator is left for that
	return root
}

// stemOf gives the steps of a pattern before the first with a wildcard, or ".".
func stemOf(pattern string) string {
	if i := strings.IndexAny(pattern, `*?[{\`); i >= 0 {
		return path.Dir(pattern[:i+1])
	}
	return path.Clean(pattern)
}

// foldersFor follows GetGitDirectories and filterApps, which compare the pattern as it is written.
func (e *Expansion) foldersFor(url string, pattern *datum) ([]match, error) {
	stem := stemOf(pattern.text)
	dir, err := e.locate(url, stem, pattern)
	if dir == "" || e.session.Files.Stat(dir) != disk.Folder {
		return nil, err
	}
	folders := []match{{name: stem, path: dir, pattern: pattern}}
	for range depthOf(pattern.text) - depthOf(stem) {
		var below []match
		for _, folder := range folders {
			for _, entry := range e.entriesOf(folder.path) {
				if entry.IsDir() {
					below = append(below, match{name: path.Join(folder.name, entry.Name()), path: filepath.Join(folder.path, entry.Name()), pattern: pattern})
				}
			}
		}
		folders = below
	}
	return slices.DeleteFunc(folders, func(folder match) bool {
		fits, _ := path.Match(pattern.text, folder.name) // the controller only logs a bad pattern
		isHidden := strings.Contains("/"+folder.name, "/.")
		return !fits || isHidden || !e.holdsFile(folder.path)
	}), nil
}

func depthOf(name string) int {
	if name == "." {
		return 0
	}
	return strings.Count(name, "/") + 1
}

// entriesOf leaves out what git would not have, and the links to folders, which nothing follows.
func (e *Expansion) entriesOf(dir string) []fs.FileInfo {
	entries, _ := e.session.Files.List(dir) // a closed folder has nothing to deploy
	return slices.DeleteFunc(slices.Clone(entries), func(entry fs.FileInfo) bool {
		abs := filepath.Join(dir, entry.Name())
		return entry.Name() == ".git" || e.pointer.IsIgnored(abs) || entry.IsDir() && e.session.Files.IsLink(abs)
	})
}

// holdsFile reports whether git has a folder, since it keeps no empty one.
func (e *Expansion) holdsFile(dir string) bool {
	return slices.ContainsFunc(e.entriesOf(dir), func(entry fs.FileInfo) bool {
		return !entry.IsDir() || e.holdsFile(filepath.Join(dir, entry.Name()))
	})
}

// filesFor follows LsFiles.
func (e *Expansion) filesFor(url string, pattern *datum) (matches []match, err error) {
	text := path.Clean(pattern.text)
	stem := stemOf(text)
	top, err := e.locate(url, stem, pattern)
	if top == "" {
		return nil, err
	}
	wildcards, err := regexp.Compile(pathspec(text))
	if err != nil {
		return nil, leave(pattern, "the pattern of its git generator cannot be read")
	}
	for _, below := range e.filesBelow(top) {
		name := path.Join(stem, below)
		takes := [...]bool{pathspecs: stem == text || wildcards.MatchString(name), doubleStars: doublestar.MatchUnvalidated(text, name)}
		isUnsure := takes[pathspecs] != takes[doubleStars]
		e.globbingMatters = e.globbingMatters || isUnsure
		if takes[e.globs] {
			matches = append(matches, match{name: name, path: filepath.Join(top, below), pattern: pattern, isUnsure: isUnsure})
		}
	}
	return matches, nil
}

var patternPart = lazy.Regexp(`(?s)\\.|\[[!^]?[^]]+\]|.`)

// pathspec gives the regular expression for one of git's.
func pathspec(pattern string) string {
	return "(?s)^" + patternPart().ReplaceAllStringFunc(pattern, func(part string) string {
		switch {
		case part == "*":
			return ".*"
		case part == "?":
			return "."
		case len(part) > 1 && part[0] == '[':
			return strings.Replace(part, "[!", "[^", 1)
		}
		return regexp.QuoteMeta(strings.TrimPrefix(part, `\`))
	}) + "$"
}

type listing struct{ path string }

// filesBelow gives the names of all from a folder, or "." for a file.
func (e *Expansion) filesBelow(top string) []string {
	names, _ := render.DeriveOnce(e.session.Files, listing{top}, func() (names []string, _ error) {
		if e.session.Files.Stat(top) != disk.Folder {
			return []string{"."}, nil
		}
		for queue := []string{"."}; len(queue) > 0; queue = queue[1:] {
			for _, entry := range e.entriesOf(filepath.Join(top, queue[0])) {
				if name := path.Join(queue[0], entry.Name()); entry.IsDir() {
					queue = append(queue, name)
				} else {
					names = append(names, name)
				}
			}
		}
		return names, nil
	})
	return names
}
