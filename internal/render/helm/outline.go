package helm

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
)

// Outline is what a chart's text says before any render. That of a chart which cannot be loaded says nothing.
type Outline struct{ charts []*Chart }

// OutlineOf downloads nothing.
func OutlineOf(files *render.Files, path string) Outline {
	root, err := (&loader{files: files}).load(path)
	if err != nil {
		return Outline{}
	}
	return Outline{root.Tree()}
}

// NeedsDownload reports whether a dependency is remote, and not in charts/.
func (o Outline) NeedsDownload() bool {
	return slices.ContainsFunc(o.charts, func(c *Chart) bool { return c.needsDownload })
}

// Mentions reports whether the chart may print one of some words.
func (o Outline) Mentions(words []string) bool {
	for _, c := range o.charts {
		for name, file := range c.Files {
			has := func(word string) bool { return strings.Contains(file.Text, word) }
			if !strings.Contains(name, ".md") && !render.IsOwnValues(name) && slices.ContainsFunc(words, has) {
				return true
			}
		}
	}
	return false
}

// Evaluated gives the paths of the files outside of templates/ that go through tpl.
func (o Outline) Evaluated() []string {
	if o.charts == nil {
		return nil
	}
	return o.charts[0].evaluatedFiles()
}
