package helmfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds the value that an action has printed: one with the same text, whose keys the action or the output names.
// A wrong guess costs only the place of a finding, since each repair is proven.

// leaf is a scalar with the steps to it.
type leaf struct {
	at   render.Value
	path []string
}

// leaves is by the text that a template prints for them.
type leaves map[string][]leaf

func leavesOf(root *node) leaves {
	found := leaves{}
	for path, n := range root.all() {
		if n.data != nil && n.at.Doc != nil && !n.isUnknown() {
			text := fmt.Sprint(n.data)
			found[text] = append(found[text], leaf{n.at, slices.Clone(path)})
		}
	}
	return found
}

// sourceOf gives the value that a node of the output is a copy of, or none.
func (p *printed) sourceOf(action string, n *syntax.Node) render.Value {
	entry := n
	if n.IsKey() {
		entry = n.Parent
	}
	// A map, a list or a key goes by the first scalar below it.
	first := entry
	for first.First != nil {
		first = first.First
	}
	if !first.IsScalar() {
		return render.Value{}
	}
	found := bestLeaf(p.candidates(first.Text), action, first)
	for below := first; below != entry && found.Node != nil; below = below.Parent {
		if found.Step() != below.Step() {
			return render.Value{}
		}
		found.Node = found.Parent
	}
	switch {
	case !n.IsKey() || found.Node == nil:
		return found
	case found.Name() != entry.Name():
		return render.Value{}
	}
	return found.KeyValue()
}

func (p *printed) candidates(text string) []leaf {
	all := slices.Clip(p.values.leaves()[text])
	for _, file := range p.included {
		all = append(all, p.values.leavesIn(file)[text]...)
	}
	return all
}

var (
	word = lazy.Regexp(`[\w-]+`)
	// namesNothing matches an action that prints the dot or a variable, as in a loop.
	namesNothing = lazy.Regexp(`^\{\{-?\s*(?:\.|\$\w+)\s*(?:\|\s*s?quote\s*)?-?\}\}$`)
)

// bestLeaf gives none where two fit equally well.
func bestLeaf(candidates []leaf, action string, n *syntax.Node) (best render.Value) {
	if len(candidates) == 1 && namesNothing().MatchString(action) {
		return candidates[0].at
	}
	words, most := word().FindAllString(action, -1), 0
	if !slices.ContainsFunc(words, func(w string) bool { return w == "readFile" || strings.HasPrefix(w, "to") }) {
		n = nil // the action prints no tree
	}
	for _, c := range candidates {
		switch fit := c.fit(words, n); {
		case fit > most:
			best, most = c.at, fit
		case fit == most && c.at != best:
			best = render.Value{}
		}
	}
	return best
}

// fit counts the last steps of a leaf's path that an action names, or that its output repeats. One that is accounted for as a whole fits best.
func (l leaf) fit(words []string, n *syntax.Node) (fit int) {
	for _, step := range slices.Backward(l.path) {
		switch {
		case slices.Contains(words, step):
			fit += 2
		case n != nil && n.Step() == step:
			fit++
		case !syntax.IsDigits(step):
			return fit
		}
		if n != nil {
			n = n.Parent
		}
	}
	return 2 * fit
}

// pinned gives what a template has made of a tree, with the places of that tree. A text that has changed gets no repair at its own place.
func (p *printed) pinned(made, written *node) *node {
	if made == nil {
		return nil
	}
	n := &node{at: written.at, kind: made.kind, text: made.text, data: made.data, entries: map[string]*node{}}
	for key, entry := range made.entries {
		n.entries[key] = p.pinned(entry, written.childOrSelf(key))
	}
	for i, item := range made.items {
		n.items = append(n.items, p.pinned(item, written.childOrSelf(fmt.Sprint(i))))
	}
	if made.kind < syntax.Map && strings.Contains(written.text, "{{") {
		n.at = p.values.printedBy(written, made.text)
	}
	return n
}

func (n *node) childOrSelf(step string) *node {
	if child := n.child(step); child != nil {
		return child
	}
	return n
}

// printedBy gives the place for the text that has come of a field: the value that it repeats, or else the field.
func (v *values) printedBy(field *node, text string) render.Value {
	if found := bestLeaf(v.leaves()[text], field.text, nil); found.Node != nil && !execute.IsUnknown(text) {
		return found
	}
	return render.Literal(syntax.Quote(text), field.spot())
}
