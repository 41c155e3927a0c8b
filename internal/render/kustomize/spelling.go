package kustomize

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/kustomize/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// kustomize prints 1.10 as 1.1, and 0755 as 493. The output gets its authors' spelling back, which reads as
// the same value, so that a repair of it keeps what they wrote.

// respelled uses what kustomize still knew at the end of the build.
func respelled(object execute.Object) string {
	if object.Spellings == nil {
		return object.Text
	}
	root := new(syntax.Parser).YAML(object.Text).Root
	var edits []edit.Edit
	for _, spelling := range object.Spellings {
		edits = append(edits, respelling(root.Follow(spelling.Path), new(syntax.Parser).YAML(spelling.Text).Root)...)
	}
	slices.SortFunc(edits, func(a, b edit.Edit) int { return a.Start - b.Start })
	return edit.Splice(object.Text, edits)
}

func respelling(printed, written *syntax.Node) []edit.Edit {
	isSame := printed.IsScalar() && written.IsScalar() && printed.Kind != syntax.String && syntax.Equal(printed, written)
	if !isSame || printed.Text == written.Text || written.IsTagged() {
		return nil
	}
	return []edit.Edit{{Start: int(printed.Start), End: int(printed.End), Text: written.Text}}
}

// respellPatched asks the sources, since a JSON Patch leaves no spelling in all of its object.
func (b *Build) respellPatched() {
	operations := map[*layer][]patch{}
	for _, l := range b.layers {
		all := b.patchesOf(l, slices.Concat(l.items("patches", "patchesJson6902"), l.transformers))
		operations[l] = slices.DeleteFunc(all, func(p patch) bool { return p.body.Kind != syntax.List })
	}
	for index, s := range b.origins {
		isPatchedIn := func(l *layer) bool {
			return slices.ContainsFunc(operations[l], func(p patch) bool { return p.applies(subject{source: s, head: b.heads[index]}) })
		}
		if s.Kind != "CustomResourceDefinition" && slices.ContainsFunc(s.layers, isPatchedIn) {
			b.output.Documents[index].Text = b.respelledBySources(index)
		}
	}
}

func (b *Build) respelledBySources(index int) string {
	doc := new(syntax.Parser).YAML(b.output.Documents[index].Text)
	var edits []edit.Edit
	for n := range doc.Root.All() {
		if !n.IsScalar() || n.Kind == syntax.String {
			continue
		}
		if t := b.follow(nil, render.ClueAt(index, doc, n)); t.says != nil {
			edits = append(edits, respelling(n, t.says[t.choose()].Node)...)
		}
	}
	return edit.Splice(doc.Text, edits)
}
