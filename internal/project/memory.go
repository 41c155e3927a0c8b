package project

import (
	"context"
	"hash/maphash"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// memory is what a workspace has read of the disk around the open files.
type memory struct {
	born     time.Time
	listings parallel.Memo[string, []os.DirEntry]
	// crds is by the folder that was searched.
	crds parallel.Memo[string, []schema.Definition]
	json parallel.Memo[[2]string, []byte]
	// alone has the situations in which no target read a file. In a large repository, finding that out takes longer than its check.
	alone sync.Map
}

// situation is all in the editor that decides which targets read a file.
type situation struct {
	path string
	// texts is a sum of hashes. That of the file itself counts only if it may be the start of a target.
	texts uint64
}

var seed = maphash.MakeSeed()

func situationOf(texts Texts, path string) situation {
	s := situation{path: path}
	for other, text := range texts {
		name := filepath.Base(other)
		mayPoint := name == helm.ChartFile || slices.Contains(kustomize.FileNames, name) || plan.HasMark(text)
		if other != path || mayPoint {
			s.texts += maphash.Comparable(seed, [2]string{other, text})
		}
	}
	return s
}

// remembered lets it age, since not every editor tells of changes on the disk.
func (w *Workspace) remembered() *memory {
	const lifetime = 5 * time.Second
	m := w.memory.Load()
	if m == nil || time.Since(m.born) > lifetime {
		m = &memory{born: time.Now()}
		w.memory.Store(m)
	}
	return m
}

// visit is one run's part in a workspace.
type visit struct {
	context context.Context //nolint:containedctx // it is that of the run
	*memory
	fs    *disk.FS
	roots []string

	situation situation
	// isAlone is set where an earlier run has shown that there is nothing to search for.
	isAlone bool
}

// readDir works on a nil visit too. What it lists are no inputs, so a closed folder is no failure.
func (v *visit) readDir(path string) []os.DirEntry {
	read := func() []os.DirEntry {
		entries, _ := os.ReadDir(path)
		return entries
	}
	switch {
	case v == nil:
		return read()
	case v.isAlone:
		return nil
	}
	return v.listings.Value(path, read)
}

// definitions gives the CRDs below the first root that holds the file, whose own folder is the last.
func (v *visit) definitions() (root string, crds []schema.Definition) {
	own := v.roots[len(v.roots)-1]
	root = v.roots[slices.IndexFunc(v.roots, func(root string) bool { return disk.Contains(root, own) })]
	return root, v.memory.crds.Value(root, func() []schema.Definition { return v.search(root) })
}

func (v *visit) search(root string) (crds []schema.Definition) {
	// A file that is opened in a home folder must not have all of that searched.
	const mostFolders = 5000
	folders := 0
	finder := disk.Finder{FS: v.fs, Skips: func(file disk.File) (bool, error) {
		if !disk.IsManifestName(file.Path) {
			folders++
		}
		return folders > mostFolders, nil
	}}
	finder.Add(root)

	files := render.NewFiles(v.fs)
	for _, file := range finder.Files {
		if text := files.Peek(file.Abs, disk.MaxSchemas); strings.Contains(text, engine.CRDKind) {
			crds = append(crds, engine.CRDs(text)...)
		}
	}
	return crds
}

func (v *visit) crds() *schema.Catalog {
	catalog := new(schema.Catalog)
	_, crds := v.definitions()
	catalog.Add(crds...)
	return catalog
}

// findCRD is a schemaSource.
func (v *visit) findCRD(group, _, kind string) ([]byte, error) {
	root, crds := v.definitions()
	return v.json.Value([2]string{root, group + "/" + kind}, func() []byte {
		for _, crd := range slices.Backward(crds) {
			if crd.Group == group && crd.Kind == kind {
				return []byte(crd.JSON())
			}
		}
		return nil
	}), nil
}
