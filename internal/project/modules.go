package project

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/render/hcl"
	"github.com/kubetrue/kubetrue/internal/rules/terraform"
)

// planModules gives the targets for what the Terraform files among the inputs deploy.
func (p *Project) planModules() (units []deployed.Unit) {
	byFolder := map[string][]*input{}
	for i := range p.inputs {
		in := &p.inputs[i]
		if in.isTerraform() && in.err == nil && !in.isExcluded {
			dir := filepath.Dir(in.Abs)
			byFolder[dir] = append(byFolder[dir], in)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(byFolder)) {
		var module hcl.Module
		for _, in := range byFolder[dir] {
			in.err = module.Add(p.targets.Files, in.Abs, p.Name(in.Abs))
		}
		provider := p.providerOf(dir, &module)
		for _, recipe := range module.Recipes {
			units = append(units, deployed.Unit{Target: recipe, Provider: provider})
		}
	}
	return units
}

func (in *input) isTerraform() bool { return !in.Pipe && hcl.IsFile(in.Abs) }

// providerOf also gives the provider's rules to the inputs that a module loads.
func (p *Project) providerOf(dir string, module *hcl.Module) *terraform.Target {
	provider := &terraform.Target{}
	isVersionNamed := p.Terraform != nil && p.Terraform.HasVersion
	if isVersionNamed {
		provider.Workloads = p.Terraform.Workloads
	} else if locked, err := terraform.Parse("terraform@" + hcl.LockedProvider(p.targets.Files, dir)); err == nil {
		provider = locked
	}

	for _, object := range module.Objects {
		provider.Company.Add(object.Node, object.Waits)
		if provider.Workloads != nil {
			provider.Workloads.Add(object.Node)
		}
	}
	for _, path := range module.Loaded {
		if in := p.byPath[path]; in != nil && !isVersionNamed {
			own := *in.setup.engine
			own.Passes = Passes(provider)
			in.setup, in.isClean = &setup{Config: in.setup.Config, engine: &own}, false
		}
	}
	return provider
}

// terraformRole is that of a file in which no target is found, or is looked for.
func (p *Project) terraformRole() engine.Role {
	return engine.Role{Template: "it is a Terraform file, and --no-render and --out leave those alone", Unclaimed: p.renders()}
}
