package plan

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/settings"
)

// layout is what the places of the files say, before anything is rendered.
type layout struct {
	*inventory.Inventory
	files *render.Files
	// kustomizations and chartFiles are in the order of their paths.
	kustomizations, chartFiles []string
	setups                     []*settings.Setup
	// kustomized has the folders with a kustomization.
	kustomized map[string]bool
	// patches is by path.
	patches map[string]kustomize.Patch
	tools   toolInputs

	charts, testFolders parallel.Memo[string, string]
}

func newLayout(v *inventory.Inventory, files *render.Files) *layout {
	l := &layout{
		Inventory: v, files: files,
		kustomized: map[string]bool{}, patches: map[string]kustomize.Patch{},
	}
	targetFiles := slices.Clone(v.Around)
	for _, file := range v.All {
		if !slices.Contains(l.setups, file.Setup) {
			l.setups = append(l.setups, file.Setup)
		}
		if !file.IsPipe() && inventory.IsTargetFile(file.Abs) {
			targetFiles = append(targetFiles, file.Abs)
		}
	}
	l.findToolInputs()
	for _, path := range slices.Sorted(slices.Values(targetFiles)) {
		if filepath.Base(path) == helm.ChartFile {
			l.chartFiles = append(l.chartFiles, path)
		} else {
			l.kustomizations, l.kustomized[inventory.Dir(path)] = append(l.kustomizations, path), true
		}
	}
	patches, _ := parallel.Map(l.kustomizations, l.patchesIn) // one that cannot be read fails its build
	for _, patch := range slices.Concat(patches...) {
		l.patches[patch.Path] = patch
	}
	return l
}

// patchesIn gives those of a kustomization, each with its canonical path.
func (l *layout) patchesIn(path string) ([]kustomize.Patch, error) {
	file, err := l.files.Read(path)
	if err != nil || !strings.Contains(strings.ToLower(file.Text), "patches") {
		return nil, err
	}
	patches := kustomize.PatchesOf(file)
	for i := range patches {
		patches[i].Path = l.files.Canonical(patches[i].Path)
	}
	return patches, nil
}

// isNamedFolder is false for a root, since naming that asks for nothing in particular.
func (l *layout) isNamedFolder(dir string) bool {
	return slices.Contains(l.Arguments, dir) && !slices.Contains(l.Roots, dir)
}

// chartAround gives the chart that a folder belongs to, or "". A subchart belongs to its parent, unless it was named itself.
func (l *layout) chartAround(dir string) string {
	return l.charts.Value(dir, func() string {
		parent := inventory.Dir(dir)
		if parent == dir {
			return ""
		}
		isSubchart := filepath.Base(parent) == "charts" && l.hasChartFile(inventory.Dir(parent)) && !slices.Contains(l.Arguments, dir)
		if l.hasChartFile(dir) && !isSubchart {
			return dir
		}
		return l.chartAround(parent)
	})
}

func (l *layout) hasChartFile(dir string) bool {
	return l.files.Exists(filepath.Join(dir, helm.ChartFile))
}

func (l *layout) isUnderKustomization(path string) bool {
	for dir := inventory.Dir(path); dir != inventory.Dir(dir); dir = inventory.Dir(dir) {
		if l.kustomized[dir] {
			return true
		}
	}
	return false
}

// isAmongKustomizations reports whether a file lies beside one, or among the patches below one.
func (l *layout) isAmongKustomizations(path string) bool {
	dir := inventory.Dir(path)
	return l.kustomized[dir] || strings.Contains(filepath.Base(dir), "patch") && l.kustomized[inventory.Dir(dir)]
}

// isStray reports whether a file is spare if nothing lists it.
func (l *layout) isStray(path string) bool {
	return l.isAmongKustomizations(path) && !l.isNamedFolder(inventory.Dir(path))
}
