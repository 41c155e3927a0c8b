package plan

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/appset"
	"github.com/kubetrue/kubetrue/internal/render/argo"
	"github.com/kubetrue/kubetrue/internal/render/helm"
)

func isApplicationSet(t *render.Target) bool {
	return t != nil && t.Pointer() != nil && argo.IsApplicationSet(t.Pointer().Head)
}

// takeExpansion gives an ApplicationSet the files that its generators have read, which only its render can tell.
func (w *worklist) takeExpansion(l *link) error {
	if !isApplicationSet(l.target) {
		return nil
	}
	output, err := w.Outputs.Of(l.target)
	if err != nil {
		return err
	}
	if expansion := appset.Of(output); expansion != nil {
		l.isExpanded = expansion.IsWhole()
		for _, path := range expansion.Files() {
			l.target.Sources.Add(path)
		}
	}
	return nil
}

// notePatchedSets is for those that are only a part of one, and so have no target.
func (w *worklist) notePatchedSets(l *link) {
	if l.holdings == nil {
		return
	}
	for _, pointer := range l.holdings.pointers {
		if argo.IsApplicationSet(pointer.Head) && appset.IsPatch(pointer) {
			w.noteUnresolved(pointer)
		}
	}
}

// unexpanded is a set of which only the template is known, with patterns for the paths that it may deploy.
type unexpanded struct {
	patterns []string
	argo.Steering
}

// doubtSteered is for a chart or an overlay that is only tried as it lies, while such a set may deploy it otherwise.
func (w *worklist) doubtSteered(s *seed) {
	if len(s.links) != 1 || s.form != rootKustomization && !s.form.isOwnSet() {
		return
	}
	var all argo.Steering
	// Many sets have the same patterns, and matching is slow.
	var matched parallel.Memo[string, bool]
	matches := func(pattern string) bool {
		return matched.Value(pattern, func() bool { return matchesAny([]string{pattern}, inventory.Dir(s.home)) })
	}
	for _, set := range w.unexpanded {
		if slices.ContainsFunc(set.patterns, matches) {
			all.Keys, all.GivesAny, all.Patches = append(all.Keys, set.Keys...), all.GivesAny || set.GivesAny, all.Patches || set.Patches
		}
	}
	const why = "an ApplicationSet that is not expanded gives it values"
	switch {
	case s.form == rootKustomization && all.Patches:
		s.amend(leaveIncomplete)
	case s.form == rootKustomization, !all.GivesAny && all.Keys == nil:
	case all.GivesAny:
		s.amend(func(output *render.Output) { helm.Doubt(output, s.target.Sources.Charts, why) })
	default:
		s.amend(func(output *render.Output) { helm.DoubtKeys(output, all.Keys, why) })
	}
}

func leaveIncomplete(output *render.Output) {
	for i := range output.Documents {
		output.Documents[i].IsPartial = true
	}
}
