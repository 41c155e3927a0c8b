package flux

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// chart is that of a HelmRelease, as the source controller builds it.
type chart struct {
	// Either the place or the remote is set.
	place  render.Place
	remote *helm.Remote
	// filter says which files at the place are in the artifact.
	filter *helm.Filter
	// template is the index of the object with the spec of a HelmChart, among those that are consulted. Its way leads to that spec.
	template int
	way      []string
	// valueFiles are those that lie in the chart's source.
	valueFiles []render.Place
	// revision is what Flux adds to the version, or "". With hasDigest it adds that of an OCI artifact.
	revision  string
	hasDigest bool
	// doubt says what is not known of the values, or is "".
	doubt string
}

// someHash stands for the twelve digits of a commit or a digest.
const someHash = "abcdef012345"

func (r *release) unavailable(why string) *render.Failure {
	return render.Fail(render.Unavailable, r.target.At, why)
}

func (r *release) findChart(spec render.Value) *render.Failure {
	ref := spec.Field("chartRef")
	if template := spec.Field("chart", "spec"); template.Get("chart") != nil {
		r.chart.way = []string{"spec", "chart", "spec"}
		return r.findNamed(r.Head.Namespace, template)
	}
	from := sourceOf(r.Pointer, r.Head.Namespace, ref)
	switch {
	case ref.Get("kind").Str() == "ExternalArtifact":
		return r.findLocal(from, ".")
	case from.object.Node == nil:
		return r.unavailable("its " + ref.Get("kind").Str() + " is not in this repository")
	}
	index := r.target.Consult(from.object)
	if from.object.Head.Kind == "HelmChart" {
		r.chart.template, r.chart.way = index, []string{"spec"}
		return r.findNamed(from.object.Head.Namespace, from.object.Field("spec"))
	}
	pin := from.object.At("spec", "ref")
	remote := helm.Remote{Repository: from.object.At("spec", "url").Str()}
	remote.Version = cmp.Or(pin.Get("digest").Str(), pin.Get("semver").Str(), pin.Get("tag").Str(), "latest")
	if pin.Get("digest") == nil && pin.Get("semver") != nil {
		remote.Filter = pin.Get("semverFilter").Str()
	}
	r.chart.hasDigest = true
	return r.setRemote(remote)
}

// findNamed takes the spec of a HelmChart.
func (r *release) findNamed(namespace string, spec render.Value) *render.Failure {
	from, name := sourceOf(r.Pointer, namespace, spec.Field("sourceRef")), spec.Get("chart").Str()
	if from.ref.Get("kind").Str() != "HelmRepository" {
		if spec.Get("reconcileStrategy").Str() == "Revision" {
			r.chart.revision = someHash
		}
		return cmp.Or(r.findLocal(from, name), r.findValueFiles(from, spec))
	}
	if from.object.Node == nil {
		return r.unavailable("its HelmRepository is not in this repository")
	}
	r.target.Consult(from.object)
	return r.setRemote(helm.Remote{Repository: from.object.At("spec", "url").Str(), Name: name, Version: spec.Get("version").Str()})
}

func (r *release) setRemote(remote helm.Remote) *render.Failure {
	if strings.Contains(remote.Repository+remote.Name+remote.Version, "${") {
		return r.unavailable("its chart depends on a variable whose value is not known")
	}
	remote.NeedsThreeParts = true
	r.chart.remote, r.target.Sources.HasRemote = &remote, true
	return nil
}

func (r *release) findLocal(from source, name string) *render.Failure {
	a, failure := from.locate(name, r.target.At)
	if failure != nil {
		return failure
	}
	r.target.Pin = a.Pin
	if !helm.IsChart(r.Files, a.Path) {
		failure := r.unavailable("its path holds no chart")
		if r.chart.place = a.Place; from.repository().Owner == render.Ours && r.isSurelyMissing(from, path.Join(name, helm.ChartFile)) && !r.MayBeStale {
			failure.Cause = render.Broken
		}
		return failure
	}
	from.steer(r.target)
	r.chart.filter = a.filter()
	r.chart.place, r.target.Sources.Charts = a.Place, helm.Folders(r.Files, a.Path)
	return nil
}

// findValueFiles counts their paths from the root of the source that has the chart.
func (r *release) findValueFiles(from source, spec render.Value) *render.Failure {
	for name := range spec.Field("valuesFiles").Items() {
		a, failure := from.locate(name.Str(), name.Spot())
		isMissing := failure != nil && (failure.Cause == render.Broken || r.isSurelyMissing(from, name.Str()))
		switch {
		case failure == nil:
			r.chart.valueFiles = append(r.chart.valueFiles, a.Place)
			r.target.Sources.Add(a.Path)
		case !isMissing:
			r.chart.doubt = "its valuesFiles are not here"
		case !spec.Get("ignoreMissingValuesFiles").True():
			return render.Fail(render.Broken, name.Spot(), rule.Show(name.Node)+" is not in the chart's source, from whose root it counts")
		}
	}
	return nil
}

// isSurelyMissing takes a name that was not found, though the chart's folder was.
func (r *release) isSurelyMissing(from source, name string) bool {
	isAtHand := r.chart.place.IsForeign() || from.repository().IsCheckedOut()
	if !from.isGit() || !isAtHand || r.chart.place.Root == "" || r.MayDiffer || known(name) == "" || from.includes(name) {
		return false
	}
	cause, _ := r.Files.Absence(filepath.Join(r.chart.place.Root, name))
	return cause == render.Broken
}

// jobOf gives the chart with the values that take the place of its defaults.
func (r *release) jobOf(s *render.Session, objects []render.Value) (helm.Job, *render.Failure) {
	c, at := &r.chart, chartNameOf(objects[0].Field("spec")).Spot()
	template := objects[c.template].Field(c.way...)
	job := helm.Job{Path: c.place.Path, Home: c.place.Home(at), Filter: c.filter, VersionMetadata: c.revision, ReplacesDefaults: c.valueFiles != nil}
	if c.remote != nil {
		job.Remote = new(*c.remote)
		job.Remote.At = at
		job.Packed, job.PackedMayBeMissing = slices.Collect(template.Field("valuesFiles").Items()), template.Get("ignoreMissingValuesFiles").True()
		job.ReplacesDefaults = job.Packed != nil
	}
	if c.hasDigest && s.Remote != nil && r.Installed(deployer.Flux).TracksDigests() {
		job.VersionMetadata = someHash
	}
	if template.Get("valuesFiles").Len() > 0 {
		const generation = "1"
		job.VersionMetadata = strings.TrimPrefix(job.VersionMetadata+"."+generation, ".")
	}
	for _, place := range c.valueFiles {
		file, err := place.Read(s.Files, at)
		if err != nil {
			return job, render.Fail(render.CauseOfRead(err), at, filepath.Base(place.Path)+" cannot be read")
		}
		job.Layers = append(job.Layers, helm.FileLayer(file))
	}
	return job, nil
}
