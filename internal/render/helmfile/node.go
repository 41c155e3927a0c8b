package helmfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// node is a value as helmfile's YAML reader gives it, with the place that it comes from. It never changes, and may be nil.
type node struct {
	at   render.Value
	kind syntax.Kind
	// text is a scalar as it is spelled, and data its value.
	text    string
	data    any
	entries map[string]*node
	items   []*node
}

// maxNodes bounds one document, with all that its aliases repeat.
const maxNodes = 200_000

// nodeOf reads a document. Unlike kubectl, helmfile refuses a key that stands twice, and lets no merged key replace a written one.
func nodeOf(root render.Value) (*node, *render.Failure) {
	doc := root.Doc
	if fault := render.SyntaxFault([]*render.Document{doc}); fault != nil {
		return nil, fault
	}
	count := 0
	for range root.All() {
		count++
	}
	if count > maxNodes {
		return nil, tooLarge(root.Spot(), "values in one document", maxNodes)
	}
	written := map[*syntax.Node]*syntax.Node{}
	for _, o := range doc.Overrides {
		switch {
		case o.Loser.IsMerged():
		case o.Winner.IsMerged():
			written[o.Winner] = o.Loser
		case doc.Spelling(o.Winner.Key) == doc.Spelling(o.Loser.Key):
			return nil, render.Fail(render.Broken, doc.Value(o.Winner.Key).Spot(), "helmfile refuses the key "+rule.Show(o.Winner.Key)+", which stands twice")
		}
	}
	return convert(root, written), nil
}

func convert(v render.Value, written map[*syntax.Node]*syntax.Node) *node {
	if v.Node == nil {
		return nil
	}
	v.Node = cmp.Or(written[v.Node], v.Node)
	n := &node{at: v, kind: v.Kind}
	switch v.Kind {
	case syntax.Map:
		n.entries = map[string]*node{}
		for entry := range v.Items() {
			n.entries[v.Doc.Spelling(entry.Key)] = convert(entry, written)
		}
	case syntax.List:
		for item := range v.Items() {
			n.items = append(n.items, convert(item, written))
		}
	default:
		n.text, n.data = v.Str(), execute.Scalar(v.Node)
		if _, isString := n.data.(string); isString {
			n.kind = syntax.String
		}
	}
	return n
}

func mapOf(entries map[string]*node) *node { return &node{kind: syntax.Map, entries: entries} }

// withText gives a string in the place of a node.
func (n *node) withText(text string) *node {
	return &node{at: n.at, kind: syntax.String, text: text, data: text}
}

// get follows some keys.
func (n *node) get(keys ...string) *node {
	for _, key := range keys {
		n = n.fields()[key]
	}
	return n
}

func (n *node) fields() map[string]*node { return cmp.Or(n, &node{}).entries }
func (n *node) list() []*node            { return cmp.Or(n, &node{}).items }
func (n *node) is(kind syntax.Kind) bool { return n != nil && n.kind == kind }
func (n *node) isSet() bool              { return n != nil && n.kind != syntax.Null }
func (n *node) isUnknown() bool          { return execute.IsUnknown(n.str()) }
func (n *node) spot() render.Spot        { return n.at.Spot() }

func (n *node) keys() []string {
	if len(n.fields()) == 0 {
		return nil
	}
	keys := slices.AppendSeq(make([]string, 0, len(n.entries)), maps.Keys(n.entries))
	slices.Sort(keys)
	return keys
}

// str gives a scalar as a field of the type string takes it.
func (n *node) str() string {
	if n == nil {
		return ""
	}
	return n.text
}

func (n *node) strings() (texts []string) {
	for _, item := range n.list() {
		texts = append(texts, item.str())
	}
	return texts
}

// isTrue is for a field of the type bool, which takes yes and on too.
func (n *node) isTrue() bool {
	return slices.Contains([]string{"true", "yes", "y", "on"}, strings.ToLower(n.str()))
}

// all yields the node and all below it, each with the steps to it. Those are valid until the next.
func (n *node) all() iter.Seq2[[]string, *node] {
	return func(yield func([]string, *node) bool) { n.walk(nil, yield) }
}

func (n *node) walk(path []string, yield func([]string, *node) bool) bool {
	if n == nil {
		return true
	}
	goesOn := yield(path, n)
	for _, key := range n.keys() {
		goesOn = goesOn && n.entries[key].walk(append(path, key), yield)
	}
	for i, item := range n.items {
		goesOn = goesOn && item.walk(append(path, strconv.Itoa(i)), yield)
	}
	return goesOn
}

// child gives an entry by its key, or an item by its index.
func (n *node) child(step string) *node {
	if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.list()) {
		return n.items[i]
	}
	return n.get(step)
}

// withScalars gives the same tree, with what a function makes of each scalar.
func (n *node) withScalars(change func(*node) *node) *node {
	if n == nil {
		return nil
	}
	if n.kind < syntax.Map {
		return change(n)
	}
	changed := &node{at: n.at, kind: n.kind, entries: map[string]*node{}}
	for key, entry := range n.entries {
		changed.entries[key] = entry.withScalars(change)
	}
	for _, item := range n.items {
		changed.items = append(changed.items, item.withScalars(change))
	}
	return changed
}

// plain gives the data alone.
func (n *node) plain() any {
	switch {
	case n.is(syntax.Map):
		entries := make(map[string]any, len(n.entries))
		for key, entry := range n.entries {
			entries[key] = entry.plain()
		}
		return entries
	case n.is(syntax.List):
		items := make([]any, len(n.items))
		for i, item := range n.items {
			items[i] = item.plain()
		}
		return items
	}
	return cmp.Or(n, &node{}).data
}

// json gives what Helm gets, once helmfile has written the values anew.
func (n *node) json() (string, error) {
	text, err := json.Marshal(n.plain())
	return string(text), err
}

// appendYAML writes a text of which the sandbox makes the same data.
func (n *node) appendYAML(out []byte) []byte {
	switch {
	case n.is(syntax.Map):
		out = append(out, '{')
		for _, key := range n.keys() {
			out = append(syntax.AppendQuoted(append(out, "? "...), key), ": "...)
			out = append(n.entries[key].appendYAML(out), ", "...)
		}
		return append(out, '}')
	case n.is(syntax.List):
		out = append(out, '[')
		for _, item := range n.items {
			out = append(item.appendYAML(out), ", "...)
		}
		return append(out, ']')
	case !n.isSet():
		return append(out, "null"...)
	case n.data == n.text:
		return syntax.AppendQuoted(out, n.text)
	}
	return append(out, n.text...)
}

func tooLarge(at render.Spot, what string, limit int) *render.Failure {
	return render.FailHarmlessly(render.TooLarge, at, fmt.Sprintf("there are more than the limit of %d %s", limit, what))
}
