package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// patchTarget is as much as a kustomization says of what a patch is for.
type patchTarget struct{ group, version, kind string }

// surroundings knows what the files around an input say about it, be they inputs or not.
type surroundings struct {
	fs      *disk.FS
	finder  *disk.Finder
	readDir func(path string) []os.DirEntry
	// inChart has the folders that were looked at, and is true among the templates of a Helm chart.
	inChart        map[string]bool
	read, searched map[string]bool
	// patches is by real path. Their names spare most files the search for theirs.
	patches    map[string]patchTarget
	patchNames map[string]bool
	// charts has the folders of those that the search has come across.
	charts []string
	// kustomizations has all that are known, and manifests the other YAML files that the search has come across.
	kustomizations map[string]bool
	manifests      []string
}

func newSurroundings(fs *disk.FS, finder *disk.Finder, readDir func(string) []os.DirEntry) *surroundings {
	s := &surroundings{
		fs: fs, finder: finder, readDir: readDir, inChart: map[string]bool{}, read: map[string]bool{}, searched: map[string]bool{},
		patches: map[string]patchTarget{}, patchNames: map[string]bool{}, kustomizations: map[string]bool{},
	}
	for _, file := range finder.Files {
		if slices.Contains(kustomize.FileNames, filepath.Base(file.Abs)) {
			s.readKustomization(file.Abs)
		}
	}
	return s
}

// describe gives an input the role that follows from its place.
func (s *surroundings) describe(about *engine.Input, file disk.File, release schema.Release) {
	dir, name := filepath.Split(file.Abs)
	about.InChart = s.lookAt(dir[:max(len(dir)-1, 1)])
	if !s.patchNames[name] {
		return
	}
	target, isPatch := s.patches[disk.RealPath(file.Abs)]
	if isPatch {
		about.Form, about.Kind, about.APIVersion = rule.StrategicPatch, target.kind, target.apiVersion(release)
	}
}

// apiVersion completes a target that names only a built-in kind.
func (t patchTarget) apiVersion(release schema.Release) string {
	if t.version != "" && t.group != "" {
		return t.group + "/" + t.version
	}
	if release.Resource("v1", t.kind) != nil {
		return "v1"
	}
	if meant, _ := release.Unserved("v1", t.kind); meant.Kind == t.kind {
		return meant.APIVersion
	}
	return ""
}

func (s *surroundings) lookAt(dir string) (inChart bool) {
	inChart, known := s.inChart[dir]
	if known {
		return inChart
	}
	// A patch may lie beside its overlay rather than below it. Within a walked folder, one search does for all.
	if !s.finder.Walked(filepath.Dir(dir)) {
		s.searchAround(dir)
	} else {
		s.lookAt(filepath.Dir(dir))
	}
	return s.lookAbove(dir)
}

func (s *surroundings) searchAround(dir string) {
	if root := disk.RepositoryOf(dir); root != "" {
		s.search(root, 5000)
		return
	}
	s.search(filepath.Dir(dir), 30)
	s.search(filepath.Dir(filepath.Dir(dir)), 30)
}

func (s *surroundings) lookAbove(dir string) (inChart bool) {
	inChart, known := s.inChart[dir]
	parent := filepath.Dir(dir)
	if known || parent == dir {
		return inChart
	}
	// Those in a walked folder are among the inputs.
	if !s.finder.Walked(dir) {
		for _, name := range kustomize.FileNames {
			s.readKustomization(filepath.Join(dir, name))
		}
	}
	isTemplates := filepath.Base(dir) == "templates" && disk.Exists(filepath.Join(parent, "Chart.yaml"))
	s.inChart[dir] = s.lookAbove(parent) || isTemplates
	return s.inChart[dir]
}

// search reads the kustomizations in the nearest folders below root.
func (s *surroundings) search(root string, maxFolders int) {
	if s.searched[root] || root == filepath.Dir(root) {
		return
	}
	s.searched[root] = true
	queue := []string{root}
	for i := 0; i < len(queue) && i < maxFolders; i++ {
		if s.finder.Walked(queue[i]) {
			continue
		}
		for _, entry := range s.readDir(queue[i]) {
			switch name := entry.Name(); {
			case entry.IsDir() && !strings.HasPrefix(name, ".") && name != "node_modules":
				queue = append(queue, filepath.Join(queue[i], name))
			case slices.Contains(kustomize.FileNames, name):
				s.readKustomization(filepath.Join(queue[i], name))
			case name == "Chart.yaml":
				s.charts = append(s.charts, queue[i])
			case strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml"):
				s.manifests = append(s.manifests, filepath.Join(queue[i], name))
			}
		}
	}
}

func (s *surroundings) readKustomization(path string) {
	if s.read[path] {
		return
	}
	s.read[path] = true
	data, err := s.fs.Read(path, disk.MaxSettings) // kustomize will tell what is wrong with it
	if err == nil {
		s.kustomizations[path] = true
	}
	text, _, _ := syntax.Decode(data)
	if !strings.Contains(text, "patches") {
		return
	}
	root := new(syntax.Parser).YAML(text).Root
	for _, key := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
		for patch := range root.Get(key).Children() {
			name := patch.Get("path").Str() + patch.Str()
			if name == "" || strings.Contains(name, "\n") {
				continue
			}
			target, file := patch.Get("target"), disk.RealPath(filepath.Join(filepath.Dir(path), name))
			s.patches[file] = patchTarget{target.Get("group").Str(), target.Get("version").Str(), target.Get("kind").Str()}
			s.patchNames[filepath.Base(name)], s.patchNames[filepath.Base(file)] = true, true
		}
	}
}
