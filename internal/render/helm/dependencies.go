package helm

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// This file does what `helm dependency build` would for the dependencies that are not in charts/.

func lackOf(declared render.Value, cause render.Cause, why string) *render.Failure {
	return render.FailHarmlessly(cause, declared.Spot(), "the dependency "+rule.Shorten(declared.Get("name").Str())+" "+why)
}

func (l *loader) addLocal(c *Chart, dir string) error {
	if isDownloaded := !filepath.IsAbs(dir); isDownloaded {
		return nil
	}
	for declared := range c.Dependencies() {
		name, path := declared.Get("name").Str(), localPath(dir, declared)
		if path == "" || c.hasSubchart(name) {
			continue
		}
		c.lacks[name] = l.absence(declared, dir, path)
		if c.lacks[name] != nil {
			continue
		}
		sub, err := l.load(path)
		if err != nil {
			return err
		}
		c.lacks[name] = misfit(declared, sub)
		if c.lacks[name] == nil {
			c.Subcharts = append(c.Subcharts, sub)
		}
	}
	return nil
}

// absence gives nil where there is a chart at a path, and it may be read.
func (l *loader) absence(declared render.Value, dir, path string) *render.Failure {
	if !l.files.Reaches(dir, path) {
		return lackOf(declared, render.Unavailable, "lies outside the repository, so it is not read")
	}
	if IsChart(l.files, path) {
		return nil
	}
	cause, why := l.files.Absence(filepath.Join(path, ChartFile))
	return lackOf(declared, cause, why)
}

// misfit gives nil for a chart that is the one asked for.
func misfit(declared render.Value, sub *Chart) *render.Failure {
	wanted, version := declared.Field("version"), sub.Metadata().Field("version")
	switch {
	case sub.name() == "":
		return nil // Helm says what is wrong with it
	case sub.name() != declared.Get("name").Str():
		return lackOf(declared, render.Broken, "leads to a chart whose name is "+rule.Shorten(sub.name()))
	case wanted.Str() == "" || version.Node == nil || chartutil.IsCompatibleRange(wanted.Str(), version.Str()):
		return nil
	}
	failure := lackOf(declared, render.Broken, "has the version "+rule.Shorten(version.Str())+", and not "+rule.Shorten(wanted.Str()))
	failure.At, failure.Related = wanted.Spot(), []render.Related{{Spot: version.Spot(), Message: "its version"}}
	return failure
}

// brokenDependency gives the failure for one that cannot be built, even if it is switched off.
func (r *Rendering) brokenDependency() *render.Failure {
	for _, c := range r.Chart().Tree() {
		for _, name := range slices.Sorted(maps.Keys(c.lacks)) {
			if failure := c.lacks[name]; failure != nil && failure.Cause == render.Broken {
				return new(*failure)
			}
		}
	}
	return nil
}

// dropUnbuilt tells of the dependencies that the deployer leaves out. They do not count as missing.
func (r *Rendering) dropUnbuilt() (slips []render.Slip) {
	r.response.Missing = slices.DeleteFunc(r.response.Missing, func(absent execute.Dependency) bool {
		owner := r.bundle.charts[absent.Chart]
		isMadeUpFor := r.Chart().Dependency(absent.Name).Node != nil
		if owner.isUnbuilt && !isMadeUpFor {
			message := "the dependency " + rule.Shorten(absent.Name) + " is left out, since only those of the top chart are built; declare it there, or commit it in charts/"
			slips = append(slips, render.Slip{Message: message, Origin: render.Origin{At: owner.Dependency(absent.Name).Spot()}})
		}
		return owner.isUnbuilt
	})
	return slips
}

func (l *loader) addRemote(c *Chart) {
	for declared := range c.Dependencies() {
		name, repository := declared.Get("name").Str(), declared.Get("repository").Str()
		isRemote := repository != "" && !strings.HasPrefix(repository, "file://")
		if !isRemote || c.hasSubchart(name) || c.Files[ChartFile].Anchor != nil {
			continue
		}
		c.needsDownload = true
		version := cmp.Or(c.locked(name, repository), declared.Get("version").Str())
		remote := &Remote{Repository: repository, Name: name, Version: version, At: declared.Spot()}
		remote.NeedsThreeParts = strings.HasPrefix(repository, "oci:") // of a registry's tags, Helm takes only strict versions
		sub, err := l.download(remote)
		if err != nil {
			c.lacks[name] = lackOf(declared, render.CauseOfDownload(err), "is not there; run `helm dependency build`: "+err.Error())
			continue
		}
		c.Subcharts = append(c.Subcharts, sub)
	}
}

// locked gives the version of a dependency in Chart.lock, or "".
func (c *Chart) locked(name, repository string) string {
	lock := cmp.Or(c.Files["Chart.lock"], c.Files["requirements.lock"])
	if lock == nil {
		return ""
	}
	for entry := range lock.Root().Field("dependencies").Items() {
		if entry.Get("name").Str() == name && entry.Get("repository").Str() == repository {
			return entry.Get("version").Str()
		}
	}
	return ""
}
