package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/config"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/schema/jsonschema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// schemaSource gives a kind's CRD or schema as JSON, or nil.
type schemaSource = func(group, version, kind string) ([]byte, error)

// newCatalog has the CRDs that were named. Those of the repository win over them.
func (s *Settings) newCatalog(c *config.Config) (*schema.Catalog, error) {
	sources, err := s.schemaSources(c)
	if err != nil {
		return nil, err
	}
	catalog := &schema.Catalog{Fallback: func(group, version, kind string) ([]byte, error) {
		for _, find := range sources {
			found, err := find(group, version, kind)
			if found != nil || err != nil {
				return found, err
			}
		}
		return nil, nil
	}}
	for _, path := range c.CRDs {
		err = errors.Join(err, s.addCRDs(catalog, path, false))
	}
	for _, path := range s.CRDs {
		s.snapshot.AdmitNamed(s.Absolute(path))
		err = errors.Join(err, s.addCRDs(catalog, path, true))
	}
	if err != nil {
		return nil, fmt.Errorf("reading CRDs: %w", err)
	}
	return catalog, nil
}

// schemaSources lists where to look for a kind without a CRD, in order.
func (s *Settings) schemaSources(c *config.Config) (sources []schemaSource, err error) {
	version := cmp.Or(s.KubeVersion, c.KubeVersion)
	named, err := jsonschema.New(s.SchemaLocations, version)
	if err != nil {
		return nil, err
	}
	locations := c.SchemaLocations
	if s.NoDownloads {
		locations = slices.DeleteFunc(slices.Clone(locations), func(location string) bool { return strings.Contains(location, "://") })
	}
	configured, err := jsonschema.New(locations, version)
	if err != nil {
		return nil, err
	}
	// Whoever runs in somebody else's repository has not asked for these.
	configured.OnDownload = func(address string) { s.Notify(fmt.Sprintf("downloading %s, as %s says", address, c.Path)) }
	named.OnDoubt = func(place string) {
		s.Notify(place + " is not used, since nothing says which API group it is for; put it into a folder named after that group")
	}
	configured.OnDoubt = named.OnDoubt
	s.connect(named, configured)
	if s.fromCluster != nil {
		sources = append(sources, s.fromCluster)
	}
	return append(sources, named.Find, configured.Find), nil
}

func (s *Settings) addCRDs(catalog *schema.Catalog, path string, isNamed bool) error {
	finder := disk.Finder{Snapshot: s.snapshot, WithIgnored: true}
	finder.Add(path)
	if finder.Errors != nil {
		return finder.Errors[0]
	}
	slices.SortFunc(finder.Files, func(a, b disk.File) int { return strings.Compare(a.Path, b.Path) })
	var crds []schema.Definition
	for _, file := range finder.Files {
		s.Supporting.Add(file.Abs)
		data, err := s.readFile(file.Path, isNamed, disk.MaxSchemas)
		if err != nil {
			return err
		}
		crds = append(crds, engine.CRDs(syntax.View(data))...)
	}
	if crds == nil {
		return fmt.Errorf("%s has no CustomResourceDefinition that can be read; `kubetrue check` on it may tell why", path)
	}
	catalog.Add(crds...)
	return nil
}
