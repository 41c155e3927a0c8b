package plan

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/config"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
)

// chartSeeds gives each chart with each of its sets of values.
func (w *worklist) chartSeeds() (seeds []*seed, err error) {
	entries := w.chartEntries()
	charts, named := w.findCharts(entries)
	if w.hasValues() && w.RemoteCharts == nil && len(named) == 0 {
		return nil, errors.New("--values and --set are for a chart, and there is none among the paths")
	}
	for _, dir := range charts {
		seeds = append(seeds, w.ownSeeds(dir)...)
		for _, entry := range entries {
			if entry.Path == dir {
				job := helm.Job{Path: dir, Release: entry.ReleaseName, Namespace: entry.Namespace}
				seeds = append(seeds, w.chartSeed(asked, helm.Install{Job: job, ValueFiles: entry.Values}))
			}
		}
		if w.hasValues() && named[dir] {
			seeds = append(seeds, w.flaggedSeed(helm.Job{Path: dir}))
		}
	}
	for _, address := range w.RemoteCharts {
		remote := &helm.Remote{Repository: address, At: render.NewFile(render.Public(address), nil).All()}
		seeds = append(seeds, w.flaggedSeed(helm.Job{Path: filepath.Join(w.settings.WorkDir, "<remote>"), Remote: remote}))
	}
	return slices.DeleteFunc(seeds, func(s *seed) bool { return s.form.isOwnSet() && !w.readsRepository(s.target) }), nil
}

// chartEntries gives those of all settings files, and tells of the ones that are left out.
func (w *worklist) chartEntries() (entries []config.Chart) {
	for _, setup := range w.layout.setups {
		entries = append(entries, setup.Charts...)
		for _, entry := range setup.Beyond {
			why := "an entry of charts for " + w.Inventory.Name(entry.Path) + " leads out of the repository; name the settings with --config to allow that"
			file := w.Inventory.Name(w.settings.Absolute(setup.File.Path))
			w.Notes, w.Unchecked = append(w.Notes, why), append(w.Unchecked, finding.Unchecked{File: file, Reason: finding.NotRendered, Message: why})
		}
	}
	return entries
}

// findCharts gives those that can be deployed, and among them the ones that have a named file.
func (w *worklist) findCharts(entries []config.Chart) (charts []string, named map[string]bool) {
	for _, path := range w.layout.chartFiles {
		charts = append(charts, w.layout.chartAround(inventory.Dir(path)))
	}
	for _, entry := range entries {
		charts = append(charts, entry.Path)
	}
	named = map[string]bool{}
	last := ""
	for _, file := range w.Inventory.Named {
		switch dir := inventory.Dir(file.Abs); {
		case file.IsPipe() || file.IsExcluded || slices.Contains(w.Values, file.Abs):
		case strings.HasSuffix(file.Abs, ".tgz"):
			named[file.Abs] = true
		case dir != last:
			named[w.layout.chartAround(dir)], last = true, dir
		}
	}
	isOther := func(path string) bool { return path == "" || !helm.IsDeployable(w.files, path) }
	maps.DeleteFunc(named, func(path string, _ bool) bool { return isOther(path) })
	charts = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(charts, maps.Keys(named)))))
	return slices.DeleteFunc(charts, isOther), named
}

// ownSeeds gives a chart with its defaults, and with each set of values that it brings along.
func (w *worklist) ownSeeds(dir string) []*seed {
	job := helm.Job{Path: dir, Basis: render.Conventional}
	defaults := w.chartSeed(chartDefaults, helm.Install{Job: job})
	seeds := []*seed{defaults}
	for _, values := range helm.OwnValues(w.files, dir) {
		if w.Inventory.IsIgnored(values) || w.Inventory.IsIgnored(filepath.Dir(values)) {
			continue
		}
		s := w.chartSeed(chartValues, helm.Install{Job: job, ValueFiles: []string{w.files.Canonical(values)}})
		s.isGuess = helm.IsTestValues(values)
		defaults.isGuess = defaults.isGuess || !s.isGuess
		seeds = append(seeds, s)
	}
	return seeds
}

func (w *worklist) flaggedSeed(job helm.Job) *seed {
	job.Set = w.Set
	if !w.hasValues() {
		job.Basis = render.Conventional
	}
	return w.chartSeed(flagged, helm.Install{Job: job, ValueFiles: w.Values})
}

func (w *worklist) chartSeed(form form, install helm.Install) *seed {
	label, root := w.labelOfChart(install), install.Path
	if install.ValueFiles != nil {
		root = install.ValueFiles[len(install.ValueFiles)-1]
	}
	s := seedOf(form, install.Target(w.files, label), root)
	s.basis, s.leadsTo = install.Basis, nil
	s.isTestData = form.isOwnSet() && w.layout.isTestData(s.target)
	return s
}

func (w *worklist) labelOfChart(install helm.Install) string {
	label := w.Inventory.Name(install.Path)
	if install.Remote != nil {
		label = render.Public(install.Remote.Repository)
	}
	if install.Release != "" {
		label += " as " + install.Release
	}
	var given []string
	for _, path := range install.ValueFiles {
		given = append(given, w.Inventory.Name(path))
	}
	if install.Set != nil {
		given = append(given, "--set")
	}
	if given != nil {
		label += " with " + strings.Join(given, ", ")
	}
	return label
}

// declaresChart is false for a chart that is only tried with some values.
func (l *link) declaresChart() bool {
	return l.parent != nil || !l.seed.form.isOwnSet() && l.seed.form != flagged
}

// doubtValues is for a values file that nothing lists, of a chart that a deployer gives more values than those in its files.
func (w *worklist) doubtValues(s *seed) {
	if s.form != chartValues || s.isGuess || len(s.links) > 1 {
		return
	}
	isDeployer := func(l *link) bool { return l.target.Deployer.AddsValues }
	if !s.hasStandIn(w.users[s.target.Sources.Charts[0]], isDeployer) {
		return
	}
	s.amend(func(output *render.Output) {
		helm.Doubt(output, s.target.Sources.Charts, "nothing deploys it, and what deploys its chart gives more values")
	})
}
