package settings

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/config"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// Setup joins the options with one settings file, for the files below it.
type Setup struct {
	// File is empty where there is none, or where Err says why it cannot be read.
	File *config.Config
	Err  error
	// Dir is the absolute path of its folder, or "".
	Dir string
	// Charts has the entries of that key which may be rendered, and Beyond those that lead out of the repository.
	Charts, Beyond []config.Chart
	Version        schema.Version
	// Engine only checks, and knows only the CRDs that the options and the file name.
	Engine func() (engine.Engine, error)
	// Key covers all that decides an engine's findings, but for its version and its schemas.
	Key cache.Key

	settings *Settings
}

func (s *Settings) newSetup(path string) *Setup {
	u := &Setup{File: &config.Config{}, settings: s}
	var text []byte
	if path != "" {
		var file *config.Config
		file, text, u.Err = s.read(path)
		if u.Err == nil {
			u.File, u.Dir = file, filepath.Dir(s.Absolute(path))
		}
	}
	u.Version = s.VersionBy(u.File.Release, u.File.Path)
	u.Engine = sync.OnceValues(u.newEngine)
	u.Key = cache.KeyOf(struct {
		text, dir      string
		disabled       []string
		gates          gate.Set
		requireSchemas bool
	}{string(text), u.Dir, s.Disabled, s.FeatureGates, s.RequireSchemas})
	u.sortCharts()
	return u
}

// isAsToday is for a commit's. Its text is not all that it is made of: it names CRDs, and charts to which links may lead.
func (u *Setup) isAsToday(path string) bool {
	s := u.settings
	if u.Err != nil || path != "" && !s.snapshot.IsSame(s.Absolute(path)) {
		return false
	}
	today := s.today.Of(path)
	differs := func(crds string) bool { return !s.snapshot.IsAllSame(s.Absolute(crds)) }
	return u.Key == today.Key && today.Err == nil && u.Beyond == nil && today.Beyond == nil && !slices.ContainsFunc(slices.Concat(u.File.CRDs, s.CRDs), differs)
}

// VersionBy lets the options win over a release, which may be 0, from a settings file.
func (s *Settings) VersionBy(release schema.Release, file string) schema.Version {
	switch {
	case s.version.IsNamed:
		return s.version
	case release != 0:
		return schema.Version{Release: release, Why: "from " + filepath.ToSlash(file), IsNamed: true}
	}
	return schema.Version{Release: schema.Newest(), Why: "the newest known; set --kube-version"}
}

// sortCharts confines settings that were only found, since those are a repository's files like any other.
func (u *Setup) sortCharts() {
	isBeyond := func(path string) bool { return u.settings.Config == "" && !u.settings.snapshot.Reaches(u.Dir, path) }
	for _, entry := range u.File.Charts {
		if isBeyond(entry.Path) || slices.ContainsFunc(entry.Values, isBeyond) {
			u.Beyond = append(u.Beyond, entry)
		} else {
			u.Charts = append(u.Charts, entry)
		}
	}
}

// KeyWithSchemas adds the CRDs that are named to the Key. It fails where there are schema locations too.
func (u *Setup) KeyWithSchemas() (key cache.Key, isWhole bool) {
	e, err := u.Engine()
	if err != nil || u.Err != nil || u.File.SchemaLocations != nil || u.settings.SchemaLocations != nil {
		return key, false
	}
	texts := []string{string(u.Key[:])}
	for _, crd := range e.Catalog.Definitions() {
		texts = append(texts, crd.Text)
	}
	slices.Sort(texts)
	return cache.KeyOf(texts), true
}

// Excludes reports whether a file or a folder is left out.
func (u *Setup) Excludes(abs string) bool {
	return u.File.Excludes(abs) || config.Matches(u.settings.Excluded, u.settings.WorkDir, abs)
}

// Ignores reports whether a finding is switched off.
func (u *Setup) Ignores(abs, kind, path, rule string) bool {
	return slices.Contains(u.settings.Disabled, rule) || u.File.Ignores(abs, kind, path, rule)
}

func (u *Setup) newEngine() (e engine.Engine, err error) {
	s := u.settings
	e = engine.Engine{
		Gates: gate.Set{}, Release: u.Version.Release, IsReleaseNamed: u.Version.IsNamed,
		Passes: s.passes, Borrow: s.borrower(u.Version.Release), RequireSchema: s.RequireSchemas || u.File.RequireSchemas,
	}
	maps.Copy(e.Gates, u.File.FeatureGates)
	maps.Copy(e.Gates, s.FeatureGates)
	if s.Disabled != nil || u.File.HasIgnores() {
		e.Ignore = func(file, kind, path, rule string) bool { return u.Ignores(s.Absolute(file), kind, path, rule) }
	}
	e.Catalog, err = s.newCatalog(u.File)
	return e, err
}
