// Package helm renders charts with Helm's own library, and traces what they give back to the values and the templates.
package helm

import (
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
)

// ChartFile is the file that marks a folder as a chart.
const ChartFile = "Chart.yaml"

// Chart is the files of one chart.
type Chart struct {
	// Files is by a name such as "templates/service.yaml", and has none of the subcharts'.
	Files     map[string]*render.File
	Subcharts []*Chart
	// lacks says, by its name, why a dependency is not among them.
	lacks map[string]*render.Failure
	// needsDownload is set where one of them is remote, and not in charts/.
	needsDownload bool
	// isUnbuilt is set on a subchart that has only the dependencies in its charts/.
	isUnbuilt bool
}

// Metadata is the content of Chart.yaml.
func (c *Chart) Metadata() render.Value { return c.Files[ChartFile].Root() }

// Dependencies yields what the chart declares.
func (c *Chart) Dependencies() iter.Seq[render.Value] {
	if old := c.Files["requirements.yaml"]; old != nil {
		return old.Root().Field("dependencies").Items()
	}
	return c.Metadata().Field("dependencies").Items()
}

// Templates yields the chart's own, in the order of their names.
func (c *Chart) Templates() iter.Seq[*render.File] {
	return func(yield func(*render.File) bool) {
		for _, name := range slices.Sorted(maps.Keys(c.Files)) {
			if strings.HasPrefix(name, "templates/") && !yield(c.Files[name]) {
				return
			}
		}
	}
}

// Tree gives the chart and all below it.
func (c *Chart) Tree() []*Chart {
	charts := []*Chart{c}
	for _, sub := range c.Subcharts {
		charts = append(charts, sub.Tree()...)
	}
	return charts
}

// Dependency finds an entry by its name or its alias.
func (c *Chart) Dependency(name string) render.Value {
	for entry := range c.Dependencies() {
		if entry.Get("name").Str() == name || entry.Get("alias").Str() == name {
			return entry
		}
	}
	return render.Value{}
}

func (c *Chart) name() string { return c.Metadata().Get("name").Str() }

// IsLibrary reports whether it has only defines.
func (c *Chart) IsLibrary() bool { return c.Metadata().Get("type").Str() == "library" }

// speaksOf looks at what a user of the chart would read.
func (c *Chart) speaksOf(word string) bool {
	return slices.ContainsFunc([]string{"values.yaml", "README.md"}, func(name string) bool { return c.Files[name] != nil && strings.Contains(c.Files[name].Text, word) })
}

func (c *Chart) hasSubchart(name string) bool {
	return slices.ContainsFunc(c.Subcharts, func(sub *Chart) bool { return sub.name() == name })
}

// localPath gives the folder of a "file://" dependency, or "".
func localPath(dir string, dependency render.Value) string {
	path, isLocal := strings.CutPrefix(dependency.Get("repository").Str(), "file://")
	if !isLocal {
		return ""
	}
	return disk.Absolute(dir, path)
}

// IsInTemplates goes by the path alone.
func IsInTemplates(path string) bool { return strings.Contains(filepath.ToSlash(path), "/templates/") }
