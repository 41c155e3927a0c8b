package diff

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds the differences that a reviewer need not read one by one.

// isSchema is true of that of a CRD's version.
func (d *delta) isSchema(n *syntax.Node) bool {
	return n.Name() == "schema" && d.after.Head.Kind == "CustomResourceDefinition" && n.Parent.Parent.Name() == "versions"
}

// addSchema counts the fields of the custom kind that differ, and names the first that are removed.
func (d *delta) addSchema(before, after *syntax.Node) {
	var tally schemaTally
	tally.count(before.Get("openAPIV3Schema"), after.Get("openAPIV3Schema"), "")
	var parts []string
	tell := func(count int, noun, what string) {
		if count > 0 {
			parts = append(parts, rule.Plural(count, noun)+" "+what)
		}
	}
	tell(tally.added, "field", "added")
	const mostNames = 3
	names := strings.Join(tally.removed[:min(len(tally.removed), mostNames)], ", ")
	if len(tally.removed) > mostNames {
		names += ", …"
	}
	tell(len(tally.removed), "field", "removed ("+names+")")
	tell(tally.changed, "field", "changed")
	tell(tally.described, "description", "changed")
	if parts != nil {
		d.add(difference{before: before, after: after, summary: strings.Join(parts, ", ")})
	}
}

type schemaTally struct {
	added, changed, described int
	removed                   []string
}

func (t *schemaTally) count(before, after *syntax.Node, path string) {
	switch {
	case before == nil && after == nil:
		return
	case before == nil:
		t.added++
		return
	case after == nil:
		t.removed = append(t.removed, syntax.Clip(cmp.Or(path, "all"), 80))
		return
	}
	isChanged := false
	for _, key := range keysOf(before, after) {
		old, now := before.Get(key), after.Get(key)
		switch {
		case key == "properties":
			earlier, later := old.Finder(), now.Finder()
			for _, name := range keysOf(old, now) {
				t.count(earlier.Get(name), later.Get(name), string(syntax.AppendKey([]byte(path), name)))
			}
		case (key == "items" || key == "additionalProperties") && old.Type() == syntax.Map && now.Type() == syntax.Map:
			t.count(old, now, path)
		case syntax.Equal(old, now):
		case key == "description":
			t.described++
		default:
			isChanged = true
		}
	}
	if isChanged {
		t.changed++
	}
}

func keysOf(a, b *syntax.Node) (keys []string) {
	for _, n := range []*syntax.Node{a, b} {
		for entry := range n.Children() {
			keys = append(keys, entry.Name())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

// markVersions takes the deltas of one couple. A checksum follows the version only if no configuration has changed otherwise.
func (c *Comparison) markVersions(pair *couple, deltas []*delta) {
	upgrades := pair.upgrades()
	// An annotation may have had the same number by chance, and be edited by hand.
	written := sync.OnceValue(func() string { return c.linesBesideCharts(pair) })
	isOwnEdit := func(x *difference) bool {
		return !strings.Contains(x.after.Name(), "version") && x.after.Name() != chartLabel && strings.Contains(written(), x.after.Text)
	}
	hasUpgrade, hasNewConfiguration := false, false
	for _, d := range deltas {
		for i := range d.differences {
			x := &d.differences[i]
			x.followsVersion = x.isVersionLabel(upgrades) && !isOwnEdit(x)
			hasUpgrade = hasUpgrade || x.followsVersion
		}
		isOwn := func(x difference) bool { return !x.followsVersion }
		isConfiguration := d.newest().Head.Kind == "ConfigMap" || d.newest().Head.Kind == "Secret"
		hasNewConfiguration = hasNewConfiguration || isConfiguration && (d.differences == nil || slices.ContainsFunc(d.differences, isOwn))
	}
	for _, d := range deltas {
		for i := range d.differences {
			x := &d.differences[i]
			x.followsVersion = x.followsVersion || hasUpgrade && !hasNewConfiguration && x.isChecksum() && !isOwnEdit(x)
		}
	}
}

// chartLabel is all that tells the version of a chart which is kept as it was rendered.
const chartLabel = "helm.sh/chart"

// linesBesideCharts gives the edited ones in a couple's other files than Chart.yaml.
func (c *Comparison) linesBesideCharts(pair *couple) string {
	var lines strings.Builder
	for _, e := range c.editsOf(pair.versions()...) {
		if e.after.File != nil && !isChartFile(e.after.File.Path) {
			lines.WriteString(e.after.Text())
		}
	}
	return lines.String()
}

// upgrade is a new version or appVersion of a chart, as a label has it.
type upgrade struct{ from, to string }

func (pair *couple) upgrades() (upgrades []upgrade) {
	before := pair.before.chartVersions()
	for name, to := range pair.after.chartVersions() {
		if from := before[name]; from != "" && from != to {
			upgrades = append(upgrades, upgrade{from, to})
		}
	}
	return upgrades
}

func (v *version) chartVersions() map[string]string {
	versions := map[string]string{}
	if v == nil {
		return nil
	}
	for _, chart := range v.charts() {
		for _, scope := range chart.Scopes() {
			for _, key := range []string{"version", "appVersion"} {
				number, _, _ := strings.Cut(scope.Metadata().Get(key).Str(), "+")
				versions[strings.Join(scope.Path, ".")+" "+scope.Metadata().Get("name").Str()+" "+key] = strings.TrimPrefix(number, "v")
			}
		}
	}
	return versions
}

// isNote reports whether it is a new text of a label or an annotation, which selects nothing.
func (x difference) isNote() bool {
	if !x.before.IsScalar() || !x.after.IsScalar() {
		return false
	}
	holder := x.after.Parent
	return holder.Name() == "labels" || holder.Name() == "annotations"
}

func (x difference) isVersionLabel(upgrades []upgrade) bool {
	if !x.isNote() {
		return false
	}
	isOfVersion := x.after.Parent.Name() == "labels" || strings.Contains(x.after.Name(), "version") || strings.Contains(x.after.Name(), "chart")
	isUpgraded := func(u upgrade) bool {
		return isOfVersion && strings.Replace(x.before.Text, u.from, u.to, 1) == x.after.Text
	}
	isOfNewChart := x.before.Parent.Get(chartLabel).Str() != x.after.Parent.Get(chartLabel).Str()
	return isOfNewChart && slices.Contains([]string{chartLabel, "app.kubernetes.io/version"}, x.after.Name()) || slices.ContainsFunc(upgrades, isUpgraded)
}

func (x difference) isChecksum() bool {
	const shortest, ofCommit = 32, 40
	isCommit := len(x.after.Str()) == ofCommit && !strings.Contains(x.after.Name(), "checksum")
	return x.isNote() && len(x.after.Text) >= shortest && !isCommit && strings.Trim(x.after.Text, "0123456789abcdef") == ""
}
