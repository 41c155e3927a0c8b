package argo

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// chart is what stays the same of a source that Helm renders.
type chart struct {
	render.Pointer
	target *render.Target
	// number is that of the source.
	number     int
	job        helm.Job
	valueFiles []string
	// doubt says what is not known of the values, or is "".
	doubt string
}

func (c *chart) planRemote(source render.Value) *render.Target {
	url := source.Get("repoURL").Str()
	if !strings.Contains(url, "://") {
		url = "oci://" + url
	}
	c.job.Remote = &helm.Remote{Repository: url, Name: source.Get("chart").Str(), Version: source.Get("targetRevision").Str()}
	c.target.Sources.HasRemote = true
	return c.plan(source)
}

func (c *chart) planLocal(source render.Value, dir string) *render.Target {
	c.job.Path, c.target.Sources.Charts = dir, helm.Folders(c.Files, dir)
	return c.plan(source)
}

func (c *chart) plan(source render.Value) *render.Target {
	options := source.Field("helm")
	if c.MayDiffer || c.HasUnknowns || options.Get("fileParameters").IsSet() {
		c.doubt = "some of its values are set elsewhere"
	}
	for entry := range options.Field("valueFiles").Items() {
		path, failure := c.locate(entry)
		switch {
		case failure == nil:
			c.valueFiles = append(c.valueFiles, path)
			c.target.Sources.Add(path)
		case failure.Cause != render.Broken || c.MayDiffer || c.MayBeStale:
			c.doubt = "the values in " + rule.Show(entry.Node) + " cannot be read here"
		case !options.Get("ignoreMissingValueFiles").True():
			return c.target.GiveUp(failure)
		}
	}
	isInline := options.Get("parameters").Len() > 0 || options.Get("valuesObject").IsSet() || options.Get("values").Str() != ""
	c.target.Deployer.AddsValues = isInline || len(c.valueFiles) > 1
	c.target.Build = c.run
	return c.target
}

// locate finds a values file: in another source after a "$name", from the root after a "/", and else from the chart.
func (c *chart) locate(entry render.Value) (string, *render.Failure) {
	name, at := entry.Str(), entry.Spot()
	ref, rest, _ := strings.Cut(name, "/")
	for _, source := range sourcesOf(c.Value) {
		if ref == "$"+source.Get("ref").Str() {
			return c.Locate(rest, c.OwnerOf(source.Get("repoURL").Str()), at)
		}
	}
	path := filepath.Join(c.job.Path, name)
	switch {
	case c.job.Remote != nil || strings.ContainsAny(name, "$:*"):
		return "", &render.Failure{Cause: render.Unavailable}
	case ref == "":
		return c.Locate(rest, render.Ours, at)
	case !c.Files.Reaches(c.Dir(), path):
		return "", &render.Failure{Cause: render.Unavailable}
	case c.Files.Stat(path) != disk.PlainFile:
		return "", render.Fail(render.Broken, at, rule.Show(entry.Node)+" does not exist")
	}
	return c.Files.Canonical(path), nil
}

func (c *chart) run(s *render.Session, objects []render.Value) (*render.Output, error) {
	source, job, doubt := sourcesOf(objects[0])[c.number], c.job, c.doubt
	options := source.Field("helm")
	if job.Remote != nil {
		job.Remote = new(*job.Remote)
		job.Remote.At = source.FieldOrSelf("chart").Spot()
	}
	job.Cluster, job.SkipsSchemas = helm.KnowsAPIs, options.Get("skipSchemaValidation").True()
	job.Release = cmp.Or(options.Get("releaseName").Str(), c.Head.Name)
	job.Namespace = cmp.Or(options.Get("namespace").Str(), objects[0].At("spec", "destination", "namespace").Str())
	for version := range options.Field("apiVersions").Items() {
		job.APIVersions = append(job.APIVersions, version.Str())
	}
	var covers []string
	for _, path := range c.valueFiles {
		file, err := s.Files.Read(path)
		if err != nil || file.IsSealed() {
			doubt = "the values in " + filepath.Base(path) + " cannot be read here"
			continue
		}
		job.Layers, covers = append(job.Layers, helm.FileLayer(file)), append(covers, path)
	}
	// Argo CD takes one of the two, and does not merge them.
	if values := options.Field("valuesObject"); values.IsSet() {
		job.Layers = append(job.Layers, helm.InlineLayer(values))
	} else if values := options.Field("values"); values.Str() != "" {
		job.Layers = append(job.Layers, helm.TextLayer(values, values.Text))
	}
	for entry := range options.Field("parameters").Items() {
		value := entry.Get("value")
		if value == nil || strings.Contains(value.Text, "$ARGOCD_") || strings.Contains(value.Text, "${") {
			doubt = "a parameter comes from the environment"
			continue
		}
		job.Parameters = append(job.Parameters, parameterOf(entry))
	}
	output, err := job.Render(s)
	if err != nil {
		return nil, err
	}
	output.Covers = append(output.Covers, covers...)
	if doubt != "" {
		helm.Doubt(output, c.target.Sources.Charts, doubt)
	}
	return output, nil
}

func parameterOf(entry render.Value) helm.Parameter {
	value := entry.Field("value")
	return helm.Parameter{
		Name: entry.Get("name").Str(), Text: value.Str(), Value: value, IsString: entry.Get("forceString").True(),
		MakeString: func() []render.Edit { return entry.Doc.Edits(edit.Insert(entry.Node, "true", "forceString")) },
	}
}
