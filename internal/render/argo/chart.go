package argo

import (
	"cmp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
)

// chart is a source that Helm renders.
type chart struct {
	*source
	valueFiles []render.Place
	// fileParameters has a place for each. One that cannot be read here has no path.
	fileParameters []render.Place
	// doubt says what is not known of the values, or is "".
	doubt string
}

func (s *source) planChart(o options) (builder, *render.Failure) {
	c := &chart{source: s}
	if s.target.Sources.HasRemote = s.place.Path == ""; !s.target.Sources.HasRemote {
		s.target.Sources.Charts = helm.Folders(s.Files, s.place.Path)
	}
	if s.MayDiffer || s.HasUnknowns && hasUnknowns(s.Doc.Source(s.Node)) {
		c.doubt = "some of its values are set elsewhere"
	}
	if failure := c.findFiles(o); failure != nil {
		return nil, failure
	}
	isInline := o.get(helmTool, "parameters").Len() > 0 || o.get(helmTool, "valuesObject").IsSet() || o.get(helmTool, "values").Str() != ""
	s.target.Deployer.AddsValues = isInline || len(c.valueFiles) > 1
	return c.run, nil
}

func (c *chart) run(s *render.Session, o options) (*render.Output, error) {
	if failure := c.refusalOfName(o); failure != nil {
		return failure.Output(), nil
	}
	v := values{Job: c.jobOf(o), files: s.Files, environment: c.environmentOf(o), doubt: c.doubt}
	v.addFiles(c.valueFiles, o[0].FieldOrSelf("path").Spot())
	v.addInline(o)
	v.addParameters(o, c.fileParameters)
	output, err := v.Render(s)
	if err != nil {
		return nil, err
	}
	output.Covers, output.Slips = append(output.Covers, v.covers...), append(output.Slips, v.slips...)
	if v.doubt != "" {
		helm.Doubt(output, c.target.Sources.Charts, v.doubt)
	}
	return output, nil
}

func (c *chart) jobOf(o options) helm.Job {
	job := helm.Job{
		Path: c.place.Path, Home: c.place.Home(o[0].FieldOrSelf("path").Spot()), BuildsTopOnly: true, Cluster: helm.KnowsAPIs,
		Release:      cmp.Or(o.get(helmTool, "releaseName").Str(), c.Head.Name),
		Namespace:    cmp.Or(o.get(helmTool, "namespace").Str(), c.target.Deployer.Namespace),
		SkipsSchemas: o.get(helmTool, "skipSchemaValidation").True(),
		SkipsCRDs:    o.get(helmTool, "skipCrds").True(),
	}
	if version, err := semver.NewVersion(o.get(helmTool, "kubeVersion").Str()); err == nil {
		job.KubeVersion = "v" + version.String()
	}
	for version := range o.get(helmTool, "apiVersions").Items() {
		job.APIVersions, job.HasAllAPIs, job.Cluster = append(job.APIVersions, version.Str()), true, 0
	}
	if job.Path == "" {
		url := o[0].Get("repoURL").Str()
		if !strings.Contains(url, "://") {
			url = "oci://" + url
		}
		job.Remote = &helm.Remote{Repository: url, Name: o[0].Get("chart").Str(), Version: o[0].Get("targetRevision").Str(), At: o[0].FieldOrSelf("chart").Spot()}
	}
	return job
}

// refusalOfName gives nil unless Helm refuses the name of the release.
func (c *chart) refusalOfName(o options) *render.Failure {
	name, remedy := o.get(helmTool, "releaseName"), ""
	if name.Str() == "" {
		name, remedy = applicationOf(o[0]).Field("metadata", "name"), "; set helm.releaseName"
	}
	failure := helm.RefusalOfName(name)
	if failure == nil || c.MayDiffer {
		return nil
	}
	failure.Message += remedy
	return failure
}
