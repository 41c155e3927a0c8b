package helm

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
)

// textsForTpl gives, by name, the files outside of templates/ that have actions in them.
func (c *Chart) textsForTpl() map[string]*render.File {
	files := map[string]*render.File{}
	for name, file := range c.Files {
		isOther := strings.HasPrefix(name, "templates/") || name == "values.yaml" || render.IsOwnValues(name) || strings.Contains(name, ".md")
		if !isOther && strings.Contains(file.Text, "{{") {
			files[name] = file
		}
	}
	return files
}

var (
	quoted     = lazy.Regexp(`"[^"\s]+"`)
	formatVerb = lazy.Regexp(`%\w`)
)

// evaluatedFiles gives the paths of those that a template or a value names, as a whole or by a pattern.
func (c *Chart) evaluatedFiles() (paths []string) {
	for _, chart := range c.Tree() {
		files := chart.textsForTpl()
		if len(files) == 0 {
			continue
		}
		patterns := chart.filePatterns()
		for name, file := range files {
			if slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }) {
				paths = append(paths, file.Path)
			}
		}
	}
	return paths
}

func (c *Chart) filePatterns() (patterns []string) {
	for template := range c.Templates() {
		if !strings.Contains(template.Text, ".Files") {
			continue
		}
		for _, literal := range quoted().FindAllString(template.Text, -1) {
			pattern := formatVerb().ReplaceAllString(strings.Trim(literal, `"`), "*")
			if strings.HasSuffix(pattern, "/") {
				pattern += "**"
			}
			patterns = append(patterns, strings.Replace(pattern, "**.", "**/*.", 1))
		}
	}
	if values := c.Files["values.yaml"]; values != nil {
		for n := range values.Root().All() {
			patterns = append(patterns, n.Str())
		}
	}
	return patterns
}
