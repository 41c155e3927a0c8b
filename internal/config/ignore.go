package config

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubetrue/kubetrue/internal/source"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Ignore is an entry that switches off the findings that match all of its lists. An empty list matches everything.
type Ignore struct {
	Line  int
	Rules []string

	// dir is the absolute path that paths are relative to.
	dir          string
	paths, kinds []string
	fields       []*regexp.Regexp
}

func (r *reader) ignore(n *syntax.Node, dir string) Ignore {
	i := Ignore{Line: source.Start.After(r.text[:n.Start]).Line, dir: dir}
	r.keys(n, "rules", "paths", "kinds", "fields")
	i.Rules = r.texts(n.Get("rules"), func(name string) string {
		if !slices.Contains(r.rules, name) {
			return "is no rule; `kubetrue explain` lists them"
		}
		return ""
	})
	i.paths, i.kinds = r.texts(n.Get("paths"), glob), r.texts(n.Get("kinds"), anyText)
	for _, field := range r.texts(n.Get("fields"), anyText) {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(field, "")), `\*`, ".*")
		i.fields = append(i.fields, regexp.MustCompile(`^`+pattern+`($|[.\[])`))
	}
	if i.Rules == nil && i.paths == nil && i.kinds == nil && i.fields == nil {
		r.fail(n, "an entry of ignore needs rules, paths, kinds or fields")
	}
	return i
}

// HasIgnores reports whether Ignores can ever be true.
func (c *Config) HasIgnores() bool { return c.IgnoreEntries != nil }

// Ignores reports whether a finding in the file at an absolute path is switched off.
func (c *Config) Ignores(file, kind, path, rule string) bool {
	return slices.ContainsFunc(c.IgnoreEntries, func(i Ignore) bool { return i.Matches(file, kind, path, rule) })
}

// Matches is Config.Ignores for one entry.
func (i Ignore) Matches(file, kind, path, rule string) bool {
	switch {
	case i.Rules != nil && !slices.Contains(i.Rules, rule):
		return false
	case i.kinds != nil && !slices.Contains(i.kinds, kind):
		return false
	case !i.Reaches(file):
		return false
	}
	return i.fields == nil || slices.ContainsFunc(i.fields, func(field *regexp.Regexp) bool { return field.MatchString(path) })
}

// Reaches reports whether the entry is about the file at an absolute path.
func (i Ignore) Reaches(file string) bool { return i.paths == nil || Matches(i.paths, i.dir, file) }

// Pattern is one of an entry's paths. Stem is the part before any wildcard, or "". Both are absolute.
type Pattern struct{ Whole, Stem string }

// Patterns gives nil for an entry that is about all files.
func (i Ignore) Patterns() (patterns []Pattern) {
	for _, path := range i.paths {
		pattern := Pattern{Whole: filepath.Join(i.dir, path)}
		if stem, _ := doublestar.SplitPattern(path + "/"); stem != "." && stem != "/" {
			pattern.Stem = filepath.Join(i.dir, stem)
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

// Excludes reports whether the file or folder at an absolute path is left out.
func (c *Config) Excludes(file string) bool { return Matches(c.exclude, c.dir, file) }

// Matches holds a path against patterns that are relative to dir. As in
// .gitignore, a folder stands for all in it, and a lone name matches at any depth.
func Matches(patterns []string, dir, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		relative, _ := filepath.Rel(dir, file) // on another drive, nothing matches
		relative, pattern = filepath.ToSlash(relative), strings.TrimSuffix(pattern, "/")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
		return doublestar.MatchUnvalidated(pattern, relative) || doublestar.MatchUnvalidated(pattern+"/**", relative)
	})
}
