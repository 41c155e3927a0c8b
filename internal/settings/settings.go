// Package settings joins what the user asks for with the settings files, and gives each file its engine.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/cluster"
	"github.com/kubetrue/kubetrue/internal/config"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// Options are what the user asks for. They win over the settings files.
type Options struct {
	// KubeVersion is such as "1.34", and Config names the one settings file for all.
	KubeVersion, Config   string
	CRDs, SchemaLocations []string
	RequireSchemas        bool
	FeatureGates          gate.Set
	// Cluster may be nil.
	Cluster *cluster.Cluster
	// Disabled has names of rules, and Excluded has globs.
	Disabled, Excluded []string
	// Online allows downloads. Catalog is then the URL or the folder of a CRD catalog, or "" for the public one.
	Online  bool
	Catalog string
	// NoDownloads also leaves out the schema locations of a settings file that are on the web.
	NoDownloads bool
	Cache       cache.Mode
	// Notify takes the notes that cannot wait for the end of the run. It may be called from several goroutines.
	Notify func(note string)
}

// Settings are those of one snapshot. They are safe for concurrent use.
type Settings struct {
	*common
	snapshot *disk.Snapshot
	// today is set on those of a commit.
	today *Settings
	// setups is by the path of a settings file, which may be "".
	setups parallel.Memo[string, *Setup]
	// Supporting has the files that settings and CRDs have come from.
	Supporting parallel.Set[string]
}

// common is the same for all snapshots of a run.
type common struct {
	Options
	WorkDir string
	Results *cache.Results
	// Web is nil unless the run may download.
	Web *Web
	// Notes tell of what a user would not expect.
	Notes []string

	passes    []rule.Pass
	ruleNames []string
	keys      parallel.Memo[string, cache.Key]
	// version is the one that the options or the cluster give, if any.
	version     schema.Version
	fromCluster schemaSource
}

// New takes the passes of the engines, and the names of all rules.
func New(snapshot *disk.Snapshot, options Options, passes []rule.Pass, ruleNames []string) (*Settings, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	c := &common{Options: options, WorkDir: workDir, Results: cache.NewResults(options.Cache), passes: passes, ruleNames: ruleNames}
	if c.Online {
		c.Web, err = newWeb(options)
	}
	return &Settings{common: c, snapshot: snapshot}, errors.Join(err, c.chooseVersion())
}

// Over gives the same options, with the settings files of a commit. A setup that has not changed is the very same.
func (s *Settings) Over(snapshot *disk.Snapshot) *Settings {
	return &Settings{common: s.common, snapshot: snapshot, today: s}
}

// Close removes what was downloaded only for this run, and keeps the cache within its size.
func (s *Settings) Close() {
	s.Results.Trim()
	if s.Web != nil {
		s.Web.Store.Close()
		cache.Trim(cache.MaxSize)
	}
}

func (c *common) chooseVersion() (err error) {
	if c.KubeVersion != "" {
		c.version = schema.Version{Why: "from --kube-version", IsNamed: true}
		c.version.Release, err = schema.ParseRelease(c.KubeVersion)
	}
	if err != nil || c.Cluster == nil {
		return err
	}
	running, err := c.Cluster.Version()
	if err != nil {
		return err
	}
	if c.KubeVersion == "" {
		c.version = schema.Version{Release: running.Release, Why: "the cluster's", IsNamed: true}
	}
	if c.KubeVersion == "" && !running.Exact {
		c.Notes = append(c.Notes, fmt.Sprintf("the cluster runs %s; checking against %s, the nearest known version", running.Name, running.Release))
	}
	c.fromCluster, err = c.Cluster.CRDs()
	return err
}

// Absolute takes a path from the current folder.
func (c *common) Absolute(path string) string { return disk.Absolute(c.WorkDir, path) }

// Relative gives a path as a user in the current folder would write it.
func (c *common) Relative(abs string) string {
	if path, err := filepath.Rel(c.WorkDir, abs); err == nil {
		return path
	}
	return abs
}

// Of gives the setup for the files below a settings file, whose path may be "".
func (s *Settings) Of(path string) *Setup {
	path = cmp.Or(s.Config, path)
	return s.setups.Value(path, func() *Setup {
		u := s.newSetup(path)
		if s.today != nil && u.isAsToday(path) {
			return s.today.Of(path)
		}
		return u
	})
}

// At gives the setup for a file.
func (s *Settings) At(abs string) *Setup { return s.Of(s.snapshot.ConfigFor(filepath.Dir(abs))) }

// Excludes reports whether the settings or the options leave a file out. What was downloaded has no absolute path.
func (s *Settings) Excludes(abs string) bool { return filepath.IsAbs(abs) && s.At(abs).Excludes(abs) }

// Ignores reports whether they switch a finding off.
func (s *Settings) Ignores(abs, kind, path, rule string) bool {
	if !filepath.IsAbs(abs) {
		return slices.Contains(s.Disabled, rule)
	}
	return s.At(abs).Ignores(abs, kind, path, rule)
}

func (s *Settings) read(path string) (*config.Config, []byte, error) {
	abs := s.Absolute(path)
	s.Supporting.Add(abs)
	data, err := s.readFile(path, s.Config != "", disk.MaxSettings)
	if err != nil {
		return nil, nil, err
	}
	if s.Config == "" {
		path = s.Relative(path)
	}
	parsed, err := config.Parse(path, data, s.ruleNames, s.snapshot.Exists)
	return parsed, data, err
}

// readFile allows a pipe for what a flag names.
func (s *Settings) readFile(path string, isNamed bool, limit int64) ([]byte, error) {
	if isNamed {
		return s.snapshot.ReadNamed(path, limit)
	}
	return s.snapshot.Read(s.Absolute(path), limit)
}
