package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
)

// bundle is a chart as the sandbox gets it. The targets of a chart share it.
type bundle struct {
	root *Chart
	// id is a hash of all that the sandbox gets of it.
	id   string
	wire execute.Chart
	// files and charts are by the ID of a file.
	files  map[execute.FileID]*render.File
	charts map[execute.FileID]*Chart
	// ids is the reverse. A template has one ID, even in a local dependency that is there twice.
	ids map[*render.File]execute.FileID
	// refusal spares the other sets of values the wait for the same limit.
	refusal atomic.Pointer[sandbox.Refusal]
	memos   sync.Map
}

// Memo works a thing out once for a chart, however many sets of values it has.
func Memo[T any](r *Rendering, key string, make func() T) T {
	entry, _ := r.bundle.memos.LoadOrStore(key, sync.OnceValue(make))
	return entry.(func() T)()
}

// SharedMemo is Memo for what points to no file, and so serves all releases of one remote chart.
func SharedMemo[T any](r *Rendering, key string, make func() T) T {
	result, _ := render.Derive(r.session.Files, r.bundle.id+key, func() (T, error) { return make(), nil })
	return result
}

func (j Job) load(s *render.Session) (*bundle, error) {
	l := &loader{session: s, files: s.Files, buildsTopOnly: j.BuildsTopOnly, filter: j.Filter}
	key, load := fmt.Sprint(j.Path, " ", j.BuildsTopOnly), func() (*Chart, error) { return l.load(j.Path) }
	if r := j.Remote; r != nil {
		// Its files lead to the line that asks for it, so only those who share that line share it.
		key = fmt.Sprint(r, " ", r.Version, " ", r.At.File.Path, " ", r.At.Start)
		load = func() (*Chart, error) { return l.download(r) }
	}
	if j.Filter != nil {
		key += " " + j.Filter.Key
	}
	if j.Home != nil {
		key = fmt.Sprint(key, " ", j.Home.At.File.Path, " ", j.Home.At.Start)
	}
	return render.Derive(s.Files, "chart "+key, func() (*bundle, error) {
		root, err := load()
		if err != nil {
			return nil, err
		}
		if j.Home != nil {
			root.moveInto(j.Home)
		}
		b := &bundle{
			root:  root,
			files: map[execute.FileID]*render.File{}, charts: map[execute.FileID]*Chart{}, ids: map[*render.File]execute.FileID{},
		}
		b.wire = b.number(root)
		b.id = fmt.Sprintf("%x", b.keyOf(b.wire))
		return b, nil
	})
}

func (b *bundle) number(c *Chart) (wire execute.Chart) {
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		id := execute.FileID(len(b.files) + 1)
		if known, isKnown := b.ids[c.Files[name]]; isKnown && strings.HasPrefix(name, "templates/") {
			id = known
		} else {
			b.files[id], b.charts[id], b.ids[c.Files[name]] = c.Files[name], c, id
		}
		wire.Files = append(wire.Files, execute.File{ID: id, Name: name, Data: c.Files[name].Raw})
	}
	for _, sub := range c.Subcharts {
		wire.Subcharts = append(wire.Subcharts, b.number(sub))
	}
	return wire
}

// keyOf goes by the keys of the files, so that each is hashed once, however many bundles have it.
func (b *bundle) keyOf(wire execute.Chart) cache.Key {
	var outline struct {
		files     []execute.File
		subcharts []cache.Key
	}
	for _, file := range wire.Files {
		key := b.files[file.ID].Key()
		file.Data = string(key[:])
		outline.files = append(outline.files, file)
	}
	for _, sub := range wire.Subcharts {
		outline.subcharts = append(outline.subcharts, b.keyOf(sub))
	}
	return cache.KeyOf(outline)
}

// covers lists the files that mean nothing alone. Those in crds/ are deployed as they are.
func (r *Rendering) covers() (paths []string) {
	for _, c := range r.Chart().Tree() {
		isOn := slices.ContainsFunc(r.Scopes(), func(scope Scope) bool { return scope.Chart == c })
		for name, file := range c.Files {
			isOwn := slices.Contains([]string{ChartFile, "values.yaml", "values.schema.json", "requirements.yaml"}, name)
			isRendered := isOn && strings.HasPrefix(name, "templates/")
			if isOwn || isRendered || file.Anchor != nil {
				paths = append(paths, file.Path)
			}
		}
	}
	return append(paths, Memo(r, "evaluated files", r.Chart().evaluatedFiles)...)
}

// definitions gives the documents in crds/.
func (b *bundle) definitions(areInstalled bool) (documents []render.Rendered) {
	for _, c := range b.root.Tree() {
		for _, name := range slices.Sorted(maps.Keys(c.Files)) {
			if strings.HasPrefix(name, "crds/") && strings.Contains(c.Files[name].Text, "CustomResourceDefinition") {
				documents = append(documents, render.Rendered{Text: c.Files[name].Text, From: c.Files[name], SchemaOnly: true, IsInstalled: areInstalled})
			}
		}
	}
	return documents
}
