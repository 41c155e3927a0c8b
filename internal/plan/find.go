package plan

import (
	"os"
	"slices"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/argo"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// namedKinds are those that pointers name.
var namedKinds = []string{"ConfigMap", "Secret", "GitRepository", "OCIRepository", "HelmRepository", "HelmChart", "ArtifactGenerator", argo.ProjectKind}

func fits(k render.Known, wanted render.Head) bool {
	isInNamespace := k.Head.Namespace == wanted.Namespace || k.Head.Namespace == "" || wanted.Namespace == ""
	return k.Head.Kind == wanted.Kind && k.Head.Name == wanted.Name && isInNamespace
}

// find looks in the outputs that have led to a pointer, and then among the files.
func (w *worklist) find(wanted render.Head, pointer render.Known, parent *link) (render.Known, bool) {
	for l := parent; l != nil; l = l.parent {
		if l.holdings == nil {
			continue
		}
		if i := slices.IndexFunc(l.holdings.byName[wanted.Name], func(k render.Known) bool { return fits(k, wanted) }); i >= 0 {
			return l.holdings.byName[wanted.Name][i], true
		}
	}
	found := slices.DeleteFunc(slices.Clone(w.written(wanted.Kind).byName[wanted.Name]), func(k render.Known) bool { return !fits(k, wanted) })
	found = w.nearestFirst(found, pointer, parent)
	if len(found) == 0 {
		return render.Known{}, false
	}
	// Each cluster may have its own, and then only a nearer place tells which is meant.
	start := parent.seed.home
	isRival := func(k render.Known) bool {
		return nearness(k, pointer, start) == nearness(found[0], pointer, start) && !syntax.Equal(k.Node, found[0].Node)
	}
	return found[0], !slices.ContainsFunc(found[1:], isRival)
}

// written gives the objects of a kind in all plain files, if pointers name such.
func (w *worklist) written(kind string) *holdings {
	if !slices.Contains(namedKinds, kind) {
		return new(holdings)
	}
	return w.writtenByKind.Value(kind, func() *holdings {
		var files []*inventory.File
		for _, file := range w.Inventory.All {
			isPlain := !file.IsPipe() && !file.About.Unclaimed && !file.About.InChart && file.About.Template == ""
			if file.Contents.Has(kind) && isPlain {
				files = append(files, file)
			}
		}
		found, _ := parallel.Map(files, func(file *inventory.File) ([]render.Known, error) { return w.writtenIn(file.Abs, kind), nil })
		all := new(holdings)
		for _, object := range slices.Concat(found...) {
			all.add(object)
		}
		return all
	})
}

func (w *worklist) writtenIn(path, kind string) (objects []render.Known) {
	file, err := w.files.Read(path)
	if err != nil {
		return nil
	}
	for ref, object := range file.ObjectsWhere(func(text string) bool { return engine.MayHold(text, kind) }) {
		if object.Get("kind").Str() == kind {
			objects = append(objects, inFile(ref, object, w.layout.isUnderKustomization(path)))
		}
	}
	return objects
}

// nearestFirst leaves out test data, unless the pointer is among that.
func (w *worklist) nearestFirst(objects []render.Known, pointer render.Known, parent *link) []render.Known {
	objects = slices.DeleteFunc(objects, func(k render.Known) bool { return !parent.seed.isTestData && w.layout.isTestFile(k.Path) })
	start := parent.seed.home
	return slices.SortedStableFunc(slices.Values(objects), func(a, b render.Known) int {
		return nearness(b, pointer, start) - nearness(a, pointer, start)
	})
}

// nearness counts the folders that an object's file shares with a pointer's, or with the seed of that.
func nearness(k, pointer render.Known, start string) int {
	return max(sharedFolders(k.Path, start), sharedFolders(k.Path, pointer.Doc.File.Path))
}

func sharedFolders(a, b string) (count int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if os.IsPathSeparator(a[i]) {
			count++
		}
	}
	return count
}
