package project

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/config"
	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
)

// chart is a Helm chart that has to do with the inputs.
type chart struct {
	// path is that of its folder or archive.
	path string
	// dependencies has the folders of the local ones.
	dependencies []string
	// isInput is set where all of it was asked for, and isNamed where at least one of its own files was.
	isInput, isNamed bool
	// isUsed is set where a kustomization, a HelmRelease or an Application renders it.
	isUsed bool
}

// planCharts gives a target for each chart with each of its sets of values. The others may render charts too.
func (p *Project) planCharts(others []deployed.Unit) (units []deployed.Unit, err error) {
	var used []string
	deployedFiles := map[string]bool{}
	for _, unit := range others {
		recipe := unit.Target.(*render.Recipe)
		used = append(used, recipe.Charts...)
		if recipe.Charts != nil {
			maps.Copy(deployedFiles, recipe.Deploys)
		}
	}
	charts := p.findCharts(used)
	hasValues := p.Values != nil || p.Set != nil
	if hasValues && p.remoteCharts == nil && !slices.ContainsFunc(charts, func(c chart) bool { return c.isNamed }) {
		return nil, errors.New("--values and --set are for a chart, and there is none among the paths")
	}
	for _, c := range charts {
		c.isUsed = slices.Contains(used, c.path)
		units = append(units, p.unitsOf(c, hasValues, deployedFiles)...)
	}
	return append(withoutStrangers(units, others), p.remoteUnits()...), nil
}

// remoteUnits gives the charts that were named by their address.
func (p *Project) remoteUnits() (units []deployed.Unit) {
	for _, address := range p.remoteCharts {
		remote := &helm.Remote{Repository: address, At: render.NewFile(render.Public(address), nil).All()}
		t := &helm.Target{Path: filepath.Join(p.workDir, "<remote>"), Remote: remote, ValueFiles: p.Values, Set: p.Set}
		t.Label = p.labelOf(render.Public(address), t)
		if p.Values == nil && p.Set == nil {
			t.Basis = render.Conventional
		}
		units = append(units, deployed.Unit{Target: t, Basis: t.Basis})
	}
	return units
}

