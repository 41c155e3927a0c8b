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

// IsBroken reports whether a file looks like a manifest, and is no YAML.
func (p *Plan) IsBroken(path string) bool {
	listed := p.Inventory.File(path)
	if listed == nil || listed.About.Unclaimed {
		return false
	}
	file, err := p.files.Read(path)
	return err != nil || render.SyntaxFault(file.Documents()) != nil
}

// looseGroup is the files of one such target.
type looseGroup struct {
	// place is their folder, or the path of one that stands apart.
	place string
	tool  deployer.Tool
}

// LooseTargets makes one of the loose files among some in each folder. Some get one each, so that a broken one takes no other with it.
func (p *Plan) LooseTargets(paths []string, standsApart func(path string) bool) (targets []*render.Target) {
	var order []looseGroup
	members := map[looseGroup][]string{}
	for _, path := range paths {
		if !p.IsLoose(path) {
			continue
		}
		g := looseGroup{inventory.Dir(path), deployer.Kubectl}
		if standsApart(path) {
			g.place = path
		}
		if p.providers[path] != nil {
			g.tool = deployer.Terraform
		}
		if members[g] == nil {
			order = append(order, g)
		}
		members[g] = append(members[g], path)
	}
	for _, g := range order {
		targets = append(targets, p.looseTarget(g, members[g]))
	}
	return targets
}

func (p *Plan) looseTarget(g looseGroup, paths []string) *render.Target {
	first, isManaged := p.Inventory.File(paths[0]), g.tool == deployer.Terraform
	t := &render.Target{
		ID:    render.ID{Cluster: p.clusterOfFile(first.Abs), Kind: "folder", Name: g.place, Part: int(g.tool)},
		Label: p.Inventory.Name(g.place), Basis: render.Conventional, IsPlain: true,
		Deployer: deployer.Deployer{Tool: g.tool, Prunes: isManaged, Cascades: isManaged},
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
