package diff

import (
	"slices"
	"strings"
	"sync"
)

// This file finds the labels and checksums that only follow the version of a chart.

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
