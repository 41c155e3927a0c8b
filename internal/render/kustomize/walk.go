package kustomize

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// maxLayers bounds a build whose bases include each other many times over.
const maxLayers = 5000

// layer is one use of a kustomization in a build.
type layer struct {
	Settings
	dir string
	// file is nil where the kustomization is made up.
	file *render.File
	// home is set on what is somebody else's.
	home *render.Checkout

	resources  []resource
	components []*layer
	// generators and transformers are those that are configured as objects of their own.
	generators, transformers []render.Value
	charts                   []*inflated
	// paths has where each entry leads that names a file or a folder.
	paths map[*syntax.Node]string
	// reads has the files that may shape any of its objects.
	reads []string
	// isEdited is set where kustomize has to be given another text than the file's, whatever the job's settings are.
	isEdited bool
	// lacksObjects is set where one of its own resources or charts is not here.
	lacksObjects bool
}

// resource is an entry that leads to a file or to another kustomization.
type resource struct {
	entry render.Value
	path  string
	base  *layer
}

// walker finds all that a build would read, and all that must keep it from starting.
type walker struct {
	job   *Job
	files *render.Files
	// session is nil while targets are only planned.
	session *render.Session

	// layers has each after those that it includes.
	layers []*layer
	open   []string
	// reads has every file. It is nil for one that is yet to be read.
	reads map[string]*render.File
	links map[string]string
	// renamed has the names that kustomize gets in the place of URLs.
	renamed map[*syntax.Node]string
	// charts has the folders of the local ones.
	charts    []string
	hasRemote bool
	failure   *render.Failure
	// lack tells of the first part that the build does without, and omitted has the entries that kustomize does not get.
	lack    *render.Failure
	omitted map[*syntax.Node]bool
	// outside has the entries that name a file outside their kustomization's folder, and beyond those outside the repository.
	outside, beyond []render.Value
}

func (j *Job) walk(files *render.Files, session *render.Session) (*walker, *layer) {
	w := &walker{
		job: j, files: files, session: session,
		reads: map[string]*render.File{}, links: map[string]string{}, renamed: map[*syntax.Node]string{}, omitted: map[*syntax.Node]bool{},
	}
	root := &layer{Settings: Settings{}, dir: j.Dir, home: j.Home}
	if !j.IgnoresFile {
		w.load(root)
	}
	root.Settings, root.isEdited = root.with(j.Settings), root.file == nil
	w.visit(root)
	return w, root
}

// keep takes the first failure, but lets a fault win over what is only not here.
func (w *walker) keep(failure *render.Failure) {
	if w.failure == nil || w.failure.Cause == render.Unavailable && failure.Cause != render.Unavailable {
		w.failure = failure
	}
}

func (w *walker) fail(cause render.Cause, at render.Spot, format string, args ...any) {
	w.keep(render.Fail(cause, at, fmt.Sprintf(format, args...)))
}

// load reads a layer's kustomization, if it has one.
func (w *walker) load(l *layer) {
	path := FileIn(w.files, l.dir)
	if path == "" {
		return
	}
	w.note(l, path)
	l.file = w.read(path, w.job.At)
	if l.file == nil {
		return
	}
	l.Settings, l.reads = settingsOf(l.file.Root()), append(l.reads, path)
	for _, name := range FileNames {
		if name != filepath.Base(path) && isFile(w.files, filepath.Join(l.dir, name)) {
			w.keep(render.FailHarmlessly(render.Broken, l.file.Line(1), "kustomize refuses a folder that has "+name+" too"))
		}
	}
	if fault := render.SyntaxFault(l.file.Documents()[:min(1, len(l.file.Documents()))]); fault != nil {
		w.keep(fault)
	}
}

// note adds a file to those of the build. Only one that was downloaded is read at once, to mark it so.
func (w *walker) note(l *layer, path string) {
	if _, known := w.reads[path]; known {
		return
	}
	w.reads[path] = nil
	if l.home != nil && w.read(path, l.home.At) != nil {
		w.reads[path] = l.home.Adopt(w.reads[path])
	}
}

// read gives nil for a file that cannot be read, which fails the build at the entry that names it.
func (w *walker) read(path string, at render.Spot) *render.File {
	if w.reads[path] == nil {
		file, err := w.files.Read(path)
		if err != nil {
			w.fail(render.CauseOfRead(err), at, "%s", strings.ReplaceAll(err.Error(), path, filepath.Base(path)))
			return nil
		}
		w.reads[path] = file
	}
	return w.reads[path]
}

func (w *walker) visit(l *layer) {
	w.open = append(w.open, l.dir)
	l.paths = map[*syntax.Node]string{}
	for _, entry := range l.items("resources", "bases") {
		if r, found := w.resource(l, entry); found {
			l.resources = append(l.resources, r)
			if r.base != nil && r.base.file != nil && IsComponent(r.base.file) {
				w.fail(render.Broken, entry.Spot(), "%s is a Component, and belongs under components", rule.Show(entry.Node))
			}
		}
	}
	for _, entry := range l.items("components") {
		if r, found := w.resource(l, entry); found && r.base != nil {
			l.components = append(l.components, r.base)
			if r.base.file != nil && !IsComponent(r.base.file) {
				w.fail(render.Broken, entry.Spot(), "%s is no Component, and belongs under resources", rule.Show(entry.Node))
			}
		}
	}
	w.findCharts(l)
	for _, entry := range l.items("generators") {
		l.generators = append(l.generators, w.takeCharts(l, entry, w.configurations(l, entry))...)
	}
	for _, entry := range l.items("transformers", "validators") {
		l.transformers = append(l.transformers, w.configurations(l, entry)...)
	}
	for _, entry := range l.fileEntries() {
		if path := w.locate(l, entry, fileName(entry)); path != "" {
			w.addFile(l, entry, path)
			l.reads = append(l.reads, path)
		}
	}
	w.open = w.open[:len(w.open)-1]
	w.layers = append(w.layers, l)
}

