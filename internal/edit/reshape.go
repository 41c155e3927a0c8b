package edit

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// shape is a way to set a value that keeps its text, with its comments and its spelling.
type shape uint8

const (
	inList shape = iota + 1
	inMap
	inListedMap
	asText
	flattened
	lifted
	merged
	united
)

// Enlist makes a list whose only item is the value.
func Enlist(n *syntax.Node) Intent {
	return Intent{node: n, action: set, shape: inList, text: "[" + n.JSON() + "]"}
}

// Wrap makes a map whose only entry is the value, under a key that needs no quotes.
func Wrap(n *syntax.Node, key string) Intent {
	return Intent{node: n, action: set, shape: inMap, text: "{" + syntax.Quote(key) + ":" + n.JSON() + "}"}
}

// WrapInList is Wrap, and then Enlist.
func WrapInList(n *syntax.Node, key string) Intent {
	return Intent{node: n, action: set, shape: inListedMap, text: "[" + Wrap(n, key).text + "]"}
}

// Embed makes a literal block scalar of the lines of a map or a list.
func Embed(doc *syntax.Document, n *syntax.Node) Intent {
	lines := doc.Text[n.Start:lineEnd(doc.Text, int(n.End))]
	text := layout{}.reindent(lines, indentAt(doc.Text, int(n.Start))) + "\n"
	return Intent{node: n, action: set, shape: asText, text: syntax.Quote(strings.ReplaceAll(text, "\r\n", "\n"))}
}

// Flatten puts the items of the lists in a list into the place of those. None may be empty.
func Flatten(list *syntax.Node) Intent {
	var items []string
	for item := range list.Children() {
		text := item.JSON()
		if item.Kind == syntax.List {
			text = strings.TrimSuffix(strings.TrimPrefix(text, "["), "]")
		}
		items = append(items, text)
	}
	return Intent{node: list, action: set, shape: flattened, text: "[" + strings.Join(items, ",") + "]"}
}

// Lift puts the only child of a map or a list into its place.
func Lift(n *syntax.Node) Intent {
	return Intent{node: n, action: set, shape: lifted, text: n.First.JSON()}
}

// reshapings gives nil where a comment, an anchor or a tag is in the way.
func (p *Plan) reshapings(in Intent) []Edit {
	n := in.node
	if !isBare(n) {
		return nil
	}
	switch in.shape {
	case inList:
		return []Edit{p.enlisting(n)}
	case inMap:
		return []Edit{p.wrapping(n, new(syntax.Parser).JSON(in.text).Root.First.Name())}
	case inListedMap:
		return []Edit{p.wrappingInList(n, new(syntax.Parser).JSON(in.text).Root.First.First.Name())}
	case asText:
		return p.embedding(n)
	case united:
		return p.joining(in.earlier, n)
	case merged:
		return p.merging(n)
	case lifted:
		return p.lifting(n)
	}
	return p.flattening(n)
}

func isBare(n *syntax.Node) bool {
	if n == nil {
		return false
	}
	hasProperties := n.Lead != n.Start
	isBorrowed := n.Style == syntax.Alias || n.HasMerge() || n.IsCopy()
	return !hasProperties && !isBorrowed && n.Style != syntax.Pair
}

func isBlockCollection(n *syntax.Node) bool { return n.First != nil && n.Style == syntax.Block }

func (p *Plan) enlisting(n *syntax.Node) Edit {
	e := Edit{int(n.Start), int(n.End), "[" + p.inFlow(n) + "]"}
	if isBlockCollection(n) {
		indent := indentAt(p.doc.Text, e.Start)
		e.Text = "- " + layout{indent: indent + "  "}.reindent(p.doc.Source(n), indent)
	}
	return e
}

func (p *Plan) wrapping(n *syntax.Node, key string) Edit {
	e := Edit{Start: int(n.Start), End: int(n.End)}
	isBlockItem := n.Key == nil && n.Parent != nil && n.Parent.Style == syntax.Block
	switch {
	case p.doc.JSON:
		e.Text = "{" + syntax.Quote(key) + ": " + p.inFlow(n) + "}"
	case isBlockCollection(n):
		e.Text = p.underKey(n, key, indentAt(p.doc.Text, e.Start))
	case isBlockItem && n.Style == syntax.Block:
		// The lines of a block scalar have to stand deeper than its new key.
		e.Text = key + ": " + layout{indent: indentAt(p.doc.Text, e.Start)}.reindent(p.doc.Source(n), lineIndent(p.doc.Text, e.Start))
	case isBlockItem:
		e.Text = key + ": " + p.inFlow(n)
	default:
		e.Text = "{" + key + ": " + p.inFlow(n) + "}"
	}
	return e
}

