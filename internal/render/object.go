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

// Ref leads to an object, whatever repairs are made.
type Ref struct {
	// Target is nil for an object in the file at Path.
	Target *Target
	Path   string
	// Index is that of its document, and Item its place in a file's List.
	Index, Item int
}

// Object follows a ref. The value has no node if the object is gone.
func (s *Session) Object(ref Ref) (Value, error) {
	if ref.Target == nil {
		file, err := s.Files.Read(ref.Path)
		if err != nil {
			return Value{}, err
		}
		return file.object(ref), nil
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