func (w *walker) resource(l *layer, entry render.Value) (r resource, found bool) {
	if entry.Type() != syntax.String {
		return r, false // kustomize will say so
	}
	if isRemote(entry.Text) {
		return w.remote(l, entry)
	}
	path := w.locate(l, entry, entry.Text)
	if path == "" {
		return r, false
	}
	if w.files.Stat(path) == disk.Folder {
		base := w.include(entry, &layer{dir: path, home: l.home})
		return resource{entry: entry, base: base}, base != nil
	}
	w.addFile(l, entry, path)
	return resource{entry: entry, path: path}, true
}

func (w *walker) include(entry render.Value, base *layer) *layer {
	switch {
	case slices.Contains(w.open, base.dir):
		w.fail(render.Broken, entry.Spot(), "%s leads back to a kustomization that includes this one, which is a cycle", rule.Show(entry.Node))
	case len(w.layers)+len(w.open) > maxLayers:
		w.fail(render.TooLarge, entry.Spot(), "the build includes more than the limit of %d kustomizations", maxLayers)
	case FileIn(w.files, base.dir) == "":
		w.missing(entry, base.dir, "has no kustomization.yaml")
	default:
		w.load(base)
		w.visit(base)
		return base
	}
	return nil
}

func (w *walker) addFile(l *layer, entry render.Value, path string) {
	l.paths[entry.Node] = path
	w.note(l, path)
	if !disk.IsBelow(l.dir, path) && !w.job.LoadsAnywhere && l.home == nil {
		w.outside = append(w.outside, entry)
	}
}

// configurations reads an entry of generators, transformers or validators. Only kustomize's built-in ones may run.
func (w *walker) configurations(l *layer, entry render.Value) (configs []render.Value) {
	if IsInline(entry) {
		configs = render.ObjectsOf(entry.Embedded())
	} else if r, exists := w.resource(l, entry); exists {
		configs = w.objectsOf(l, r)
	}
	for _, config := range configs {
		w.refusePlugin(config, entry)
	}
	return configs
}

// refusePlugin takes an object without a group for a slip, unless it names a function.
func (w *walker) refusePlugin(config, entry render.Value) {
	head := render.HeadOf(config.Node)
	isPlugin := strings.Contains(head.APIVersion, "/") || config.At("metadata", "annotations").Len() > 0
	switch {
	case head.APIVersion == "builtin" || head.APIVersion == "":
	case isPlugin:
		why := "it needs the plugin or function " + rule.Shorten(head.Kind) + ", and those are never run"
		w.keep(render.FailHarmlessly(render.Unavailable, entry.Spot(), why))
	default:
		w.keep(render.FailHarmlessly(render.Broken, config.Field("apiVersion").Spot(), `this is no plugin, so its apiVersion must be "builtin"`))
	}
}

func (w *walker) objectsOf(user *layer, r resource) (objects []render.Value) {
	if r.base != nil {
		for _, inner := range r.base.resources {
			objects = append(objects, w.objectsOf(user, inner)...)
		}
		return objects
	}
	user.reads = append(user.reads, r.path)
	if file := w.read(r.path, r.entry.Spot()); file != nil {
		return file.Objects()
	}
	return nil
}

// IsInline tells YAML from a file's name, where an entry may be either.
func IsInline(entry render.Value) bool {
	text := entry.Str()
	return strings.Contains(text, "\n") || strings.Contains(text, ": ") || strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[{")
}

// fileEntries gives those that name a file which is no resource.
func (l *layer) fileEntries() []render.Value {
	entries := l.items("crds", "configurations", "patchesStrategicMerge")
	entries = append(entries, field(l.scalar("openapi"), "path"))
	users := l.items("patches", "patchesJson6902", "replacements", "configMapGenerator", "secretGenerator")
	for _, config := range slices.Concat(l.generators, l.transformers) {
		users = append(users, config)
		users = slices.AppendSeq(users, field(config, "replacements").Items())
	}
	for _, user := range users {
		entries = append(entries, field(user, "path"), field(user, "env"), field(user, "targetFilePath"))
		for _, key := range []string{"paths", "files", "envs"} {
			entries = slices.AppendSeq(entries, field(user, key).Items())
		}
	}
	return slices.DeleteFunc(entries, func(entry render.Value) bool {
		return entry.Type() != syntax.String || entry.Text == "" || IsInline(entry)
	})
}

// fileName takes the key off a generator's "key=file".
func fileName(entry render.Value) string {
	_, name, hasKey := strings.Cut(entry.Text, "=")
	if hasKey && strings.EqualFold(entry.Parent.Name(), "files") {
		return name
	}
	return entry.Text
}
