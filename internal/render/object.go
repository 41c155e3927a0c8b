package render

import (
	"iter"
	"strings"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Head is what names an object.
type Head struct{ APIVersion, Kind, Name, Namespace string }

// HeadOf reads it.
func HeadOf(object *syntax.Node) Head {
	metadata := object.Get("metadata")
	return Head{object.Get("apiVersion").Str(), object.Get("kind").Str(), metadata.Get("name").Str(), metadata.Get("namespace").Str()}
}

// Group is that of the API.
func (h Head) Group() string {
	group, _ := schema.SplitAPIVersion(h.APIVersion)
	return group
}

// Heads has one for each of the file's Objects. Their trees are not kept, since most are never needed.
func (f *File) Heads() []Head {
	f.survey.Do(func() {
		for _, doc := range syntax.Documents(f.Text) {
			for object := range objectsIn(doc.Root) {
				f.heads = append(f.heads, HeadOf(object))
			}
		}
	})
	return f.heads
}

// Objects gives the maps that the file's documents are, with the items in the place of a List.
func (f *File) Objects() []Value {
	f.Documents()
	return f.objects
}

// ObjectsOf is File.Objects for any documents.
func ObjectsOf(documents []*Document) (objects []Value) {
	for _, doc := range documents {
		for object := range objectsIn(doc.Root) {
			objects = append(objects, doc.Value(object))
		}
	}
	return objects
}

func objectsIn(root *syntax.Node) iter.Seq[*syntax.Node] {
	isList := strings.HasSuffix(root.Get("kind").Str(), "List") && root.Get("items") != nil
	if isList {
		return root.Get("items").Children()
	}
	return func(yield func(*syntax.Node) bool) {
		if root.Type() == syntax.Map {
			yield(root)
		}
	}
}

// Ref leads to an object, whatever repairs are made: a document of a target's output, or else one of a file's Objects.
type Ref struct {
	Target *Target
	Path   string
	Index  int
}

// Object follows a ref. The value has no node if the object is gone.
func (s *Session) Object(ref Ref) (Value, error) {
	if ref.Target == nil {
		file, err := s.Files.Read(ref.Path)
		if err != nil || ref.Index >= len(file.Objects()) {
			return Value{}, err
		}
		return file.Objects()[ref.Index], nil
	}
	output, err := s.Of(ref.Target)
	if err != nil || output.Failure != nil || ref.Index >= len(output.Documents) {
		return Value{}, err
	}
	return output.Object(ref.Index), nil
}

// Known is an object as it was when the targets were planned.
type Known struct {
	Ref
	Value
	Head Head
	// MayRead reports whether a file is among its sources.
	MayRead func(path string) bool
	// MayDiffer is set where it may reach its cluster otherwise: a kustomization may patch it, or it comes of values that we have guessed.
	MayDiffer bool
	// MayBeStale is set where the paths that it names need not exist today: nothing lists it, or it is for another revision.
	MayBeStale bool
	// HasUnknowns is as in Rendered.
	HasUnknowns bool
}
