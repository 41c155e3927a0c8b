package flux

import (
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// scan makes up the resources of a folder without a kustomization, as Flux does.
type scan struct {
	*artifact
	isIgnoredByGit func(path string) bool
}

// resourcesIn lists, in quotes, the YAML files below a folder, and the folders that have a kustomization of their own.
func (s scan) resourcesIn(folder string) (names []string) {
	for _, entry := range s.files.EntriesInGit(filepath.Join(s.Path, folder), s.isIgnoredByGit) {
		name := filepath.Join(folder, entry.Name())
		path := filepath.Join(s.Path, name)
		isResource := false
		switch {
		case s.isGit && s.files.IsLink(path):
		case s.source == nil && s.mayBeIgnored(path):
		case !entry.IsDir():
			isResource = isYAML(path) && !s.ignores(path)
		case kustomize.FileIn(s.files, path) != "" && !s.ignores(kustomize.FileIn(s.files, path)):
			isResource = true
		default:
			names = append(names, s.resourcesIn(name)...)
		}
		if isResource {
			names = append(names, syntax.Quote("./"+filepath.ToSlash(name)))
		}
	}
	return names
}

func isYAML(path string) bool { return filepath.Ext(path) == ".yaml" || filepath.Ext(path) == ".yml" }

// mayBeIgnored is for a source whose rules are not known. Those are taken to hide what is plainly no manifest.
func (s scan) mayBeIgnored(path string) bool {
	if strings.HasPrefix(filepath.Base(path), ".") {
		return true
	}
	if s.files.Stat(path) != disk.Folder {
		return !isYAML(path) || !s.holds(path, isManifest)
	}
	own := kustomize.FileIn(s.files, path)
	return s.files.Exists(filepath.Join(path, helm.ChartFile)) || own != "" && s.holds(own, kustomize.IsComponent)
}

func (s scan) holds(path string, test func(*render.File) bool) bool {
	file, err := s.files.Read(path)
	return err == nil && test(file)
}

func isManifest(file *render.File) bool {
	return strings.Contains(file.Text, "apiVersion") && strings.Contains(file.Text, "metadata")
}
