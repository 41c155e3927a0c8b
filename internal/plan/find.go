package plan

import (
	"os"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// namedKinds are those that pointers name.
var namedKinds = []string{"ConfigMap", "Secret", "GitRepository", "OCIRepository", "HelmRepository", "HelmChart", "ArtifactGenerator"}

// shelf has the objects of an output that are pointers, or that those may name.
type shelf struct {
	all    []render.Known
	byName map[string][]render.Known
}

func shelve(recipe *render.Recipe, output *render.Output) *shelf {
	s := &shelf{byName: map[string][]render.Known{}}
	for index, document := range output.Documents {
		if document.SchemaOnly || !mayBeWanted(document.Text) {
			continue
		}
		object := output.Object(index)
		known := render.Known{
			Ref: render.Ref{Target: recipe, Index: index}, Value: object, Head: render.HeadOf(object.Node),
			MayRead: recipe.MayRead, HasUnknowns: document.HasUnknowns,
		}
		if document.Reads != nil {
			known.MayRead = func(path string) bool { return document.Reads(path) || recipe.IsSteeredBy(path) }
		}
		s.all = append(s.all, known)
		s.byName[known.Head.Name] = append(s.byName[known.Head.Name], known)
	}
	return s
}

func mayBeWanted(text string) bool {
	hasKind := slices.ContainsFunc(namedKinds, func(kind string) bool { return strings.Contains(text, kind) })
	return (hasKind || HasMark(text)) && !strings.Contains(text, "openAPIV3Schema")
}

func (s *shelf) pointers() []render.Known {
	return slices.DeleteFunc(slices.Clone(s.all), func(k render.Known) bool { return !isPointer(k.Head) })
}

func fits(k render.Known, wanted render.Head) bool {
	isInNamespace := k.Head.Namespace == wanted.Namespace || k.Head.Namespace == "" || wanted.Namespace == ""
	return k.Head.Kind == wanted.Kind && k.Head.Name == wanted.Name && isInNamespace
}

// find looks in the outputs that have led to a pointer, and then among the files.
func (p *planner) find(wanted render.Head, pointer render.Known, parent *target) (render.Known, bool) {
	for t := parent; t != nil; t = t.parent {
		for _, k := range t.objects.byName[wanted.Name] {
			if fits(k, wanted) {
				return k, true
			}
		}
	}
	found := slices.DeleteFunc(slices.Clone(p.allWritten(wanted.Kind)), func(k render.Known) bool { return !fits(k, wanted) })
	found = p.nearestFirst(found, pointer, parent)
	if len(found) == 0 {
		return render.Known{}, false
	}
	// Each cluster may have its own, and then only a nearer place tells which is meant.
	start := startOf(pointer, parent)
	isRival := func(k render.Known) bool {
		return nearness(k, pointer, start) == nearness(found[0], pointer, start) && !syntax.Equal(k.Node, found[0].Node)
	}
	return found[0], !slices.ContainsFunc(found[1:], isRival)
}

// writtenObjects has those of the named kinds in all files, by kind. It is nil until one is needed.
type writtenObjects map[string][]render.Known

func (p *planner) allWritten(kind string) []render.Known {
	if p.written != nil {
		return p.written[kind]
	}
	p.written = writtenObjects{}
	for _, file := range p.filesWith(p.Manifests, mayBeWanted) {
		for index, head := range file.Heads() {
			if slices.Contains(namedKinds, head.Kind) && !isTemplate(p.Files, file) {
				p.written[head.Kind] = append(p.written[head.Kind], p.inFile(file, index))
			}
		}
	}
	return p.written[kind]
}

func (p *planner) nearestFirst(objects []render.Known, pointer render.Known, parent *target) []render.Known {
	start := startOf(pointer, parent)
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
