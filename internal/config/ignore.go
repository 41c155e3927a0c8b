package config

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// ignore switches off the findings that match all of its lists. An empty list matches everything.
type ignore struct {
	rules, paths, kinds []string
	fields              []*regexp.Regexp
}

func (r *reader) ignore(n *syntax.Node) (i ignore) {
	r.keys(n, "rules", "paths", "kinds", "fields")
	i.rules = r.texts(n.Get("rules"), func(name string) string {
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
	if i.rules == nil && i.paths == nil && i.kinds == nil && i.fields == nil {
		r.fail(n, "an entry of ignore needs rules, paths, kinds or fields")
	}
	return i
}

// HasIgnores reports whether Ignores can ever be true.
func (c *Config) HasIgnores() bool { return c.ignores != nil }

// Ignores reports whether a finding in the file at an absolute path is switched off.
func (c *Config) Ignores(file, kind, path, rule string) bool {
	return slices.ContainsFunc(c.ignores, func(i ignore) bool {
		switch {
		case i.rules != nil && !slices.Contains(i.rules, rule):
			return false
		case i.kinds != nil && !slices.Contains(i.kinds, kind):
			return false
		case i.paths != nil && !Matches(i.paths, c.dir, file):
			return false
		}
		return i.fields == nil || slices.ContainsFunc(i.fields, func(field *regexp.Regexp) bool { return field.MatchString(path) })
	})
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
