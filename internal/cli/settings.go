package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/celrules"
	"github.com/kubetrue/kubetrue/internal/config"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/location"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/terraform"
	"github.com/kubetrue/kubetrue/internal/workspace"
)

// settings joins the flags with each settings file that a run meets. Flags win.
type settings struct {
	*job
	workDir string
	release schema.Release
	// fromCluster and terraform are nil unless they are asked for.
	fromCluster func(group, version, kind string) ([]byte, error)
	terraform   *terraform.Target
	notes       []string

	// configs and engines are by the path of a settings file, which may be "".
	configs map[string]loadedConfig
	engines map[string]*engine.Engine
}

type loadedConfig struct {
	*config.Config
	err error
}

func (j *job) newSettings() (s *settings, err error) {
	s = &settings{job: j, configs: map[string]loadedConfig{"": {&config.Config{}, nil}}, engines: map[string]*engine.Engine{}}
	if s.workDir, err = os.Getwd(); err != nil {
		return nil, err
	}
	if j.kubeVersion != "" {
		if s.release, err = schema.ParseRelease(j.kubeVersion); err != nil {
			return nil, err
		}
	}
	if j.consumer != "" {
		if s.terraform, err = terraform.Parse(j.consumer); err != nil {
			return nil, err
		}
		s.terraform.Splits = j.out != ""
	}
	if j.useCluster {
		return s, s.askCluster()
	}
	return s, nil
}

func (s *settings) askCluster() error {
	c, err := s.cluster.Open()
	if err != nil {
		return err
	}
	version, err := c.Version()
	if err != nil {
		return err
	}
	if s.release == 0 && !version.Exact {
		s.notes = append(s.notes, fmt.Sprintf("the cluster runs %s; checking against %s, the nearest known version", version.Name, version.Release))
	}
	s.release = cmp.Or(s.release, version.Release)
	s.fromCluster, err = c.CRDs()
	return err
}

func (s *settings) configOf(file workspace.File) loadedConfig {
	path := cmp.Or(s.config, file.Config)
	loaded, known := s.configs[path]
	if !known {
		shown := path
		if relative, err := filepath.Rel(s.workDir, path); err == nil {
			shown = relative
		}
		loaded.Config, loaded.err = config.Load(shown, ruleNames())
		s.configs[path] = loaded
	}
	return loaded
}

func (s *settings) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.workDir, path)
}

func (s *settings) skips(file workspace.File) (bool, error) {
	c := s.configOf(file)
	if c.err != nil {
		return true, c.err
	}
	return c.Excludes(file.Abs) || config.Matches(s.excluded, s.workDir, file.Abs) || s.out != "" && file.Abs == s.absolute(s.out), nil
}

// configError gives the mistake of a settings file, which stops a run before it changes anything.
func (s *settings) configError() error {
	for _, c := range s.configs {
		if c.err != nil {
			return c.err
		}
	}
	return nil
}

func (s *settings) engineFor(file workspace.File) (*engine.Engine, error) {
	path := cmp.Or(s.config, file.Config)
	if e := s.engines[path]; e != nil {
		return e, nil
	}
	c := s.configOf(file)
	if c.err != nil {
		return nil, c.err
	}
	e := &engine.Engine{
		Release: cmp.Or(s.release, c.Release, schema.Newest()), Passes: []rule.Pass{celrules.NewPass()},
		Fix: s.fix, Unsafe: s.unsafe, ListFixed: s.listsRepairs, ListEdits: s.format == "sarif", RequireSchema: s.requireSchemas || c.RequireSchemas,
	}
	if s.terraform != nil {
		e.Passes = append(e.Passes, s.terraform.Judge)
	}
	if s.disabled != nil || c.HasIgnores() {
		e.Ignore = func(file, kind, path, rule string) bool {
			return slices.Contains(s.disabled, rule) || c.Ignores(s.absolute(file), kind, path, rule)
		}
	}
	var err error
	e.Catalog, err = s.newCatalog(e.Release, c.Config)
	s.engines[path] = e
	return e, err
}

func (s *settings) newCatalog(release schema.Release, c *config.Config) (*schema.Catalog, error) {
	locations, err := location.New(slices.Concat(s.locations, c.SchemaLocations), release)
	if err != nil {
		return nil, err
	}
	catalog := &schema.Catalog{Fallback: func(group, version, kind string) ([]byte, error) {
		if s.fromCluster != nil {
			if crd, err := s.fromCluster(group, version, kind); crd != nil || err != nil {
				return crd, err
			}
		}
		return locations.Find(group, version, kind)
	}}
	for _, path := range slices.Concat(c.CRDs, s.crds) {
		if err := addCRDs(catalog, path); err != nil {
			return nil, fmt.Errorf("reading CRDs: %w", err)
		}
	}
	return catalog, nil
}

func addCRDs(catalog *schema.Catalog, path string) error {
	finder := workspace.Finder{WithIgnored: true}
	if finder.Add(path); finder.Errors != nil {
		return finder.Errors[0]
	}
	slices.SortFunc(finder.Files, func(a, b workspace.File) int { return strings.Compare(a.Path, b.Path) })
	count := 0
	for _, found := range finder.Files {
		file, err := os.Open(found.Path)
		if err != nil {
			return err
		}
		crds, err := engine.CRDs(file)
		for _, crd := range crds {
			err = errors.Join(err, catalog.Add(crd))
		}
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
		count += len(crds)
	}
	if count == 0 {
		return fmt.Errorf("%s has no CustomResourceDefinition that can be read; `kubetrue check` on it may tell why", path)
	}
	return nil
}
