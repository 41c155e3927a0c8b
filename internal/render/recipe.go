package render

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/disk"
)

// Recipe is a target whose sources are found before it is rendered.
type Recipe struct {
	Label string
	// At is the line that asks for it.
	At Spot
	// Deploys has the files that a build reads, and Charts the folders of the charts that it renders.
	Deploys map[string]bool
	Charts  []string
	// Consults has the objects that say what to deploy, and how.
	Consults []Known
	// Namespace is that of the objects that name none, and Cluster tells theirs from others. Both may be "".
	Namespace, Cluster string
	// Replaces is set where the tool makes an object anew if it cannot be changed.
	Replaces bool
	// Tidy, if set, gives the text of the home file after some edits, in the form of its language.
	Tidy func(before, after string) string
	// OwnParts, if set, narrows what it reads of the home file.
	OwnParts func(*Files) []Spot
	// Run gets those as they are now, in the same order.
	Run func(s *Session, objects []Value) (*Output, error)
}

// Name is the label.
func (r *Recipe) Name() string { return r.Label }

// Home is the file with the line that asks for it.
func (r *Recipe) Home() string {
	if anchor := r.At.File.Anchor; anchor != nil {
		return anchor.File.Path
	}
	return r.At.File.Path
}

// MayRead counts the sources of the objects that it consults too.
func (r *Recipe) MayRead(path string) bool {
	return r.MayDeploy(path) || r.IsSteeredBy(path)
}

// IsSteeredBy reports whether a file is among those.
func (r *Recipe) IsSteeredBy(path string) bool {
	return slices.ContainsFunc(r.Consults, func(k Known) bool { return k.MayRead(path) })
}

// MayDeploy reports whether it is among the others.
func (r *Recipe) MayDeploy(path string) bool {
	return r.Deploys[path] || slices.ContainsFunc(r.Charts, func(dir string) bool { return disk.IsBelow(dir, path) })
}

// PartsOf is as Target's.
func (r *Recipe) PartsOf(files *Files, source *File) []Spot {
	switch {
	case r.OwnParts != nil && source.Path == r.Home():
		return r.OwnParts(files)
	case r.MayDeploy(source.Path):
		return []Spot{source.All()}
	}
	return nil
}

// Deploy adds a file that it reads.
func (r *Recipe) Deploy(path string) {
	if r.Deploys == nil {
		r.Deploys = map[string]bool{}
	}
	r.Deploys[path] = true
}

// Consult adds an object, and gives its index.
func (r *Recipe) Consult(object Known) int {
	r.Consults = append(r.Consults, object)
	return len(r.Consults) - 1
}

// GiveUp makes the recipe one that always fails.
func (r *Recipe) GiveUp(failure *Failure) *Recipe {
	r.Run = func(*Session, []Value) (*Output, error) { return new(*failure).Output(), nil }
	return r
}

// Leave is GiveUp for what is not here, or must not run.
func (r *Recipe) Leave(why string) *Recipe { return r.GiveUp(FailHarmlessly(Unavailable, r.At, why)) }

// Render runs it.
func (r *Recipe) Render(s *Session) (*Output, error) {
	objects := make([]Value, len(r.Consults))
	uses := make([]Use, len(r.Consults))
	for i, known := range r.Consults {
		object, err := s.Object(known.Ref)
		if err != nil {
			return nil, err
		}
		if object.Node == nil {
			return Fail(Unavailable, r.At, "the "+known.Head.Kind+" that it depends on is no longer there").Output(), nil
		}
		objects[i], uses[i] = object, Use{known.Ref, object}
	}
	output, err := r.Run(s, objects)
	if err == nil {
		output.Uses = uses
	}
	return output, err
}
