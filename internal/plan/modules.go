package plan

import (
	"maps"
	"slices"

	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/hcl"
	"github.com/kubetrue/kubetrue/internal/rules/terraform"
)

// moduleSeeds gives what the Terraform files deploy. One that is named is read anyway, for its syntax.
func (w *worklist) moduleSeeds() (seeds []*seed) {
	var all []*inventory.File
	byFolder := map[string][]*inventory.File{}
	for _, file := range w.Inventory.All {
		if file.IsTerraform() && (file.IsNamed || hcl.MayDeploy(w.files.Text(file.Abs, render.MaxFile))) {
			dir := inventory.Dir(file.Abs)
			all, byFolder[dir] = append(all, file), append(byFolder[dir], file)
		}
	}
	parallel.Each(all, func(file **inventory.File) { hcl.Prepare(w.files, (*file).Abs) })
	for _, dir := range slices.Sorted(maps.Keys(byFolder)) {
		var module hcl.Module
		for _, file := range byFolder[dir] {
			if err := module.Add(w.files, file.Abs, w.Inventory.Name(file.Abs)); file.IsNamed {
				file.Err = err
			}
		}
		provider := w.providerOf(dir, &module)
		for _, t := range module.Targets {
			s := seedOf(asked, t, dir)
			s.basis, s.isTestData = render.Declared, w.layout.isTestData(t)
			seeds, w.providers[t.Home()] = append(seeds, s), provider
		}
		for _, path := range module.Loaded {
			w.providers[path] = provider
			w.decoded[path] = w.decoded[path] || !w.layout.isTestFile(byFolder[dir][0].Abs)
		}
	}
	return seeds
}

func (w *worklist) providerOf(dir string, module *hcl.Module) *terraform.Target {
	provider := &terraform.Target{}
	if w.Provider != nil && w.Provider.HasVersion {
		provider.Workloads = w.Provider.Workloads
	} else if locked, err := terraform.Parse("terraform@" + hcl.LockedProvider(w.files, dir)); err == nil {
		provider = locked
	}
	for _, object := range module.Objects {
		provider.Company.Add(object.Node, object.Waits)
		if provider.Workloads != nil {
			provider.Workloads.Add(object.Node)
		}
	}
	return provider
}
