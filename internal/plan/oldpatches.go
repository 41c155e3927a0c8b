package plan

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/render"
)

// IsOldPatch is for a plain file with errors that nothing lists. It is partial if its objects lack something.
func (p *Plan) IsOldPatch(path string, isPartial bool) bool {
	dir := inventory.Dir(path)
	// A kustomization at the root lies above all, and so says nothing.
	isInOverlay := p.layout.isUnderKustomization(path) && !p.layout.kustomized[p.Inventory.RootOf(dir)]
	switch {
	case !p.HasKustomizations() || p.layout.isNamedFolder(dir) || slices.ContainsFunc(p.readers.atHome(path), isFollowed):
		return false
	case !isPartial:
		return isInOverlay && p.isForBuiltObject(path)
	}
	built := p.built()
	isInBuiltFolder := built.folders[dir] || p.layout.kustomized[dir]
	isBesideBuiltFolder := built.parents[inventory.Dir(dir)]
	return isInBuiltFolder || p.isForBuiltObject(path) || (isBesideBuiltFolder || isInOverlay) && p.isFluxOnly(path)
}

// isFollowed reports whether a Kustomization or an Application leads somewhere just as it is written.
func isFollowed(t *render.Target) bool {
	pointer := t.Pointer()
	return pointer != nil && !pointer.MayDiffer && reachOfKind(pointer.Head) == reachesFolders && (t.Sources.Files != nil || t.Sources.Charts != nil)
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
		isBuilt := slices.ContainsFunc(readers, func(t *render.Target) bool { return t.Sources.Bases != nil && !p.standings[t].isTestData })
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

// isFluxOnly reports whether all objects of a file are Flux's, which patches for all of a kind commonly complete.
func (p *Plan) isFluxOnly(path string) bool {
	return !slices.ContainsFunc(p.headsOf(path), func(head render.Head) bool { return !strings.HasSuffix(head.Group(), ".toolkit.fluxcd.io") })
}

// HasKustomizations reports whether any file could be an old patch.
func (p *Plan) HasKustomizations() bool { return !p.NoRender && p.layout.kustomizations != nil }
