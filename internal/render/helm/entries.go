package helm

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// newEntries gives the map that an edit adds whole lines to, or nil.
func (t tracing) newEntries(e edit.Edit) *syntax.Node {
	lines := strings.Trim(e.Text, "\r\n")
	column := len(lines) - len(strings.TrimLeft(lines, " "))
	for _, intent := range t.Intents {
		parent, _ := intent.Key()
		if e.Start < e.End || lines == e.Text || parent == nil || parent.First == nil || int(parent.End) > e.Start {
			continue
		}
		start := int(parent.First.Key.Start)
		_, below, _ := strings.Cut(t.Document.Text[parent.End:e.Start], "\n")
		isAtItsEnd := !strings.Contains(below, "\n")
		if isAtItsEnd && start-strings.LastIndexByte(t.Document.Text[:start], '\n')-1 == column {
			return parent
		}
	}
	return nil
}

// placeEntries puts new ones where they are there whenever their map is, and take in nothing that follows.
// That is at its end, or else before one of its keys.
func (t tracing) placeEntries(parent *syntax.Node, e edit.Edit) []render.Edit {
	lines := strings.Trim(e.Text, "\r\n")
	body := strings.TrimLeft(lines, " ")
	margin := lines[:len(lines)-len(body)]
	if placed := t.place(e); placed != nil {
		at := placed[0].Spot
		if t.isInArmOf(parent, t.placeAt(at.File, at.Start)) && !t.mayGoOnWithin(at, gotemplate.Sequel{Column: len(margin)}) {
			return placed
		}
	}
	lineBreak := "\n"
	if strings.Contains(t.Document.Text, "\r\n") {
		lineBreak = "\r\n"
	}
	for _, entry := range slices.Backward(slices.Collect(parent.Children())) {
		key, isLiteral := t.literal(int(entry.Key.Start), int(entry.Key.End))
		isEdited := slices.ContainsFunc(t.Intents, func(intent edit.Intent) bool { return intent.Node() == entry && intent.Leaves() })
		startsLine := isLiteral && strings.HasSuffix(key.File.Text[:key.Start], "\n"+margin)
		if startsLine && !isEdited && t.isInArmOf(parent, t.keyPlace(entry.Key)) {
			return []render.Edit{insertion(key, key.Start, body+lineBreak+margin)}
		}
	}
	return nil
}
