package helm

import (
	"iter"
	"maps"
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

// IsSameAs reports whether two charts could be loaded, and have the same files and the same lacks.
func (o Outline) IsSameAs(other Outline) bool {
	isSameFile := func(a, b *render.File) bool { return a.Path == b.Path && a.Raw == b.Raw }
	isSameLack := func(a, b *render.Failure) bool {
		return a == b || a != nil && b != nil && a.Cause == b.Cause && a.Message == b.Message
	}
	return o.charts != nil && slices.EqualFunc(o.charts, other.charts, func(a, b *Chart) bool {
		return maps.EqualFunc(a.Files, b.Files, isSameFile) && maps.EqualFunc(a.lacks, b.lacks, isSameLack)
	})
}

// Texts yields all that the chart may print from.
func (o Outline) Texts() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, c := range o.charts {
			for name, file := range c.Files {
				if !strings.Contains(name, ".md") && !render.IsOwnValues(name) && !yield(file.Text) {
					return
				}
			}
		}
	}
}

// Mentions reports whether the chart may print one of some words.
func (o Outline) Mentions(words []string) bool {
	for text := range o.Texts() {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) {
			return true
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
