package project

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// planOverlays gives the targets for the kustomizations, and for what Flux and Argo CD deploy. They may lie anywhere in the repository.
func (p *Project) planOverlays() (units []deployed.Unit, err error) {
	tree := plan.Tree{Files: p.targets.Files, Name: p.Name, Wants: p.wants, Output: p.targets.Output}
	tree.Kustomizations = slices.DeleteFunc(slices.Collect(maps.Keys(p.around.kustomizations)), p.Excludes)
	tree.NoteReplaced = func(dir string) { p.replaced.Add(dir) }
	isNeeded := tree.Kustomizations != nil || p.pasts != nil || p.rename != nil
	for i := range p.inputs {
		in := &p.inputs[i]
		if in.hasNoFile() || in.isExcluded || in.isTerraform() {
			continue
		}
		tree.Manifests = append(tree.Manifests, in.Abs)
		if in.mayPoint || in.about.InChart {
			tree.Suspects = append(tree.Suspects, in.Abs)
		}
		// A plain manifest that is right on its own spares a hook the search.
		isNeeded = isNeeded || in.mayPoint || !in.isClean || in.about.Unclaimed
	}
	if !isNeeded {
		return nil, nil
	}
	for _, path := range p.around.manifests {
		if p.byPath[path] == nil && !p.Excludes(path) {
			tree.Manifests, tree.Suspects = append(tree.Manifests, path), append(tree.Suspects, path)
		}
	}
	recipes, err := tree.Targets()
	for _, recipe := range recipes {
		units = append(units, deployed.Unit{Target: recipe, Witness: !p.wants(recipe)})
	}
	return units, err
}

func (p *Project) wants(recipe *render.Recipe) bool {
	isInput := func(path string) bool { return p.byPath[path] != nil && !p.byPath[path].isExcluded }
	for path := range recipe.Deploys {
		if isInput(path) {
			return true
		}
	}
	isOutdone := recipe.Charts != nil && (p.Values != nil || p.Set != nil)
	mayReadMore := recipe.Consults != nil || recipe.Charts != nil
	return !isOutdone && (isInput(recipe.Home()) || mayReadMore && p.hasInputOf(recipe))
}

// A build may fill a placeholder, and no server's version matters to what is never deployed.
var (
	sparedUnbuilt = []string{"placeholder"}
	sparedStray   = []string{"placeholder", "api-version", "version-skew", "unknown-field", "missing-schema"}
)

// markUnbuilt leaves only the type checks to the files that a build would have to complete: those of a build
// that has failed, and those that a kustomization does not list, though they lie among its files.
func (p *Project) markUnbuilt() {
	listed, folders := map[string]bool{}, map[string]bool{}
	for _, unit := range p.targets.Units {
		recipe, isRecipe := unit.Target.(*render.Recipe)
		if !isRecipe {
			continue
		}
		for path := range recipe.Deploys {
			listed[path] = true
		}
	}
	for path := range p.around.kustomizations {
		folders[filepath.Dir(path)] = listed[path]
	}
	for i := range p.inputs {
		in := &p.inputs[i]
		if in.isCovered || in.hasNoFile() || in.about.InChart {
			continue
		}
		in.isUnbuilt = listed[in.Abs]
		in.isStray = !in.isUnbuilt && isAmong(in.Abs, folders)
		mayBePart := in.isUnbuilt || in.isStray
		if mayBePart && in.about.Form == rule.Object && !in.about.Unclaimed {
			in.about.Form, in.isClean = rule.StrategicPatch, false
		}
		if in.isUnbuilt {
			in.about.Spared = sparedUnbuilt
		} else if in.isStray {
			in.about.Spared = sparedStray
		}
	}
}

// isAmong reports whether a file lies in one of some folders, or among the patches below one.
func isAmong(path string, folders map[string]bool) bool {
	dir := filepath.Dir(path)
	return folders[dir] || strings.Contains(filepath.Base(dir), "patch") && folders[filepath.Dir(dir)]
}

// noteStray names a file that nothing lists, if it holds objects.
func (in *input) noteStray() {
	if in.isStray && in.result.Documents > 0 {
		left := finding.Unchecked{File: in.about.Name, Reason: finding.NotRendered, Message: "no kustomization lists it" + finding.NotDeployed}
		in.result.Unchecked = append(in.result.Unchecked, left)
	}
}
