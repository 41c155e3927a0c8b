package plan

import (
	"cmp"
	"slices"

	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
)

// Role is a file's part in the plan.
type Role struct {
	Basis render.Basis
	// Why says what makes it spare.
	Why string
	// Tool is the other tool whose input it is, or "".
	Tool string
	// Patch is set where a kustomization lists it as one.
	Patch *kustomize.Patch
	// IsListed is set where a build reads it, and IsUnlisted where none does, though it lies among their files.
	IsListed, IsUnlisted bool
	// Folders has the targets that deploy it as it is.
	Folders []*render.Target
}

// Folder gives the first of those, or nil.
func (r Role) Folder() *render.Target { return cmp.Or(r.Folders...) }

// The reasons for which something is spare.
const (
	WhyTestData = "it is test data"
	WhyParked   = "nothing deploys it"
	WhyUnlisted = "no kustomization lists it"
)

// AbsenceRules are about what a build or a patch may add. What is spare gets no such finding.
var AbsenceRules = []string{"required", "placeholder", "missing-schema"}

// Role takes an absolute path.
func (p *Plan) Role(path string) Role {
	readers := p.readers.inPlan(p.readers.direct(path))
	role := Role{Basis: render.Spare}
	if patch, isPatch := p.layout.patches[path]; isPatch {
		role.Patch = &patch
	}
	for _, t := range readers {
		role.Basis = min(role.Basis, t.Basis)
	}
	if role.Basis == render.Spare {
		role.Tool, role.Why = p.layout.toolOf(path), p.whySpare(path, readers)
	}
	if role.Basis == render.Spare && role.Tool+role.Why == "" {
		role.Basis = render.Conventional
	}

	for _, t := range readers {
		switch {
		case t.Basis == render.Spare && role.Basis != render.Spare:
		case t.IsPlain:
			role.Folders = append(role.Folders, t)
		case t.Sources.Files[path]:
			role.IsListed = true
		}
	}
	role.IsUnlisted = !role.IsListed && role.Folders == nil && p.isUnlisted(path)
	return role
}

// whySpare takes a file whose readers are all spare. It gives "" where it may be applied by hand, whatever a test does with it.
func (p *Plan) whySpare(path string, readers []*render.Target) string {
	isParked := func(t *render.Target) bool { return !p.standings[t].isTestData }
	switch {
	case p.layout.toolOf(path) != "", p.decoded[path]:
		return ""
	case p.layout.isTestFile(path):
		return WhyTestData
	case slices.ContainsFunc(readers, isParked), len(readers) > 0 && p.layout.isAmongKustomizations(path):
		return WhyParked
	case p.isUnlisted(path) && p.layout.isStray(path):
		return WhyUnlisted
	}
	return ""
}

// isUnlisted is false for what is likely applied by hand, to set all else going, and for what Terraform reads.
func (p *Plan) isUnlisted(path string) bool {
	if p.NoRender || !p.layout.isAmongKustomizations(path) || p.providers[path] != nil {
		return false
	}
	file := p.Inventory.File(path)
	return file != nil && !file.IsPipe() && !file.About.InChart && reachOfFile(file) != reachesFolders
}

// WhySpare gives the reason for a spare target.
func (p *Plan) WhySpare(t *render.Target) string {
	switch {
	case p.layout.isBundle(t):
		return "it is built for " + olm
	case p.standings[t].isTestData:
		return WhyTestData
	}
	return WhyParked
}

// ChartAround gives the folder of the chart that a file lies in, or "".
func (p *Plan) ChartAround(path string) string { return p.layout.chartAround(inventory.Dir(path)) }

// IsEvaluated reports whether a chart puts a file outside of its templates through tpl.
func (p *Plan) IsEvaluated(path string) bool {
	chart := p.ChartAround(path)
	return chart != "" && p.scout.isEvaluated(chart, path)
}
