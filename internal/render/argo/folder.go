package argo

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubetrue/kubetrue/internal/render"
)

// folder is a source of plain files.
type folder struct {
	render.Pointer
	dir string
	// options is the source's directory, which may be absent.
	options render.Value
}

func planFolder(p render.Pointer, target *render.Target, dir string, options render.Value) *render.Target {
	folder{p, dir, options}.list(".", &target.Sources)
	target.IsPlain = true
	target.Build = func(s *render.Session, _ []render.Value) (*render.Output, error) {
		output := new(render.Output)
		for _, path := range slices.Sorted(maps.Keys(target.Sources.Files)) {
			file, err := s.Files.Read(path)
			if err != nil {
				return render.FailHarmlessly(render.CauseOfRead(err), target.At, filepath.Base(path)+" cannot be read").Output(), nil
			}
			for _, doc := range file.Documents() {
				output.Documents = append(output.Documents, render.Rendered{Text: doc.Text, From: file})
			}
		}
		return output, nil
	}
	return target
}

// list follows Argo CD's getPotentiallyValidManifests.
func (f folder) list(below string, sources *render.Sources) {
	entries, _ := f.Files.List(filepath.Join(f.dir, below)) // a closed folder has nothing to deploy
	for _, entry := range entries {
		name := path.Join(below, entry.Name())
		abs := filepath.Join(f.dir, name)
		switch {
		case entry.Name() == ".git" || f.IsIgnored(abs):
		case entry.IsDir() && f.options.Get("recurse").True() && !f.Files.IsLink(abs):
			f.list(name, sources)
		case !entry.IsDir() && f.takes(name):
			sources.Add(abs)
		}
	}
}

func (f folder) takes(name string) bool {
	// In Argo CD's patterns, a star matches a slash too.
	flat := strings.NewReplacer("/", "\x00")
	matches := func(pattern string) bool {
		return doublestar.MatchUnvalidated(flat.Replace(pattern), flat.Replace(name))
	}
	include, exclude := f.options.Get("include").Str(), f.options.Get("exclude").Str()
	isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
	return isManifest && (include == "" || matches(include)) && (exclude == "" || !matches(exclude))
}
