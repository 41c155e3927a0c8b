package plan

import (
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/appset"
	"github.com/kubetrue/kubetrue/internal/render/argo"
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
