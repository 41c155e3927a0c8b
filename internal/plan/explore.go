package plan

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/helmflag"
)

// Start is a chart with values from which it may be explored.
type Start struct {
	*render.Target
	// Arguments has those of Helm's for these values, unless the user has given them.
	Arguments []string
}

// Explorable gives the starts of each chart in the repository that some targets deploy, and whose folder is wanted. The first that renders counts.
func (p *Plan) Explorable(selected map[*render.Target]bool, isWanted func(chartFile string) bool) (charts [][]Start) {
	dirs := map[string]bool{}
	for t := range selected {
		for _, dir := range t.Sources.Charts {
			dirs[dir] = dirs[dir] || t.Basis != render.Spare
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		file := filepath.Join(dir, helm.ChartFile)
		isOwn := p.layout.chartAround(dir) == dir && !p.settings.Excludes(file)
		if dirs[dir] && isOwn && isWanted(file) && helm.IsDeployable(p.files, dir) {
			charts = append(charts, p.startsOf(dir))
		}
	}
	return charts
}

func (p *Plan) startsOf(dir string) []Start {
	if p.hasValues() {
		return []Start{p.start(dir, p.Set, p.Values...)}
	}
	starts := []Start{p.start(dir, nil)}
	for _, path := range helm.OwnValues(p.files, dir) {
		if !p.Inventory.IsIgnored(path) && !p.settings.Excludes(path) {
			start := p.start(dir, nil, p.files.Canonical(path))
			start.Arguments = []string{"--values", p.Inventory.Name(path)}
			starts = append(starts, start)
		}
	}
	return starts
}

func (p *Plan) start(dir string, set []helmflag.Assignment, values ...string) Start {
	install := helm.Install{Job: helm.Job{Path: dir, Set: set, Basis: render.Explored}, ValueFiles: values}
	t := install.Target(p.files, p.Inventory.Name(dir))
	// Whatever deploys the chart knows its cluster best.
	t.Server = p.Readers(t.Home())[0].Server
	return Start{Target: t}
}
