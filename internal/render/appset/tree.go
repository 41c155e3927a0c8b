package appset

import (
	"cmp"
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

// repositoryOf takes a git generator, or a source of an Application.
func (e *Expansion) repositoryOf(d *datum) render.Repository {
	revision := cmp.Or(d.get("revision").str(), d.get("targetRevision").str())
	return e.pointer.GitRepository(d.get("repoURL").str(), strings.TrimPrefix(revision, "HEAD"))
}

// locate finds a path of a git generator's repository. The place has none where that is not there.
func (e *Expansion) locate(from render.Repository, name string, pattern *datum) (render.Place, error) {
	isElsewhere := from.Owner == render.Theirs || e.pointer.Checkouts.Names(from.URL)
	if !isElsewhere && from.Owner == render.Unsure && name == "." {
		return render.Place{}, leave(pattern, "its git generator may read another repository")
	}
	if _, failure := e.pointer.Locate(".", from, render.Spot{}); isElsewhere && failure != nil {
		return render.Place{}, leave(pattern, strings.Replace(failure.Message, render.Elsewhere, "its git generator reads another repository", 1))
	}
	place, _ := e.pointer.Locate(name, from, render.Spot{})
	return place, nil
}

// rootOf gives "" unless it is sure where a repository is.
func (e *Expansion) rootOf(from render.Repository) string {
	root, _ := e.locate(from, ".", e.spec) // no generator is left for that
	return root.Path
}

// stemOf gives the steps of a pattern before the first with a wildcard, or ".".
func stemOf(pattern string) string {
	if i := strings.IndexAny(pattern, `*?[{\`); i >= 0 {
		return path.Dir(pattern[:i+1])
	}
	return path.Clean(pattern)
}

// foldersFor follows GetGitDirectories and filterApps, which compare the pattern as it is written.
func (e *Expansion) foldersFor(from render.Repository, pattern *datum) ([]match, error) {
	stem := stemOf(pattern.text)
	top, err := e.locate(from, stem, pattern)
	if top.Path == "" || e.session.Files.Stat(top.Path) != disk.Folder {
		return nil, err
	}
	folders := []match{{name: stem, Place: top, pattern: pattern}}
	for range depthOf(pattern.text) - depthOf(stem) {
		var below []match
		for _, folder := range folders {
			for _, entry := range e.entriesOf(folder.Path) {
				if entry.IsDir() {
					below = append(below, match{name: path.Join(folder.name, entry.Name()), Place: top.To(filepath.Join(folder.Path, entry.Name())), pattern: pattern})
				}
			}
		}
		folders = below
	}
	return slices.DeleteFunc(folders, func(folder match) bool {
		fits, _ := path.Match(pattern.text, folder.name) // the controller only logs a bad pattern
		isHidden := strings.Contains("/"+folder.name, "/.")
		return !fits || isHidden || !e.holdsFile(folder.Path)
	}), nil
}

func depthOf(name string) int {
	if name == "." {
		return 0
	}
	return strings.Count(name, "/") + 1
}

func (e *Expansion) entriesOf(dir string) []fs.FileInfo {
	return e.session.Files.EntriesInGit(dir, e.pointer.IsIgnored)
}

// holdsFile reports whether git has a folder, since it keeps no empty one.
func (e *Expansion) holdsFile(dir string) bool {
	return slices.ContainsFunc(e.entriesOf(dir), func(entry fs.FileInfo) bool {
		return !entry.IsDir() || e.holdsFile(filepath.Join(dir, entry.Name()))
	})
}

// filesFor follows LsFiles.
func (e *Expansion) filesFor(from render.Repository, pattern *datum) (matches []match, err error) {
	text := path.Clean(pattern.text)
	stem := stemOf(text)
	top, err := e.locate(from, stem, pattern)
	if top.Path == "" {
		return nil, err
	}
	wildcards, err := regexp.Compile(pathspec(text))
	if err != nil {
		return nil, leave(pattern, "the pattern of its git generator cannot be read")
	}
	for _, below := range e.filesBelow(top.Path) {
		name := path.Join(stem, below)
		takes := [...]bool{pathspecs: stem == text || wildcards.MatchString(name), doubleStars: doublestar.MatchUnvalidated(text, name)}
		isUnsure := takes[pathspecs] != takes[doubleStars]
		e.globbingMatters = e.globbingMatters || isUnsure
		if takes[e.globs] {
			matches = append(matches, match{name: name, Place: top.To(filepath.Join(top.Path, below)), pattern: pattern, isUnsure: isUnsure})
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
	names, _ := render.DeriveOnce(e.session.Files, listing{top}, func() ([]string, error) {
		if e.session.Files.Stat(top) != disk.Folder {
			return []string{"."}, nil
		}
		return e.session.Files.NamesInGit(top, true, e.pointer.IsIgnored), nil
	})
	return names
}
