package plan

import (
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
)

// This file finds which Flux or Argo CD serves a pointer. No file is read for that until a difference between versions matters.

// evidence is what one file says.
type evidence struct {
	path string
	deployer.Installation
}

func (p *Plan) evidenceOf(tool deployer.Tool) []evidence {
	return p.evidence.Value(tool, func() []evidence {
		found, _ := parallel.Map(p.Inventory.All, func(file *inventory.File) (evidence, error) {
			if file.IsPipe() || p.layout.isTestFile(file.Abs) {
				return evidence{}, nil
			}
			return evidence{file.Abs, p.installationIn(tool, file.Abs)}, nil
		})
		return slices.DeleteFunc(found, func(e evidence) bool { return e.Installation == deployer.Installation{} })
	})
}

// installationIn reads no file again that today's plan has.
func (p *Plan) installationIn(tool deployer.Tool, path string) deployer.Installation {
	today := p.today
	if today == nil || !p.files.IsSame(path) || today.Inventory.File(path) == nil || today.layout.isTestFile(path) {
		return deployer.InstallationIn(tool, p.textOf(path))
	}
	for _, e := range today.evidenceOf(tool) {
		if e.path == path {
			return e.Installation
		}
	}
	return deployer.Installation{}
}

// textOf keeps a file only if a build is likely to read it too.
func (p *Plan) textOf(path string) string {
	if !p.HasKustomizations() || p.Inventory.File(path).About.Unclaimed {
		return p.files.Text(path, render.MaxFile)
	}
	file, err := p.files.Read(path)
	if err != nil {
		return ""
	}
	return file.Text
}

// installed goes by the files that a chain deploys, or that lie where it starts. Without those, all others must agree, but for other clusters' bootstraps.
func (p *Plan) installed(tool deployer.Tool, l *link) deployer.Installation {
	var own, loose []deployer.Installation
	for _, e := range p.evidenceOf(tool) {
		switch {
		case l.reads(e.path) || disk.IsBelow(l.seed.root, e.path) && !slices.Contains(p.Inventory.Roots, l.seed.root):
			own = append(own, e.Installation)
		case filepath.Base(e.path) != bootstrapFile:
			loose = append(loose, e.Installation)
		}
	}
	if own == nil {
		own = loose
	}
	return deployer.Agreed(own)
}

// bootstrapFile is what `flux bootstrap` writes for each cluster.
const bootstrapFile = "gotk-components.yaml"

func (l *link) reads(path string) bool {
	return l != nil && (l.target != nil && l.target.Sources.Has(path) || l.parent.reads(path))
}
