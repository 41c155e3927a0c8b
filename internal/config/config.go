// Package config reads .kubetrue.yaml.
package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/source"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Config is the settings for the files below one folder. The zero value changes nothing.
type Config struct {
	// Path is that of the file.
	Path string
	// KubeVersion is as it was written. Release is 0 if it is not set.
	KubeVersion string
	Release     schema.Release
	// CRDs and SchemaLocations are usable from the working directory.
	CRDs, SchemaLocations   []string
	RequireSchemas, Explore bool
	FeatureGates            gate.Set
	Charts                  []Chart
	Clusters                []Cluster
	IgnoreEntries           []Ignore

	// dir is absolute, as the paths that are matched against it are.
	dir     string
	exclude []string
}

// reader keeps the first mistake.
type reader struct {
	name   string
	text   string
	rules  []string
	exists func(abs string) bool
	err    error
}

// Parse reads the content of the file at a path. Rules are the names that it may use.
func Parse(path string, data []byte, rules []string, exists func(abs string) bool) (_ *Config, err error) {
	r := reader{name: path, rules: rules, exists: exists}
	r.text, _, err = syntax.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	c := &Config{Path: path}
	c.dir, err = filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	doc := new(syntax.Parser).YAML(r.text)
	switch {
	case doc.Err != nil:
		r.fail(syntax.Mark(doc.Err.Offset), "%s", doc.Err.Cause)
	case doc.Dropped > 0:
		r.fail(syntax.Mark(doc.Dropped), "the file must be one YAML document")
	case len(doc.Overrides) > 0 && !doc.Overrides[0].Loser.IsMerged():
		r.fail(doc.Overrides[0].Winner.Key, "the key %s is there twice", rule.Show(doc.Overrides[0].Winner.Key))
	default:
		r.settings(c, doc.Root)
	}
	return c, r.err
}

func (r *reader) fail(n *syntax.Node, format string, args ...any) {
	if r.err == nil {
		at := source.Start.After(r.text[:n.Start])
		r.err = fmt.Errorf("%s:%d:%d: %s", r.name, at.Line, at.Column, fmt.Sprintf(format, args...))
	}
}

func (r *reader) keys(n *syntax.Node, known ...string) {
	if n.IsSet() && n.Kind != syntax.Map {
		r.fail(n, "a map is expected here, with the keys %s", rule.OneOf(known))
	}
	for entry := range n.Children() {
		if entry.Key != nil && !slices.Contains(known, entry.Name()) {
			r.fail(entry.Key, "unknown key %s; use %s", rule.Show(entry.Key), rule.OneOf(known))
		}
	}
}

// items takes a list, or a lone value in place of one.
func items(n *syntax.Node) []*syntax.Node {
	if n.IsSet() && n.Kind != syntax.List {
		return []*syntax.Node{n}
	}
	return slices.Collect(n.Children())
}

// texts reads a list of strings. The judge says what is wrong with one, or nothing.
func (r *reader) texts(list *syntax.Node, judge func(string) (complaint string)) (texts []string) {
	for _, item := range items(list) {
		if item.Str() == "" {
			r.fail(item, "%s takes a list of strings", list.Name())
		} else if complaint := judge(item.Text); complaint != "" {
			r.fail(item, "%s %s", rule.Show(item), complaint)
		}
		texts = append(texts, item.Str())
	}
	return texts
}

func anyText(string) string { return "" }

func glob(pattern string) string {
	if !doublestar.ValidatePattern(pattern) {
		return "is no valid pattern"
	}
	return ""
}

func (r *reader) settings(c *Config, root *syntax.Node) {
	r.keys(root, "kubeVersion", "crds", "schemaLocations", "requireSchemas", "exclude", "ignore", "charts", "clusters", "featureGates", "explore")
	c.FeatureGates = r.gates(root.Get("featureGates"))
	c.KubeVersion, c.Release = root.Get("kubeVersion").Str(), r.release(root.Get("kubeVersion"))
	c.RequireSchemas, c.Explore = r.boolean(root.Get("requireSchemas")), r.boolean(root.Get("explore"))
	c.CRDs = r.texts(root.Get("crds"), r.existing)
	c.SchemaLocations = r.texts(root.Get("schemaLocations"), anyText)
	for _, paths := range [][]string{c.CRDs, c.SchemaLocations} {
		for i := range paths {
			paths[i] = r.resolve(paths[i])
		}
	}
	c.exclude = r.texts(root.Get("exclude"), glob)
	for _, item := range items(root.Get("ignore")) {
		c.IgnoreEntries = append(c.IgnoreEntries, r.ignore(item, c.dir))
	}
	for _, item := range items(root.Get("charts")) {
		c.Charts = append(c.Charts, r.chart(item, c.dir))
	}
	for _, item := range items(root.Get("clusters")) {
		c.Clusters = append(c.Clusters, r.cluster(item, c.dir))
	}
}

func (r *reader) boolean(n *syntax.Node) bool {
	if n != nil && n.Kind != syntax.Bool {
		r.fail(n, "%s takes true or false", n.Name())
	}
	return n.True()
}

// release gives 0 for a version that is not set.
func (r *reader) release(version *syntax.Node) schema.Release {
	if version == nil {
		return 0
	}
	release, err := schema.ParseRelease(version.Str())
	if err != nil {
		r.fail(version, "%v", err)
	}
	return release
}

func (r *reader) gates(n *syntax.Node) gate.Set {
	const complaint = "featureGates takes a map of names to true or false"
	if n.IsSet() && n.Kind != syntax.Map {
		r.fail(n, complaint)
	}
	gates := gate.Set{}
	for entry := range n.Children() {
		if entry.Kind != syntax.Bool {
			r.fail(entry, complaint)
		}
		gates[gate.Gate(entry.Name())] = entry.True()
	}
	return gates
}

func (r *reader) existing(path string) (complaint string) {
	if abs, err := filepath.Abs(r.resolve(path)); err != nil || !r.exists(abs) {
		return "cannot be found"
	}
	return ""
}

func (r *reader) resolve(path string) string {
	if filepath.IsAbs(path) || path == "default" || strings.Contains(path, "://") {
		return path
	}
	return filepath.Join(filepath.Dir(r.name), path)
}