func (p *Plan) wrappingInList(n *syntax.Node, key string) Edit {
	if isBlockCollection(n) {
		return Edit{int(n.Start), int(n.End), "- " + p.underKey(n, key, indentAt(p.doc.Text, int(n.Start))+"  ")}
	}
	e := p.wrapping(n, key)
	e.Text = "[" + e.Text + "]"
	return e
}

// underKey writes a key that stands at some indentation, and a block below it.
func (p *Plan) underKey(n *syntax.Node, key, indent string) string {
	l := layout{block: true, indent: indent + "  ", lineBreak: p.layoutOf(p.doc.Root).lineBreak}
	return key + ":" + l.separator() + l.reindent(p.doc.Source(n), indentAt(p.doc.Text, int(n.Start)))
}

// embedding gives nil where a comment stands further left than the block, or an alias may lead into it or out of it.
func (p *Plan) embedding(n *syntax.Node) []Edit {
	if !isBlockCollection(n) || n.Key == nil || len(p.doc.Aliases) > 0 {
		return nil
	}
	text, source := p.doc.Text, p.doc.Source(n)
	indent, colon := indentAt(text, int(n.Start)), int(n.Key.End)
	for line := range strings.Lines(indent + source) {
		if !strings.HasPrefix(line, indent) && strings.TrimSpace(line) != "" {
			return nil
		}
	}
	if strings.TrimSpace(text[colon:n.Start]) != ":" {
		return nil
	}
	edits := []Edit{{colon + 1, colon + 1, " |"}}
	// A dash may stand as far left as the key above it, and a text may not.
	if indent == indentAt(text, int(n.Key.Lead)) {
		edits = append(edits, Edit{int(n.Start), int(n.End), "  " + layout{indent: indent + "  "}.reindent(source, indent)})
	}
	return edits
}

// inFlow writes a value so that it reads the same between brackets.
func (p *Plan) inFlow(n *syntax.Node) string {
	source := p.doc.Source(n)
	needsBlock := n.Style == syntax.Block || n.Style == syntax.Plain && strings.ContainsAny(source, ",[]{}?\n")
	if n.Kind == syntax.String && needsBlock {
		return n.JSON()
	}
	return source
}

func (p *Plan) lifting(n *syntax.Node) []Edit {
	child, text := n.First, p.doc.Text
	if !isBare(child) {
		return nil
	}
	if !isBlockCollection(child) {
		if strings.Contains(text[n.Start:child.Start]+text[child.End:n.End], "#") {
			return nil
		}
		return []Edit{p.replacement(n, p.doc.Source(child))}
	}

	// The comments before the child come to stand above it.
	start := int(child.Start)
	if comment := strings.IndexByte(text[n.Start:start], '#'); comment >= 0 {
		start = int(n.Start) + comment
	}
	indent, more := indentAt(text, int(n.Start)), ""
	// A dash may stand as far left as the key above it, and an entry may not.
	if n.Key != nil && indent == indentAt(text, int(n.Key.Lead)) {
		more = "  "
	}
	source := layout{indent: indent + more}.reindent(text[start:child.End], indentAt(text, int(child.Start)))
	return []Edit{{int(n.Start), int(n.End), more + source}}
}

func (p *Plan) flattening(list *syntax.Node) (edits []Edit) {
	text := p.doc.Text
	for inner := range list.Children() {
		if inner.Kind != syntax.List {
			continue
		}
		start, end := int(inner.Start), int(inner.End)
		dash := trimSpaceBefore(text, start) - len("-")
		switch {
		case !isBare(inner) || inner.First == nil:
			return nil
		case list.Style != syntax.Block:
			edits = append(edits, Edit{start, end, strings.Trim(text[start+1:end-1], whiteSpace+",")})
		case text[dash] != '-' || inner.Style != syntax.Block && hasInnerComment(p.doc, inner):
			return nil
		case inner.Style == syntax.Block:
			edits = append(edits, Edit{dash, end, layout{indent: indentAt(text, dash)}.reindent(text[start:end], indentAt(text, start))})
		default:
			edits = append(edits, Edit{start, end, p.asItems(inner, indentAt(text, dash))})
		}
	}
	return edits
}

// asItems writes those of a list in brackets with a dash before each but the first.
func (p *Plan) asItems(list *syntax.Node, indent string) string {
	var items []string
	for item := range list.Children() {
		items = append(items, p.doc.Text[item.Lead:item.End])
	}
	return strings.Join(items, p.layoutOf(p.doc.Root).lineBreak+indent+"- ")
}
