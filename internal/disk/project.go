package disk

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Role is what the files around one say about it.
type Role struct {
	// Patch is set on a file that a kustomization lists as one. The rest of its target may be known too.
	Patch                bool
	Group, Version, Kind string
	// InChart is set among the templates of a Helm chart.
	InChart bool
}

// Project finds the roles of files. It is safe for concurrent use.
type Project struct {
	mutex sync.Mutex
	// inChart has the folders whose surroundings are known.
	inChart                map[string]bool
	walked, read, searched map[string]bool
	patches                map[string]Role
}

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// NewProject starts from the kustomizations that a finder has met.
func NewProject(finder *Finder) *Project {
	p := &Project{walked: finder.seen, inChart: map[string]bool{}, read: map[string]bool{}, searched: map[string]bool{}, patches: map[string]Role{}}
	for _, file := range finder.Files {
		if _, name := filepath.Split(file.Abs); slices.Contains(kustomizationNames, name) {
			p.readKustomization(file.Abs)
		}
	}
	return p
}

// RoleOf looks around the file, so it is best asked only where the answer matters.
func (p *Project) RoleOf(file File) Role {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	dir := filepath.Dir(file.Abs)
	_, known := p.inChart[dir]
	_, knownAbove := p.inChart[filepath.Dir(dir)]
	if !known && (!knownAbove || !p.walked[dir] || exists(join(dir, ".git"))) {
		// A patch may lie beside its overlay rather than below it.
		if root := RepositoryOf(dir); root != "" {
			p.search(root, 5000)
		} else {
			p.search(filepath.Dir(dir), 100)
			p.search(filepath.Dir(filepath.Dir(dir)), 100)
		}
	}
	inChart := p.lookAbove(dir)
	var role Role
	if len(p.patches) > 0 {
		role = p.patches[realPath(file.Abs)]
	}
	role.InChart = inChart
	return role
}

func (p *Project) lookAbove(dir string) (inChart bool) {
	inChart, known := p.inChart[dir]
	if parent := filepath.Dir(dir); !known && parent != dir {
		for _, name := range kustomizationNames {
			p.readKustomization(filepath.Join(dir, name))
		}
		inChart = p.lookAbove(parent) || filepath.Base(dir) == "templates" && exists(filepath.Join(parent, "Chart.yaml"))
		p.inChart[dir] = inChart
	}
	return inChart
}

// search reads the kustomizations in the nearest folders below root.
func (p *Project) search(root string, maxFolders int) {
	if p.searched[root] || root == filepath.Dir(root) {
		return
	}
	p.searched[root] = true
	for queue := []string{root}; len(queue) > 0 && maxFolders > 0; queue, maxFolders = queue[1:], maxFolders-1 {
		if p.walked[queue[0]] {
			continue
		}
		entries, _ := os.ReadDir(queue[0]) // these are no inputs, so a closed folder is no failure
		for _, entry := range entries {
			switch name := entry.Name(); {
			case entry.IsDir() && !strings.HasPrefix(name, ".") && name != "node_modules":
				queue = append(queue, join(queue[0], name))
			case slices.Contains(kustomizationNames, name):
				p.readKustomization(join(queue[0], name))
			}
		}
	}
}

func (p *Project) readKustomization(path string) {
	if p.read[path] {
		return
	}
	p.read[path] = true
	text, _, _ := syntax.Decode(readOptional(path)) // kustomize will tell what is wrong with it
	if text == "" {
		return
	}
	root := new(syntax.Parser).YAML(text).Root
	for _, key := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
		for patch := range root.Get(key).Children() {
			if name := patch.Get("path").Str() + patch.Str(); name != "" && !strings.Contains(name, "\n") {
				target := patch.Get("target")
				p.patches[realPath(filepath.Join(filepath.Dir(path), name))] = Role{
					Patch: true, Group: target.Get("group").Str(), Version: target.Get("version").Str(), Kind: target.Get("kind").Str(),
				}
			}
		}
	}
}
