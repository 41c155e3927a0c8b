package argo

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
)

// skipMark keeps Argo CD from reading a file.
const skipMark = "+argocd:skip-file-rendering"

// planFolder follows Argo CD's getPotentiallyValidManifests. Somebody else's files are judged through the target, and the user's own alone.
func (s *source) planFolder(o options) (builder, *render.Failure) {
	var places []render.Place
	for _, name := range s.Files.NamesInGit(s.place.Path, o.get(folderTool, "recurse").True(), s.IsIgnored) {
		abs := filepath.Join(s.place.Path, name)
		switch extension := path.Ext(name); {
		case !takes(o, name) || strings.HasPrefix(name, ".argocd-source"):
		case extension == ".jsonnet":
			s.hasJsonnet = true
		case slices.Contains([]string{".yaml", ".yml", ".json"}, extension) && !s.skips(abs):
			places = append(places, s.place.To(abs))
			s.target.Sources.Add(abs)
		}
	}
	for _, place := range places {
		if failure := s.refusalOfFile(place); failure != nil {
			return nil, s.unlessStale(failure)
		}
	}
	s.target.IsPlain = !s.place.IsForeign()
	return func(session *render.Session, o options) (*render.Output, error) {
		return render.ReadPlain(session.Files, places, o[0].FieldOrSelf("path").Spot()), nil
	}, nil
}

// refusalOfFile is for one that is meant for another tool, and that Argo CD takes for a manifest.
func (s *source) refusalOfFile(place render.Place) *render.Failure {
	file, err := place.Read(s.Files, s.target.At)
	has := func(word string) bool { return strings.Contains(file.Text, word) }
	if err != nil || !has("apiVersion:") || !has("kind:") {
		return nil
	}
	var effect string
	at := file.Line(1)
	switch {
	case has("metadata:") && file.IsTemplate():
		start := max(strings.Index(file.Text, "{{"), 0)
		at.Start, at.End, effect = start, start, "fails on a template"
	case slices.Contains(kustomize.FileNames, filepath.Base(place.Path)) && kustomize.IsKustomization(file):
		effect = "sends the kustomization to the server, which knows no such kind"
	default:
		return nil
	}
	failure := render.FailHarmlessly(render.Broken, at, "Argo CD reads this folder as plain manifests, and "+effect)
	failure.Related = []render.Related{{Spot: s.target.At, Message: "the Application"}}
	return failure
}

func (s *source) skips(path string) bool {
	file, err := s.Files.Read(path)
	return err == nil && strings.Contains(file.Text, skipMark) && s.Installed(deployer.ArgoCD).IsFrom(3, 1) != deployer.No
}

func takes(o options, name string) bool {
	include, exclude := o.get(folderTool, "include").Str(), o.get(folderTool, "exclude").Str()
	return (include == "" || matches(include, name)) && (exclude == "" || !matches(exclude, name))
}

var withoutSlashes = strings.NewReplacer("/", "\x00")

// matches takes one of Argo CD's patterns, in which a star matches a slash too.
func matches(pattern, text string) bool {
	return doublestar.MatchUnvalidated(withoutSlashes.Replace(pattern), withoutSlashes.Replace(text))
}
