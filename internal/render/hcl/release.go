package hcl

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
)

// release is one helm_release as it is now.
type release struct {
	*file
	block *hclsyntax.Block
	job   helm.Job
	// valueFiles has the paths of those that it loads.
	valueFiles []string
	// doubt says what is not known of the values, or is "".
	doubt string
}

// release plans the target of a file's helm_release with a number.
func (f *file) release(files *render.Files, number int, label string) *render.Target {
	r := f.readRelease(files, number)
	target := &render.Target{
		ID:       render.ID{Kind: "helm_release", Namespace: r.job.Namespace, Name: cmp.Or(r.job.Release, r.block.Labels[1])},
		Deployer: deployer.Deployer{Tool: deployer.Terraform, Method: deployer.Release, Namespace: r.job.Namespace, Replaces: f.isOn(r.block, "force_update"), Cascades: true},
		Label:    label, At: f.spot(r.block.DefRange()), Tidy: Tidy,
	}
	target.Deployer.AddsValues = r.doubt != "" || len(r.job.Layers) > 1 || r.job.Parameters != nil
	target.Sources.Add(f.Path)
	target.OwnParts = func(files *render.Files) []render.Spot {
		now, _ := read(files, f.Path) // it has been read before
		return now.partsOfRelease(number)
	}
	switch {
	case r.job.Remote != nil:
		target.Sources.HasRemote = true
	case r.job.Path != "":
		target.Sources.Charts = helm.Folders(files, r.job.Path)
	}
	for _, path := range r.valueFiles {
		target.Sources.Add(path)
	}

	target.Build = func(s *render.Session, _ []render.Value) (*render.Output, error) {
		now, err := read(s.Files, f.Path)
		if err != nil {
			return nil, err
		}
		if now.failure != nil {
			return &render.Output{Failure: now.failure}, nil
		}
		return now.readRelease(s.Files, number).render(s, target.Sources.Charts)
	}
	return target
}

// partsOfRelease gives its block, and those that it may take values from.
func (f *file) partsOfRelease(number int) []render.Spot {
	if f.failure != nil {
		return []render.Spot{f.All()}
	}
	return append(slices.Clip(f.shared), f.spot(f.resources("helm_release")[number].Range()))
}

func (f *file) readRelease(files *render.Files, number int) *release {
	r := &release{file: f, block: f.resources("helm_release")[number]}
	r.job = helm.Job{Release: r.text("name"), Namespace: r.text("namespace"), Cluster: helm.AsksCluster}
	r.findChart(files)
	r.addValues(files)
	r.addParameters("set")
	for _, name := range []string{"set_sensitive", "set_list", "set_wo", "postrender", "dynamic"} {
		isBlock := slices.ContainsFunc(r.block.Body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == name })
		if isBlock || r.argument(r.block, name) != nil {
			r.doubt = "what its " + name + " does is not known"
		}
	}
	return r
}

func (r *release) text(name string) string { return r.stringOf(r.argument(r.block, name)) }

func (r *release) findChart(files *render.Files) {
	chart, repository, version := r.text("chart"), r.text("repository"), r.text("version")
	if chart == "" {
		return
	}
	at := r.spot(r.argument(r.block, "chart").Range())
	isVersionKnown := version != "" || r.argument(r.block, "version") == nil
	local := r.pathOf(files, r.argument(r.block, "chart"))
	if folder := r.pathOf(files, r.argument(r.block, "repository")); folder != "" {
		local = filepath.Join(folder, chart)
	}

	switch {
	case strings.Contains(repository, "://") && isVersionKnown:
		r.job.Remote = &helm.Remote{Repository: repository, Name: chart, Version: version, At: at}
	case strings.HasPrefix(chart, "oci://") && isVersionKnown:
		r.job.Remote = &helm.Remote{Repository: chart, Version: version, At: at}
	case local != "" && helm.IsChart(files, local):
		r.job.Path = local
	}
}

const unknownValues = "some of its values come from expressions"

func (r *release) addValues(files *render.Files) {
	values := r.argument(r.block, "values")
	list, isList := values.(*hclsyntax.TupleConsExpr)
	if !isList {
		if values != nil {
			r.doubt = unknownValues
		}
		return
	}

	for _, item := range list.Exprs {
		item = r.resolve(item)
		if wrapped, isWrapped := item.(*hclsyntax.TemplateWrapExpr); isWrapped {
			item = wrapped.Wrapped
		}
		if loaded, err := files.Read(r.pathOf(files, r.callOf(item, "file"))); err == nil {
			r.job.Layers, r.valueFiles = append(r.job.Layers, helm.FileLayer(loaded)), append(r.valueFiles, loaded.Path)
			continue
		}
		parts, isKnown := r.yaml(item)
		if !isKnown {
			r.doubt, parts = unknownValues, nil
		}
		for _, p := range parts {
			r.addLayer(p)
		}
	}
}

func (r *release) addLayer(p part) {
	if strings.Contains(p.text, "${") {
		r.doubt = unknownValues
	}
	documents := sync.OnceValue(func() []render.Value { return []render.Value{p.value()} })
	r.job.Layers = append(r.job.Layers, helm.Layer{Text: p.text, At: p.whole, Documents: documents})
}

// addParameters takes the blocks of the provider's version 2, and the list of version 3.
func (r *release) addParameters(name string) {
	for _, block := range r.block.Body.Blocks {
		if block.Type == name {
			r.addParameter(r.argument(block, "name"), r.argument(block, "value"), r.argument(block, "type"))
		}
	}

	list, isList := r.argument(r.block, name).(*hclsyntax.TupleConsExpr)
	if !isList {
		if r.argument(r.block, name) != nil {
			r.doubt = unknownValues
		}
		return
	}
	for _, item := range list.Exprs {
		fields := map[string]hclsyntax.Expression{}
		if object, isObject := item.(*hclsyntax.ObjectConsExpr); isObject {
			entries, _ := literal{file: r.file}.entriesOf(object)
			for _, e := range entries {
				fields[e.key] = e.ValueExpr
			}
		}
		r.addParameter(fields["name"], fields["value"], fields["type"])
	}
}

func (r *release) addParameter(name, value, kind hclsyntax.Expression) {
	var written render.Value
	if value != nil {
		written = r.literal(value).value()
	}
	isPlain := kind == nil || r.stringOf(kind) == "auto" || r.stringOf(kind) == "string"
	isKnown := written.IsScalar() && !strings.Contains(written.Text, "${")
	if r.stringOf(name) == "" || !isKnown || !isPlain {
		r.doubt = unknownValues
		return
	}
	r.job.Parameters = append(r.job.Parameters, helm.Parameter{Name: r.stringOf(name), Text: written.Text, Value: written, IsString: r.stringOf(kind) == "string"})
}

func (r *release) render(s *render.Session, charts []string) (*render.Output, error) {
	if r.overrides.has(r.block) {
		return render.FailHarmlessly(render.Unavailable, r.spot(r.block.DefRange()), r.overrides.why(r.block)).Output(), nil
	}
	if failure := r.misgivenValues(s.Files); failure != nil {
		return failure.Output(), nil
	}
	if r.job.Remote == nil && r.job.Path == "" {
		return render.FailHarmlessly(render.Unavailable, r.spot(r.block.DefRange()), "its chart or its version is not written out here").Output(), nil
	}
	output, err := r.job.Render(s)
	if err != nil {
		return nil, err
	}
	output.Covers = slices.Concat(output.Covers, r.valueFiles, []string{r.Path})
	if r.doubt != "" {
		helm.Doubt(output, charts, r.doubt)
		output.LeaveOpen()
	}
	return output, nil
}
