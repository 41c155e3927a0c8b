package hcl

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Module is what some files of one folder deploy.
type Module struct {
	Targets []*render.Target
	// Loaded has the absolute paths of the files that a kubernetes_manifest decodes.
	Loaded []string
	// Objects has those of the kubernetes_manifest resources that are written in place.
	Objects []Object
}

// Object is the manifest of one resource.
type Object struct {
	*syntax.Node
	// Waits is set where the resource has depends_on.
	Waits bool
}

// Add plans the targets of one more file. Its name is that in a report.
func (m *Module) Add(files *render.Files, path, name string) error {
	f, err := read(files, path)
	if err != nil {
		return err
	}
	manifests := f.objects().manifests
	if manifests != nil || f.failure != nil || f.unread(files) != nil {
		target := &render.Target{
			ID: render.ID{Kind: "terraform", Name: path}, Deployer: deployer.Deployer{Tool: deployer.Terraform, Prunes: true, Cascades: true},
			Label: name, At: f.Line(1), Tidy: Tidy,
			Build: func(s *render.Session, _ []render.Value) (*render.Output, error) { return renderManifests(s, path) },
		}
		target.Sources.Add(path)
		m.Targets = append(m.Targets, target)
	}
	for _, written := range manifests {
		if written.via.IsManifest() {
			m.Objects = append(m.Objects, Object{written.value().Node, written.block.Body.Attributes["depends_on"] != nil})
		}
	}

	for _, block := range f.resources("kubernetes_manifest") {
		if path := f.loadedBy(files, block); path != "" && !f.overrides.has(block) {
			m.Loaded = append(m.Loaded, path)
		}
	}
	for i, block := range f.resources("helm_release") {
		m.Targets = append(m.Targets, f.release(files, i, "helm_release."+block.Labels[1]+" in "+name))
	}
	return nil
}

// loadedBy gives the path of the file that a resource decodes, or "".
func (f *file) loadedBy(files *render.Files, block *hclsyntax.Block) string {
	return f.pathOf(files, f.callOf(f.callOf(f.argument(block, "manifest"), "yamldecode"), "file"))
}

// unread says of each resource whose object is neither read here nor in a file that it is left out.
func (f *file) unread(files *render.Files) []string {
	reasons, isRead := slices.Clone(f.objects().unmapped), map[*hclsyntax.Block]bool{}
	for _, m := range f.objects().manifests {
		isRead[m.block] = true
	}
	for _, block := range slices.Concat(f.resources("kubernetes_manifest"), f.resources("kubectl_manifest")) {
		isInFile := f.loadedBy(files, block) != "" || f.pathOf(files, f.callOf(f.argument(block, "yaml_body"), "file")) != ""
		switch {
		case f.overrides.has(block):
			reasons = append(reasons, addressOf(block.Labels)+": "+f.overrides.why(block))
		case !isRead[block] && !isInFile:
			reasons = append(reasons, addressOf(block.Labels)+": the lines or the type of its manifest come from expressions")
		}
	}
	return reasons
}

// manifest is one object of a resource.
type manifest struct {
	part
	block *hclsyntax.Block
	via   render.Route
	// mayBeAbsent is as in render.Rendered, and locals has those that a typed resource takes values from.
	mayBeAbsent func(*syntax.Node) bool
	locals      []render.Spot
}

// objects is what the resources of one file send.
type objects struct {
	manifests []manifest
	// unmapped says of each typed resource that gives none why that is.
	unmapped []string
	// overridden has the objects as they would be without the override files. They are not judged, but may hold a Secret's values.
	overridden []manifest
}

func (f *file) readObjects() (all objects) {
	written := f.manifests()
	for _, resourceType := range slices.Sorted(maps.Keys(f.byKind)) {
		for _, block := range f.resources(resourceType) {
			if !isTyped(resourceType) || f.isSwitchedOff(block) {
				continue
			}
			m, err := f.readTyped(block)
			if err == nil {
				written = append(written, m)
			}
			switch {
			case f.overrides.has(block):
				all.unmapped = append(all.unmapped, addressOf(block.Labels)+": "+f.overrides.why(block))
			case err != nil:
				all.unmapped = append(all.unmapped, addressOf(block.Labels)+": "+err.Error())
			}
		}
	}
	for _, m := range written {
		if f.overrides.has(m.block) {
			all.overridden = append(all.overridden, m)
		} else {
			all.manifests = append(all.manifests, m)
		}
	}
	return all
}

