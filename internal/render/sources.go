package render

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/lazy"
)

// Sources is what a target reads, by absolute paths. It is known before the render.
type Sources struct {
	// Files has those that it misses too.
	Files map[string]bool
	// Charts has folders and archives, with those of local dependencies.
	Charts []string
	// Bases has the folders of the files from which a kustomization takes objects, other than through a component.
	Bases []string
	// HasRemote is set where it takes a chart or a base from elsewhere.
	HasRemote bool
}

// Add takes one more file.
func (s *Sources) Add(path string) {
	if s.Files == nil {
		s.Files = map[string]bool{}
	}
	s.Files[path] = true
}

// Has leaves out the sets of values that lie in a chart's folder, and that are not given.
func (s *Sources) Has(path string) bool {
	return s.Files[path] || slices.ContainsFunc(s.Charts, func(dir string) bool {
		return path == dir || disk.IsBelow(dir, path) && !IsOwnValues(filepath.ToSlash(path[len(dir)+1:]))
	})
}

var ownValues = lazy.Regexp(`^(?:(?:ci/)?(?:values[-._][^/]+|[^/]+[-._]values)|values/[^/]+|ci/values)\.ya?ml$`)

// IsOwnValues takes a name in a chart, such as values-prod.yaml, prod.values.yaml, values/prod.yaml and ci/small-values.yaml.
func IsOwnValues(name string) bool {
	return strings.Contains(name, "values") && ownValues().MatchString(name) && !strings.HasSuffix(strings.TrimSuffix(name, path.Ext(name)), "values.schema")
}
