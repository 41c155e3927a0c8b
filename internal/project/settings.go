package project

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/config"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// setup joins the options with one settings file, for the inputs below it.
type setup struct {
	*config.Config
	err error
	// charts has the entries of that key which may be rendered, and beyond those that lead out of the repository.
	charts, beyond []config.Chart
	// The engines are nil until an input or a target needs them.
	engine, targetEngine *engine.Engine
}

func (p *Project) chooseVersion() (err error) {
	if p.KubeVersion != "" {
		p.version.Why = "from --kube-version"
		p.version.Release, err = schema.ParseRelease(p.KubeVersion)
	}
	if err != nil || p.Cluster == nil {
		return err
	}
	running, err := p.Cluster.Version()
	if err != nil {
		return err
	}
	if p.KubeVersion == "" {
		p.version = Version{running.Release, "the cluster's"}
	}
	if p.KubeVersion == "" && !running.Exact {
		note := fmt.Sprintf("the cluster runs %s; checking against %s, the nearest known version", running.Name, running.Release)
		p.result.Notes = append(p.result.Notes, note)
	}
	p.fromCluster, err = p.Cluster.CRDs()
	return err
}

func (p *Project) setupOf(file disk.File) *setup {
	path := cmp.Or(p.Config, file.Config)
	if p.setups[path] == nil {
		s := &setup{Config: &config.Config{}}
		if path != "" {
			s.Config, s.err = p.readSettings(path)
		}
		if s.err == nil {
			p.sortCharts(s, filepath.Dir(p.absolute(path)))
		}
		p.setups[path] = s
	}
	return p.setups[path]
}

// sortCharts confines settings that were only found, since those are a repository's files like any other.
func (p *Project) sortCharts(s *setup, dir string) {
	isBeyond := func(path string) bool { return p.Config == "" && !p.fs.Reaches(dir, path) }
	for _, entry := range s.Charts {
		if isBeyond(entry.Path) || slices.ContainsFunc(entry.Values, isBeyond) {
			s.beyond = append(s.beyond, entry)
		} else {
			s.charts = append(s.charts, entry)
		}
	}
}

// setupAt is setupOf for a file that may be no input. It is safe for concurrent use.
func (p *Project) setupAt(abs string) *setup {
	p.lookups.Lock()
	defer p.lookups.Unlock()
	s := p.setupOf(disk.File{Config: p.finder.ConfigFor(filepath.Dir(abs))})
	if s.Config == nil {
		s.Config = &config.Config{} // it cannot be read, which stops a run only if it has inputs
	}
	return s
}

// forTargets gives the engine for rendered objects. What is ignored depends on their sources, and Terraform does not read them.
func (s *setup) forTargets() *engine.Engine {
	if s.targetEngine == nil {
		s.targetEngine = &engine.Engine{Release: s.engine.Release, Gates: s.engine.Gates, Catalog: s.engine.Catalog, Passes: Passes(nil)}
		s.targetEngine.Borrow, s.targetEngine.RequireSchema = s.engine.Borrow, s.engine.RequireSchema
		s.targetEngine.IsReleaseNamed = s.engine.IsReleaseNamed
	}
	return s.targetEngine
}

func (p *Project) readSettings(path string) (*config.Config, error) {
	p.supporting = append(p.supporting, path)
	read, shown := p.fs.Read, p.relative(path)
	if p.Config != "" {
		read, shown = disk.ReadNamed, path
	}
	data, err := read(path, disk.MaxSettings)
	if err != nil {
		return nil, err
	}
	return config.Parse(shown, data, RuleNames())
}

func (p *Project) versionOf(s *setup) Version {
	switch {
	case p.version.Release != 0:
		return p.version
	case s.Release != 0:
		return Version{s.Release, "from " + filepath.ToSlash(s.Path)}
	}
	return Version{schema.Newest(), "the newest known; set --kube-version"}
}

// prepare gives a setup its engine.
func (p *Project) prepare(s *setup) (err error) {
	if s.err != nil || s.engine != nil {
		return s.err
	}
	version := p.versionOf(s)
	if !slices.Contains(p.result.Versions, version) {
		p.result.Versions = append(p.result.Versions, version)
	}
	gates := gate.Set{}
	maps.Copy(gates, s.FeatureGates)
	maps.Copy(gates, p.FeatureGates)
	s.engine = &engine.Engine{
		Gates:           gates,
		Release:         version.Release,
		IsReleaseNamed:  p.version.Release != 0 || s.Release != 0,
		Passes:          Passes(p.Terraform),
		Borrow:          p.borrower(version.Release),
		Fix:             p.Mode != Check,
		Unsafe:          p.Unsafe,
		ListFixed:       p.ListFixed,
		ListEdits:       p.ListEdits,
		ListSecretEdits: p.visit != nil,
		RequireSchema:   p.RequireSchemas || s.RequireSchemas,
	}
	if p.Disabled != nil || s.HasIgnores() {
		s.engine.Ignore = func(file, kind, path, rule string) bool {
			return slices.Contains(p.Disabled, rule) || s.Ignores(p.absolute(file), kind, path, rule)
		}
	}
	s.engine.Catalog, err = p.newCatalog(s.Config)
	return err
}
