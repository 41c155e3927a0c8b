package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/config"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/cel"
	"github.com/kubetrue/kubetrue/internal/rules/terraform"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/schema/jsonschema"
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
	// stderr takes the notes that cannot wait for the end of the run.
	stderr io.Writer
	// read has the files that settings, CRDs and schemas come from.
	read []string

	// configs and engines are by the path of a settings file, which may be "".
	configs map[string]loadedConfig
	engines map[string]*engine.Engine
}

type loadedConfig struct {
	*config.Config
	err error
}

func (j *job) newSettings(stderr io.Writer) (s *settings, err error) {
	s = &settings{job: j, stderr: stderr, configs: map[string]loadedConfig{"": {&config.Config{}, nil}}, engines: map[string]*engine.Engine{}}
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

func (s *settings) configOf(file disk.File) loadedConfig {
	path := cmp.Or(s.config, file.Config)
	loaded, known := s.configs[path]
	if !known {
		loaded.Config, loaded.err = s.loadConfig(path)
		s.configs[path] = loaded
	}
	return loaded
}

func (s *settings) loadConfig(path string) (*config.Config, error) {
	read := disk.Read
	if s.config != "" {
		read = disk.ReadNamed
	} else if relative, err := filepath.Rel(s.workDir, path); err == nil {
		path = relative
	}
	s.read = append(s.read, path)
	data, err := read(path, disk.MaxSettings)
	if err != nil {
		return nil, err
	}
	return config.Parse(path, data, ruleNames())
}

func (s *settings) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.workDir, path)
}

func (s *settings) skips(file disk.File) (bool, error) {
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

func (s *settings) engineFor(file disk.File) (*engine.Engine, error) {
	path := cmp.Or(s.config, file.Config)
	if e := s.engines[path]; e != nil {
		return e, nil
	}
	c := s.configOf(file)
	if c.err != nil {
		return nil, c.err
	}
	e := &engine.Engine{
		Release: cmp.Or(s.release, c.Release, schema.Newest()), Passes: []rule.Pass{cel.NewPass()},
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
	e.Catalog, err = s.newCatalog(c.Config)
	s.engines[path] = e
	return e, err
}

func (s *settings) newCatalog(c *config.Config) (*schema.Catalog, error) {
	version := cmp.Or(s.kubeVersion, c.KubeVersion)
	named, err := jsonschema.New(s.locations, version)
	if err != nil {
		return nil, err
	}
	configured, err := jsonschema.New(c.SchemaLocations, version)
	if err != nil {
		return nil, err
	}
	// Whoever runs in somebody else's repository has not asked for these.
	configured.OnDownload = func(address string) {
		printNote(s.stderr, fmt.Sprintf("downloading %s, as %s says", address, c.Path))
	}
	named.OnDoubt = func(place string) {
		printNote(s.stderr, place+" is not used, since nothing says which API group it is for; put it into a folder named after that group")
	}
	configured.OnDoubt = named.OnDoubt
	catalog := &schema.Catalog{Fallback: func(group, version, kind string) ([]byte, error) {
		for _, find := range []func(group, version, kind string) ([]byte, error){s.fromCluster, named.Find, configured.Find} {
			if find == nil {
				continue
			}
			if found, err := find(group, version, kind); found != nil || err != nil {
				return found, err
			}
		}
		return nil, nil
	}}
	for _, path := range c.CRDs {
		err = errors.Join(err, s.addCRDs(catalog, path, disk.Read))
	}
	for _, path := range s.crds {
		err = errors.Join(err, s.addCRDs(catalog, path, disk.ReadNamed))
	}
	if err != nil {
		return nil, fmt.Errorf("reading CRDs: %w", err)
	}
	return catalog, nil
}

func (s *settings) addCRDs(catalog *schema.Catalog, path string, read func(string, int64) ([]byte, error)) error {
	finder := disk.Finder{WithIgnored: true}
	finder.Add(path)
	if finder.Errors != nil {
		return finder.Errors[0]
	}
	slices.SortFunc(finder.Files, func(a, b disk.File) int { return strings.Compare(a.Path, b.Path) })
	count := 0
	for _, found := range finder.Files {
		s.read = append(s.read, found.Path)
		data, err := read(found.Path, disk.MaxSchemas)
		if err != nil {
			return err
		}
		crds, err := engine.CRDs(bytes.NewReader(data))
		for _, crd := range crds {
			err = errors.Join(err, catalog.Add(crd))
		}
		if err != nil {
			return err
		}
		count += len(crds)
	}
	if count == 0 {
		return fmt.Errorf("%s has no CustomResourceDefinition that can be read; `kubetrue check` on it may tell why", path)
	}
	return nil
}
