package secret

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var (
	keyName    = lazy.Regexp(`^[\w./-]{1,253}$`)
	objectName = lazy.Regexp(`^[\w.:-]{1,253}$`)
	apiVersion = lazy.Regexp(`^([a-z0-9.-]+/)?v\d\w{0,12}$`)
	secretType = lazy.Regexp(`^(Opaque|[a-z.]*kubernetes\.io/[a-z-]+)$`)
)

// envelope has the keys that are harmless wherever they stand.
var envelope = []string{"apiVersion", "kind", "metadata", "name", "namespace", "labels", "annotations", "type", "data", "stringData"}

// Conceal marks every key and value of a document as secret, but the harmless ones.
func Conceal(doc *syntax.Document) {
	if doc.Root != nil {
		concealBelow(doc, doc.Root)
	}
}

func concealBelow(doc *syntax.Document, values ...*syntax.Node) {
	c := concealer{doc: doc, repeated: map[*syntax.Node]bool{}}
	for _, o := range doc.Overrides {
		c.repeated[o.Winner] = true
	}
	for _, n := range values {
		c.walk(n, 0)
	}
	for _, o := range doc.Overrides {
		hideAll(o.Loser)
	}
}

type concealer struct {
	doc *syntax.Document
	// repeated has the entries whose key is there twice, as when a line of the data has slipped out.
	repeated map[*syntax.Node]bool
	// damaged is set from the first sign that a value has run out of its place. Any key after it may be a part of that value.
	damaged bool
	// spilled is set once entries of the data may stand among the object's own, where one called "name" would pass for its name.
	spilled bool
}

// walk goes in the order of the text. Depth counts the levels since a key that holds a Secret's data.
func (c *concealer) walk(n *syntax.Node, depth int) {
	if n.Key != nil && !c.isHarmlessKey(n.Key, depth) {
		c.damaged = c.damaged || depth <= 1
		n.Key.MarkSecret()
	}
	if !c.isHarmlessValue(n) {
		n.MarkSecret()
	}
	lostItsLines := n.Kind == syntax.String && n.Style == syntax.Block && n.Text == ""
	c.spilled = c.spilled || lostItsLines || holdsData(n) && n.First == nil
	c.damaged = c.damaged || lostItsLines
	if depth > 0 || holdsData(n) {
		depth++
	}
	for child := range n.Children() {
		c.walk(child, depth)
	}
}

func holdsData(n *syntax.Node) bool {
	name := strings.ToLower(n.Name())
	return name == "data" || name == "stringdata" || name == "string_data"
}

func (c *concealer) isHarmlessKey(key *syntax.Node, depth int) bool {
	switch {
	case depth > 1:
		return false // below an entry of the data, keys are a part of its value
	case slices.Contains(envelope, key.Text):
		return true
	case c.damaged, key.Style == syntax.Alias:
		return false
	}
	// In {password:abc} and {password: a,bc}, a value is read as a key that has no colon.
	hasColon := strings.HasPrefix(strings.TrimLeft(c.doc.Text[key.End:], " \t"), ":")
	return hasColon && keyName().MatchString(key.Text)
}

// isHarmlessValue takes only what names an object, in its own place and in the form of such a name.
func (c *concealer) isHarmlessValue(n *syntax.Node) bool {
	isFromElsewhere := n.Style == syntax.Alias || n.IsCopy() || n.IsMerged()
	if n.Key == nil || c.repeated[n] || isFromElsewhere {
		return false
	}
	if c.spilled {
		return n.Name() == "kind" && n.Text == "Secret"
	}
	holder := n.Parent
	inMetadata := holder.Name() == "metadata" && c.isObject(holder.Parent)
	switch n.Name() {
	case "apiVersion":
		return c.isObject(holder) && apiVersion().MatchString(n.Text)
	case "kind":
		return c.isObject(holder) && kindName().MatchString(kindOf(holder))
	case "type":
		return c.isObject(holder) && secretType().MatchString(n.Text)
	case "name", "namespace":
		return inMetadata && objectName().MatchString(n.Text)
	}
	return false
}

// isObject reports whether a map is the root, or an item of a List.
func (c *concealer) isObject(n *syntax.Node) bool {
	return n == c.doc.Root || n.Parent.Name() == "items" && n.Parent.Parent == c.doc.Root
}

// hideAll is for an entry that lost to a later one, whose key the messages name in its place.
func hideAll(n *syntax.Node) {
	n.MarkSecret()
	if n.Key != nil {
		n.Key.MarkSecret()
	}
	for child := range n.Children() {
		hideAll(child)
	}
}
