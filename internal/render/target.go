// Package render is what Helm, kustomize and their like have in common: a target is
// rendered into documents, and a place in those is traced back to the files that people edit.
package render

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/render/helm/helmflag"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// Target is one thing that is deployed: a chart with its values, a kustomization, or a plain folder that something points to.
type Target struct {
	ID ID
	// Label names it in a report.
	Label    string
	Deployer deployer.Deployer
	Basis    Basis
	Server   Server
	// Variant is added to the arguments of its charts.
	Variant helmflag.Variant
	// At is the line that asks for it.
	At      Spot
	Sources Sources
	// Pin is as in a Place.
	Pin string
	// Consults has the objects that say what to deploy, and how. The first is its pointer.
	Consults []Known
	// NamespaceMetadata has the labels and annotations of the Deployer's Namespace, where the deployer makes that with some.
	NamespaceMetadata Value
	// IsPlain is set on a folder whose files are sent as they are, and so are judged as files.
	IsPlain bool
	// Tidy, if set, gives the text of the home file after some edits, in the form of its language.
	Tidy func(before, after string) string
	// OwnParts, if set, narrows what it reads of the home file.
	OwnParts func(*Files) []Spot
	// Build gets the objects that it consults as they are now. It gives an error only if the job could not be done.
	Build func(s *Session, objects []Value) (*Output, error)
}

// ID stays the same when files are renamed. Only a target without a pointer or a release has a path for its Name.
type ID struct {
	Cluster               ClusterID
	Kind, Namespace, Name string
	// Part tells apart the targets of one pointer.
	Part int
}

// HasNameOf leaves out the cluster and the part.
func (id ID) HasNameOf(other ID) bool {
	return id.Kind == other.Kind && id.Namespace == other.Namespace && id.Name == other.Name
}

// ClusterID is the zero value for a target in no known cluster.
type ClusterID struct {
	// Root is the path at which its chain of pointers starts, or its name in the settings.
	Root string
	// Destination is as the deployer's.
	Destination string
}

// Server is what is known of the API server that a target goes to.
type Server struct {
	schema.Version
	// APIVersions gives such as "apps/v1" and "apps/v1/Deployment".
	APIVersions func(schema.Release) []string
}

// With gives the same target, as it is explored with some more arguments.
func (t *Target) With(v helmflag.Variant) *Target {
	varied := *t
	varied.Basis, varied.Variant = Explored, v
	return &varied
}

// Home is the path of the file with the line that asks for it.
func (t *Target) Home() string { return t.At.File.Home().Path }

// Pointer gives the object that asks for it, or nil.
func (t *Target) Pointer() *Known {
	if t.Consults == nil {
		return nil
	}
	return &t.Consults[0]
}

// IsOwnSet reports whether a chart is only tried with its defaults, or with values that it brings along.
func (t *Target) IsOwnSet() bool { return t.Deployer.Tool == deployer.Helm && t.Basis != Declared }

// MayRead reports, without rendering, whether a file is among its sources or those of the objects that it consults.
func (t *Target) MayRead(path string) bool { return t.Sources.Has(path) || t.IsSteeredBy(path) }

// IsSteeredBy reports whether a file is among the latter.
func (t *Target) IsSteeredBy(path string) bool {
	return slices.ContainsFunc(t.Consults, func(k Known) bool { return k.MayRead(path) })
}

// PartsOf gives the text of a source that it reads itself, and not through another target's objects.
func (t *Target) PartsOf(files *Files, source *File) []Spot {
	switch {
	case t.OwnParts != nil && source.Path == t.Home():
		return t.OwnParts(files)
	case t.Sources.Has(source.Home().Path):
		return []Spot{source.All()}
	}
	return nil
}

// Consult adds an object, and gives its index.
func (t *Target) Consult(object Known) int {
	t.Consults = append(t.Consults, object)
	return len(t.Consults) - 1
}

// GiveUp makes the target one that always fails.
func (t *Target) GiveUp(failure *Failure) *Target {
	t.Build = func(*Session, []Value) (*Output, error) { return new(*failure).Output(), nil }
	return t
}

// Leave is GiveUp for what is not here, or must not run.
func (t *Target) Leave(why string) *Target { return t.GiveUp(FailHarmlessly(Unavailable, t.At, why)) }

func (t *Target) render(s *Session) (*Output, error) {
	objects := make([]Value, len(t.Consults))
	uses := make([]Use, len(t.Consults))
	for i, known := range t.Consults {
		object, err := s.Object(known.Ref)
		if err != nil {
			return nil, err
		}
		if object.Node == nil {
			return Fail(Unavailable, t.At, "the "+known.Head.Kind+" that it depends on is no longer there").Output(), nil
		}
		objects[i], uses[i] = object, Use{known.Ref, object}
	}
	output, err := t.Build(s, objects)
	if err == nil {
		output.Uses = uses
	}
	return output, err
}
