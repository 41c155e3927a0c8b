package config

import (
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Chart is one way in which a chart is deployed. Its paths are absolute.
type Chart struct {
	Path   string
	Values []string
	// ReleaseName and Namespace may be "".
	ReleaseName, Namespace string
}

func (r *reader) chart(n *syntax.Node, dir string) Chart {
	r.keys(n, "path", "values", "releaseName", "namespace")
	c := Chart{Path: disk.Absolute(dir, r.oneText(n.Get("path"), r.existingChart))}
	if !n.Get("path").IsSet() {
		r.fail(n, "an entry of charts needs a path")
	}
	for _, path := range r.texts(n.Get("values"), r.existing) {
		c.Values = append(c.Values, disk.Absolute(dir, path))
	}
	c.ReleaseName = r.oneText(n.Get("releaseName"), anyText)
	c.Namespace = r.oneText(n.Get("namespace"), anyText)
	return c
}

// oneText is texts for a key that takes one.
func (r *reader) oneText(n *syntax.Node, judge func(string) (complaint string)) string {
	if n.IsSet() && !n.IsScalar() {
		r.fail(n, "%s takes a string", n.Name())
	}
	return strings.Join(r.texts(n, judge), "")
}

func (r *reader) existingChart(path string) (complaint string) {
	if strings.HasSuffix(path, ".tgz") {
		return r.existing(path)
	}
	if r.existing(filepath.Join(path, "Chart.yaml")) != "" {
		return "is no folder with a Chart.yaml"
	}
	return ""
}
