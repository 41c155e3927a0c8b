package inventory

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
)

// maxFolders bounds the walk of a root that is no git repository, and so may be any folder at all.
const maxFolders = 10_000

var targetFiles = append([]string{helm.ChartFile}, kustomize.FileNames...)

// helmfiles are what helmfile looks for in the folder that it is run from.
var helmfiles = []string{"helmfile.yaml", "helmfile.yaml.gotmpl", "helmfile.d"}

// IsTargetFile reports whether a file makes its folder a chart or a kustomization.
func IsTargetFile(path string) bool {
	_, name := filepath.Split(path)
	return slices.Contains(targetFiles, name)
}

// Complete adds the files that are not named. An earlier inventory of the same roots, if there is one, spares it the walk.
func (v *Inventory) Complete(earlier *Inventory) {
	if v.All != nil {
		return
	}
	v.findRoots()
	v.All = slices.DeleteFunc(append([]*File{}, v.Named...), func(f *File) bool { return f.IsExcluded })
	if earlier != nil && slices.Equal(earlier.Roots, v.Roots) {
		v.takeOver(earlier)
	} else {
		v.walkRoots()
	}
	slices.SortFunc(v.All, func(a, b *File) int { return strings.Compare(a.Abs, b.Abs) })
}

func (v *Inventory) findRoots() {
	for _, path := range v.Arguments {
		file := v.byPath[path]
		if file != nil && file.IsPipe() || !v.Snapshot.Exists(path) {
			continue
		}
		if v.Snapshot.Stat(path) != disk.Folder {
			path = Dir(path)
		}
		if root := v.rootAround(path); !slices.Contains(v.Roots, root) {
			v.Roots = append(v.Roots, root)
		}
	}
	slices.Sort(v.Roots)
}

// rootAround gives the git repository, or else the highest folder that is a project, or has settings, a chart, a kustomization or a helmfile.
func (v *Inventory) rootAround(dir string) (root string) {
	if repository := v.Snapshot.RepositoryOf(dir); repository != "" && !isShared(repository) {
		return repository
	}
	for root = dir; !isShared(dir); dir = Dir(dir) {
		has := func(name string) bool { return v.Snapshot.Exists(filepath.Join(dir, name)) }
		if slices.Contains(v.Projects, dir) || has(disk.ConfigName) || slices.ContainsFunc(targetFiles, has) || slices.ContainsFunc(helmfiles, has) {
			root = dir
		}
	}
	return root
}

// isShared is true of the folders that hold things which have nothing to do with each other.
func isShared(dir string) bool {
	home, _ := os.UserHomeDir() // there may be none
	return dir == Dir(dir) || dir == home || dir == filepath.Clean(os.TempDir())
}

// RootOf gives the nearest of the roots that holds a path, or "".
func (v *Inventory) RootOf(abs string) string {
	for _, root := range slices.Backward(v.Roots) {
		if disk.IsBelow(root, abs) {
			return root
		}
	}
	return ""
}

func (v *Inventory) walkRoots() {
	for _, root := range v.Roots {
		finder := v.finder.Further()
		finder.Skips = func(file disk.File) bool { return v.isOutput(file) || v.excludes(file) }
		switch {
		case isShared(root):
			finder.MaxFolders = 1
		case v.Snapshot.RepositoryOf(root) != root:
			finder.MaxFolders = maxFolders
		}
		finder.Add(root)
		v.All = append(v.All, v.add(finder)...)
		v.tellOfGaps(root, finder)
		if v.Snapshot.RepositoryOf(root) == "" {
			v.lookAround(root)
		}
	}
	v.addUnsaved()
}

func (v *Inventory) tellOfGaps(root string, finder *disk.Finder) {
	if finder.IsCutShort && !isShared(root) {
		why := fmt.Sprintf("it is no git repository, so only %d of its folders are searched for what deploys the files", maxFolders)
		v.Notes = append(v.Notes, v.Name(root)+": "+why)
		v.leave(v.Name(root), why)
	}
	for _, err := range finder.Errors {
		v.Notes = append(v.Notes, "a part of the repository is not searched for what deploys the files: "+err.Error())
	}
}

// addUnsaved takes the texts that have no file yet, or that take the place of what was surveyed.
func (v *Inventory) addUnsaved() {
	finder := &disk.Finder{Snapshot: v.Snapshot, Skips: v.excludes}
	for _, path := range v.Snapshot.Unsaved() {
		if v.byPath[path] == nil && v.RootOf(path) != "" && disk.IsListedName(path) {
			finder.Add(path)
		}
	}
	v.All = append(v.All, v.add(finder)...)
}

func (v *Inventory) takeOver(earlier *Inventory) {
	v.Around, v.Linked, v.ignored = earlier.Around, slices.Clip(earlier.Linked), maps.Clone(earlier.ignored)
	v.addUnsaved()
	for _, file := range earlier.All {
		if v.byPath[file.Abs] != nil {
			continue
		}
		if file.IsNamed || file.IsStream {
			file = &File{File: file.File, Setup: file.Setup, About: engine.Input{Name: file.About.Name, InChart: file.About.InChart}}
		}
		v.All, v.byPath[file.Abs] = append(v.All, file), file
	}
}

// lookAround finds the overlays of a base that is named alone, where no git says how far its repository reaches.
// They are taken to lie within three steps of the second folder above.
func (v *Inventory) lookAround(root string) {
	const depth = 3
	top := root
	for step := 0; step < 2 && !isShared(top) && !isShared(Dir(top)); step++ {
		top = Dir(top)
	}
	if top == root || !slices.ContainsFunc(v.All, func(f *File) bool { return IsTargetFile(f.Abs) }) {
		return
	}
	finder := v.finder.Further()
	finder.Skips = func(file disk.File) bool {
		name := filepath.Base(file.Abs)
		if disk.IsListedName(name) {
			return !IsTargetFile(name)
		}
		isTooDeep := strings.Count(file.Abs[len(top):], string(filepath.Separator)) > depth
		return isTooDeep || file.Abs != top && strings.HasPrefix(name, ".") || v.Snapshot.RepositoryOf(file.Abs) != ""
	}
	finder.Add(top)
	for _, file := range finder.Files {
		v.Around = append(v.Around, file.Abs)
	}
}
