package plan

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helmfile"
)

// helmfileSeeds gives each release of each helmfile, in each of its environments.
func (w *worklist) helmfileSeeds() (seeds []*seed, err error) {
	var paths, templates []string
	for _, file := range w.Inventory.All {
		if disk.IsTemplateName(file.Abs) {
			templates = append(templates, file.Abs)
		}
		if helmfile.MayBeState(file.Abs) && !file.IsPipe() && !file.About.InChart {
			paths = append(paths, file.Abs)
		}
	}
	if paths == nil {
		return nil, nil
	}
	releases, err := helmfile.Repository{Outputs: w.Outputs, Paths: paths, Templates: templates, Linked: w.Inventory.Linked, NameOf: w.Inventory.Name}.Releases()
	for _, r := range releases {
		if r.IsUninstalled {
			w.uninstalled = append(w.uninstalled, r.ID)
			continue
		}
		s := seedOf(asked, r.Target, clusterRootOf(r))
		s.basis, s.isTestData, s.leadsTo = render.Declared, w.layout.isTestData(r.Target), nil
		seeds = append(seeds, s)
	}
	return seeds, err
}

// clusterRootOf gives a path that no file has, and that the releases of one environment and one kubeContext share.
func clusterRootOf(r helmfile.Release) string {
	root := r.Helmfile + ":" + r.Environment
	if r.KubeContext != "" {
		root += "@" + r.KubeContext
	}
	return root
}

// Uninstalls reports whether a helmfile has a release of an earlier plan removed. One that is only left out of it stays.
func (p *Plan) Uninstalls(t *render.Target) bool {
	return slices.Contains(p.uninstalled, render.ID{Kind: t.ID.Kind, Name: t.ID.Name})
}