func (f *file) manifests() (all []manifest) {
	add := func(block *hclsyntax.Block, via render.Route, parts ...part) {
		for _, p := range parts {
			if hasKnownType(p) {
				all = append(all, manifest{part: p, block: block, via: via})
			}
		}
	}
	for _, block := range f.resources("kubernetes_manifest") {
		e := f.argument(block, "manifest")
		add(block, render.ViaProvider, f.object(e)...)
		decoded, _ := f.heredoc(f.callOf(e, "yamldecode"))
		add(block, render.ViaYAMLDecode, decoded...)
	}
	for _, block := range f.resources("kubectl_manifest") {
		parts, _ := f.yaml(f.argument(block, "yaml_body"))
		add(block, render.ViaKubectl, parts...)
	}
	return all
}

// object gives one that is written out, or nothing.
func (f *file) object(e hclsyntax.Expression) []part {
	if _, isObject := e.(*hclsyntax.ObjectConsExpr); isObject {
		return []part{f.literal(e)}
	}
	return nil
}

// yaml gives the documents of a heredoc, or of an object that is encoded.
func (f *file) yaml(e hclsyntax.Expression) (parts []part, isKnown bool) {
	encoded := cmp.Or(f.callOf(e, "yamlencode"), f.callOf(e, "jsonencode"))
	if parts := f.object(encoded); parts != nil {
		return parts, strings.HasPrefix(parts[0].text, "{")
	}
	return f.heredoc(e)
}

// hasKnownType lets a text pass that is no YAML, so that it gets its finding.
func hasKnownType(p part) bool {
	root := p.value().Node
	return !strings.Contains(root.Str()+root.Get("apiVersion").Str()+root.Get("kind").Str(), "${")
}

// rendering is the manifests of one file.
type rendering struct {
	*file
	manifests []manifest
}

func renderManifests(s *render.Session, path string) (*render.Output, error) {
	f, err := read(s.Files, path)
	if err != nil {
		return nil, err
	}
	r := rendering{f, f.objects().manifests}
	output := &render.Output{Covers: []string{path}, Failure: f.failure, Tracer: r, Unread: f.unread(s.Files)}
	for _, m := range r.manifests {
		output.Documents = append(output.Documents, render.Rendered{
			Text: m.text, From: f.File, HasUnknowns: strings.Contains(m.text, "${"), Via: m.via, Computed: f.computedFields(m.block),
			IsPartial: f.isOn(m.block, "server_side_apply"), MayBeAbsent: m.mayBeAbsent,
		})
	}
	return output, nil
}

func (f *file) computedFields(block *hclsyntax.Block) (paths []string) {
	switch fields := f.argument(block, "computed_fields").(type) {
	case nil:
	case *hclsyntax.TupleConsExpr:
		for _, field := range fields.Exprs {
			paths = append(paths, f.stringOf(field))
		}
	default:
		paths = []string{""} // it may be any
	}
	return paths
}

// Trace is as render.Tracer's.
func (r rendering) Trace(f render.Clue) render.Origin { return r.manifests[f.Index].trace(f) }

var (
	secretWord     = lazy.Regexp(`(?i)secret|passw|token|_key|stringData`)
	declaresValues = lazy.Regexp(`(?m)^\W*(locals|variable)\b`)
)

// Secrets also minds the other resources of the file, which may hold any credential.
func (r rendering) Secrets() (found render.Secrets) {
	// A Secret in another file may take the value of a local or a variable.
	if !secretWord().MatchString(r.Text) && !declaresValues().MatchString(r.Text) {
		return found
	}
	found.Doubtful = []string{r.Path}
	if r.failure != nil {
		found.Spots = []render.Spot{r.All()}
	}
	for _, m := range slices.Concat(r.manifests, r.objects().overridden) {
		if secret.Suspect(m.value().Doc.Document, "", false) != secret.Cleared {
			found.Spots = append(append(found.Spots, m.whole), m.locals...)
		}
	}
	return found
}
