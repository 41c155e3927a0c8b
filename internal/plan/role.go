package plan

import (
	"slices"
	"strings"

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

// The reasons for which something is spare.
const (
	WhyTestData = "it is test data"
	WhyParked   = "nothing deploys it"
	WhyUnlisted = "no kustomization lists it"
)

// AbsenceRules are about what a build or a patch may add. What is spare gets no such finding.
var AbsenceRules = []string{"required", "placeholder", "missing-schema"}

// Role takes an absolute path.
func (p *Plan) Role(path string) (role Role) {
	role.Basis = render.Spare
	if patch, isPatch := p.layout.patches[path]; isPatch {
		role.Patch = &patch
	}
	isParked := false
	for _, t := range p.readers.inPlan(p.readers.direct(path)) {
		role.Basis = min(role.Basis, t.Basis)
		isParked = isParked || t.Basis == render.Spare && !p.testData[t]
		role.IsListed = role.IsListed || !t.IsPlain && t.Sources.Files[path]
		if t.IsPlain {
			role.Folders = append(role.Folders, t)
		}
	}
	role.IsUnlisted = !role.IsListed && role.Folders == nil && p.isUnlisted(path)

	switch {
	case role.Basis != render.Spare:
	case p.layout.toolOf(path) != "":
		role.Tool = p.layout.toolOf(path)
	case p.layout.isTestFile(path):
		role.Why = WhyTestData
	case isParked, role.IsListed && p.layout.isAmongKustomizations(path):
		role.Why = WhyParked
	case role.IsUnlisted && p.layout.isStray(path):
		role.Why = WhyUnlisted
	default:
		role.Basis = render.Conventional
	}
	return role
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
	case p.testData[t]:
		return WhyTestData
	}
	return WhyParked
}

// IsOldPatch is for a plain file with errors that nothing lists. It is partial if its objects lack something.
func (p *Plan) IsOldPatch(path string, isPartial bool) bool {
	dir := inventory.Dir(path)
	switch {
	case !p.HasKustomizations() || p.layout.isNamedFolder(dir):
		return false
	case !isPartial:
		return p.layout.isUnderKustomization(path) && !p.layout.kustomized[p.Inventory.RootOf(dir)] && p.isForBuiltObject(path)
	}
	built := p.built()
	isInBuiltFolder := built.folders[dir] || p.layout.kustomized[dir]
	return isInBuiltFolder || p.isForBuiltObject(path) || built.parents[inventory.Dir(dir)] && p.isOfPatchedKind(path)
}

// built is what the kustomizations of the plan take from files.
type built struct {
	// folders has those of the files, and parents the folders above them.
	folders, parents map[string]bool
	// objects has only kinds and names.
	objects map[render.Head]bool
}

func (p *Plan) findBuilt() built {
	b := built{map[string]bool{}, map[string]bool{}, map[render.Head]bool{}}
	for path, readers := range p.readers.byPath {
		isBuilt := slices.ContainsFunc(readers, func(t *render.Target) bool { return t.Sources.Bases != nil && !p.testData[t] })
		if !isBuilt {
			continue
		}
		dir := inventory.Dir(path)
		b.folders[dir], b.parents[inventory.Dir(dir)] = true, !slices.Contains(p.Inventory.Roots, inventory.Dir(dir))
		if file := p.Inventory.File(path); file != nil && file.CRDTexts == nil {
			for _, head := range p.headsOf(path) {
				b.objects[render.Head{Kind: head.Kind, Name: head.Name}] = true
			}
		}
	}
	return b
}

func (p *Plan) headsOf(path string) []render.Head {
	file, err := p.files.Read(path)
	if err != nil {
		return nil
	}
	return file.Heads()
}

func (p *Plan) isForBuiltObject(path string) bool {
	heads := p.headsOf(path)
	isNew := func(head render.Head) bool { return !p.built().objects[render.Head{Kind: head.Kind, Name: head.Name}] }
	return heads != nil && !slices.ContainsFunc(heads, isNew)
}

// isOfPatchedKind reports whether all objects of a file are Flux's, which patches for all of a kind commonly complete.
func (p *Plan) isOfPatchedKind(path string) bool {
	return !slices.ContainsFunc(p.headsOf(path), func(head render.Head) bool { return !strings.HasSuffix(head.Group(), ".toolkit.fluxcd.io") })
}

// HasKustomizations reports whether any file could be an old patch.
func (p *Plan) HasKustomizations() bool { return !p.NoRender && p.layout.kustomizations != nil }

// ChartAround gives the folder of the chart that a file lies in, or "".
func (p *Plan) ChartAround(path string) string { return p.layout.chartAround(inventory.Dir(path)) }

// IsEvaluated reports whether a chart puts a file outside of its templates through tpl.
func (p *Plan) IsEvaluated(path string) bool {
	chart := p.ChartAround(path)
	return chart != "" && slices.Contains(p.evaluated.Value(chart, func() []string { return p.chartAt(chart).Evaluated() }), path)
}