// findCharts looks among the inputs, above them, in the settings, and at those nearby that may depend on one of these.
func (p *Project) findCharts(used []string) (charts []chart) {
	found := map[string]*chart{}
	add := func(path string) *chart {
		if found[path] == nil {
			found[path] = &chart{path: path}
		}
		return found[path]
	}
	owners := map[string]string{}
	for i := range p.inputs {
		in := &p.inputs[i]
		switch {
		case in.hasNoFile() || in.isExcluded || slices.Contains(p.Values, in.Abs):
		case strings.HasSuffix(in.Abs, ".tgz"):
			*add(in.Abs) = chart{path: in.Abs, isInput: true, isNamed: true}
		default:
			if owner := p.ownerOf(filepath.Dir(in.Abs), owners); owner != "" {
				c := add(owner)
				c.isNamed = true
				c.isInput = c.isInput || in.Abs == filepath.Join(owner, helm.ChartFile)
			}
		}
	}
	for _, s := range p.setups {
		for _, c := range s.charts {
			add(c.Path)
		}
	}
	if len(found) == 0 && used == nil {
		return nil
	}
	for _, dir := range slices.Concat(p.around.charts, used) {
		if !p.Excludes(filepath.Join(dir, helm.ChartFile)) {
			add(p.ownerOf(dir, owners))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(found)) {
		if c := found[path]; path != "" && p.isDeployable(c) {
			charts = append(charts, *c)
		}
	}
	return charts
}

func (p *Project) isDeployable(c *chart) bool {
	if strings.HasSuffix(c.path, ".tgz") {
		return true
	}
	isChart, isLibrary, dependencies := helm.Survey(p.targets.Files, c.path)
	c.dependencies = dependencies
	return isChart && !isLibrary
}

// ownerOf gives the chart that a folder belongs to, or "". A subchart belongs to its parent, unless it was named itself.
func (p *Project) ownerOf(dir string, known map[string]string) string {
	owner, isKnown := known[dir]
	parent := filepath.Dir(dir)
	if isKnown || parent == dir {
		return owner
	}
	isSubchart := filepath.Base(parent) == "charts" && p.hasChartFile(filepath.Dir(parent)) && !slices.Contains(p.arguments, dir)
	if p.hasChartFile(dir) && !isSubchart {
		owner = dir
	} else {
		owner = p.ownerOf(parent, known)
	}
	known[dir] = owner
	return owner
}

func (p *Project) hasChartFile(dir string) bool {
	path := filepath.Join(dir, helm.ChartFile)
	return p.fs.IsUnsaved(path) || disk.Exists(path)
}

// unitsOf gives a chart's targets. With values on the command line, all other sets are only witnesses.
// So is a set that is excluded.
func (p *Project) unitsOf(c chart, hasValues bool, deployedFiles map[string]bool) (units []deployed.Unit) {
	add := func(t helm.Target, isExcluded bool) {
		t.Path, t.Dependencies = c.path, c.dependencies
		t.Label = p.labelOf(p.Name(c.path), &t)
		isAsked := !hasValues && !isExcluded && (c.isInput || p.hasInputOf(&t))
		units = append(units, deployed.Unit{Target: &t, Witness: !isAsked, Basis: t.Basis})
	}
	configured := p.configured(c.path)
	isConfigured := func(values string) bool {
		return slices.ContainsFunc(configured, func(entry config.Chart) bool { return slices.Contains(entry.Values, values) })
	}
	add(helm.Target{Basis: basisOf(configured != nil || c.isUsed)}, false)
	for _, values := range helm.OwnValues(p.targets.Files, c.path) {
		if !isConfigured(values) {
			add(helm.Target{ValueFiles: []string{values}, Basis: basisOf(deployedFiles[values])}, p.Excludes(values))
		}
	}
	for _, entry := range configured {
		add(helm.Target{ValueFiles: entry.Values, Release: entry.ReleaseName, Namespace: entry.Namespace}, false)
	}
	if hasValues && c.isNamed {
		add(helm.Target{ValueFiles: p.Values, Set: p.Set}, false)
		units[len(units)-1].Witness = false
	}
	return units
}

// basisOf is for the values that a chart brings along.
func basisOf(areDeclared bool) render.Basis {
	if areDeclared {
		return render.Superseded
	}
	return render.Conventional
}

func (p *Project) configured(path string) (entries []config.Chart) {
	for _, file := range slices.Sorted(maps.Keys(p.setups)) {
		for _, entry := range p.setups[file].charts {
			if entry.Path == path {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

func (p *Project) hasInputOf(t render.Target) bool {
	for i := range p.inputs {
		in := &p.inputs[i]
		if !in.isExcluded && in.Path != Stdin && t.MayRead(in.Abs) {
			return true
		}
	}
	return false
}

func (p *Project) labelOf(label string, t *helm.Target) string {
	if t.Release != "" {
		label += " as " + t.Release
	}
	var given []string
	for _, path := range t.ValueFiles {
		given = append(given, p.Name(path))
	}
	if t.Set != nil {
		given = append(given, "--set")
	}
	if given != nil {
		label += " with " + strings.Join(given, ", ")
	}
	return label
}

// withoutStrangers drops the witnesses that share no file with a target that was asked for.
func withoutStrangers(units, others []deployed.Unit) []deployed.Unit {
	partsOf := func(unit deployed.Unit) []string {
		t := unit.Target.(*helm.Target)
		return slices.Concat([]string{t.Path}, t.Dependencies, t.ValueFiles)
	}
	var asked []string
	for _, unit := range units {
		if !unit.Witness {
			asked = append(asked, partsOf(unit)...)
		}
	}
	for _, unit := range others {
		if !unit.Witness {
			asked = append(asked, unit.Target.(*render.Recipe).Charts...)
		}
	}
	isAsked := func(path string) bool { return slices.Contains(asked, path) }
	return slices.DeleteFunc(units, func(unit deployed.Unit) bool {
		if !unit.Witness || slices.ContainsFunc(partsOf(unit), isAsked) {
			return false
		}
		// A subchart that was named alone has its parent as a witness.
		return !slices.ContainsFunc(asked, unit.MayRead)
	})
}
