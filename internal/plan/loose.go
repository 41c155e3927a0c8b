package plan

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/render"
)

// A loose file is a manifest that no target reads, and that somebody may apply as it is.
// The plan has no target for it, since it is judged alone.

// IsLoose takes an absolute path.
func (p *Plan) IsLoose(path string) bool {
	file := p.Inventory.File(path)
	if file == nil || file.Err != nil || file.IsTerraform() || p.Inventory.IsOnlyTemplate(file) || inventory.IsTargetFile(path) {
		return false
	}
	isRead := slices.ContainsFunc(p.readers.direct(path), func(t *render.Target) bool { return t.Basis != render.Spare })
	if isRead || file.About.InChart || file.About.Template != "" || file.About.Unclaimed || p.settings.Excludes(path) {
		return false
	}
	role := p.Role(path)
	isOldPatch := role.IsUnlisted && p.IsOldPatch(path, true)
	return role.Basis != render.Spare && role.Patch == nil && !isOldPatch
}

// LooseTargets makes one of the loose files among some in each folder.
func (p *Plan) LooseTargets(paths []string) (targets []*render.Target) {
	type group struct {
		dir  string
		tool deployer.Tool
	}
	var order []group
	members := map[group][]string{}
	for _, path := range paths {
		if !p.IsLoose(path) {
			continue
		}
		g := group{inventory.Dir(path), deployer.Kubectl}
		if p.providers[path] != nil {
			g.tool = deployer.Terraform
		}
		if members[g] == nil {
			order = append(order, g)
		}
		members[g] = append(members[g], path)
	}
	for _, g := range order {
		targets = append(targets, p.looseTarget(members[g], g.tool))
	}
	return targets
}

func (p *Plan) looseTarget(paths []string, tool deployer.Tool) *render.Target {
	first, dir := p.Inventory.File(paths[0]), inventory.Dir(paths[0])
	t := &render.Target{
		ID:    render.ID{Cluster: p.clusterOfFile(first.Abs), Kind: "folder", Name: dir, Part: int(tool)},
		Label: p.Inventory.Name(dir), Basis: render.Conventional, IsPlain: true,
		Deployer: deployer.Deployer{Tool: tool, Prunes: tool == deployer.Terraform, Cascades: tool == deployer.Terraform},
		Server:   render.Server{Version: p.VersionAt(first, nil)},
		At:       render.Spot{File: render.NewFile(first.Abs, nil)},
	}
	places := make([]render.Place, len(paths))
	for i, path := range paths {
		t.Sources.Add(path)
		places[i].Path = path
	}
	t.Build = func(s *render.Session, _ []render.Value) (*render.Output, error) {
		return render.ReadPlain(s.Files, places, t.At), nil
	}
	return t
}

// ClusterName gives a target's as a user would know it, or "".
func (p *Plan) ClusterName(t *render.Target) string {
	switch id := t.ID.Cluster; {
	case id.Destination != "":
		return render.Public(id.Destination)
	case id.Root != "":
		return p.Inventory.Name(id.Root)
	}
	return ""
}
