package edit

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Join makes one entry of two with the same key. What the later value lacks of the earlier goes to its start, at every depth.
// Where the later one lacks something, it must be empty or of the same kind. A list then gains all earlier items.
func Join(earlier, later *syntax.Node) Intent {
	return Intent{node: later, action: set, shape: united, earlier: earlier, text: string(appendJoined(nil, earlier, later))}
}

// Lacks reports whether a value lacks an entry or an item of another, at any depth. A scalar that differs is not lacking.
func Lacks(later, earlier *syntax.Node) bool {
	switch {
	case earlier.First == nil:
		return false
	case earlier.Kind != later.Kind:
		return true
	case earlier.Kind == syntax.List:
		return lacksItem(later, earlier)
	}
	twins := later.Finder()
	for entry := range earlier.Children() {
		twin := twins.Get(entry.Name())
		if twin == nil || Lacks(twin, entry) {
			return true
		}
	}
	return false
}

func lacksItem(later, earlier *syntax.Node) bool {
	items := map[string]bool{}
	for item := range later.Children() {
		items[string(item.AppendCanonical(nil))] = true
	}
	for item := range earlier.Children() {
		if !items[string(item.AppendCanonical(nil))] {
			return true
		}
	}
	return false
}

// gains gives the children that a join brings over whole.
func gains(earlier, later *syntax.Node) []*syntax.Node {
	twins := later.Finder()
	return slices.DeleteFunc(slices.Collect(earlier.Children()), func(child *syntax.Node) bool {
		return child.Key != nil && twins.Get(child.Name()) != nil
	})
}

func brackets(n *syntax.Node) (opening, closing string) {
	if n.Kind == syntax.List {
		return "[", "]"
	}
	return "{", "}"
}

// appendJoined writes the result of a join as JSON. The earlier value may be nil.
func appendJoined(out []byte, earlier, later *syntax.Node) []byte {
	if earlier == nil || !Lacks(later, earlier) {
		return append(out, later.JSON()...)
	}
	opening, closing := brackets(earlier)
	out = append(out, opening...)
	twins := earlier.Finder()
	for i, child := range slices.AppendSeq(gains(earlier, later), later.Children()) {
		if i > 0 {
			out = append(out, ',')
		}
		var twin *syntax.Node
		if child.Key != nil {
			out = append(out, syntax.Quote(child.Name())+":"...)
			twin = twins.Get(child.Name())
		}
		out = appendJoined(out, twin, child)
	}
	return append(out, closing...)
}

// joining gives nil where a comment, an anchor or a tag is in the way.
func (p *Plan) joining(earlier, later *syntax.Node) []Edit {
	text := p.doc.Text
	edits, isPossible := p.prependings(earlier, later)
	if !isPossible || p.sharing.anchorsWithin(earlier) {
		return nil
	}
	if p.areNeighbours(earlier, later) {
		return []Edit{removeSpan(text, int(later.Key.Lead), lineEnd(text, int(later.Key.End)))}
	}
	start, end := int(entryStart(earlier)), int(earlier.End)
	if earlier.Style == syntax.Block {
		end = lineEnd(text, end)
	}
	if earlier.Parent.Style == syntax.Flow {
		edits = append(edits, removeFromFlow(text, start, end))
	} else {
		edits = append(edits, removeSpan(text, start, end))
	}

	lostMarks := 0
	for _, e := range edits {
		lostMarks += strings.Count(text[e.Start:e.End], "#") - strings.Count(e.Text, "#")
	}
	if lostMarks > 0 && !p.doc.JSON {
		return nil
	}
	return edits
}

// areNeighbours reports whether only the later key parts two blocks. Its removal alone also works in a template.
func (p *Plan) areNeighbours(earlier, later *syntax.Node) bool {
	text := p.doc.Text
	if !isBlockCollection(earlier) || !isBlockCollection(later) {
		return false
	}
	follows := skipAny(text, lineEnd(text, int(earlier.End)), whiteSpace) == int(later.Key.Lead)
	isAligned := indentAt(text, int(earlier.Start)) == indentAt(text, int(later.Start))
	isKeyAlone := strings.TrimSpace(text[later.Key.End:lineEnd(text, int(later.Key.End))]) == ":"
	return follows && isAligned && isKeyAlone && len(gains(earlier, later)) == earlier.Len()
}

func (p *Plan) prependings(earlier, later *syntax.Node) (edits []Edit, isPossible bool) {
	if !isBare(earlier) || !isBare(later) || p.sharing.isShared(later) {
		return nil, false
	}
	gained := gains(earlier, later)
	becomesBlock := later.First == nil && later.Parent.Style == syntax.Block && earlier.Style == syntax.Block
	switch {
	case len(gained) == 0:
	case becomesBlock || isBlockCollection(later):
		edits = p.prependingLines(gained, later)
	default:
		edits = []Edit{p.prependingInFlow(gained, later)}
	}
	if earlier.Kind == syntax.List {
		return edits, true
	}

	twins := later.Finder()
	for entry := range earlier.Children() {
		twin := twins.Get(entry.Name())
		if twin == nil || !Lacks(twin, entry) {
			continue
		}
		inner, isPossible := p.prependings(entry, twin)
		if !isPossible {
			return nil, false
		}
		edits = append(edits, inner...)
	}
	return edits, true
}

// prependingLines writes right below the later key, so that the comments there stay with what they are about.
func (p *Plan) prependingLines(gained []*syntax.Node, later *syntax.Node) (edits []Edit) {
	text, earlier := p.doc.Text, gained[0].Parent
	l := layout{block: true, indent: indentAt(text, int(later.Start)), lineBreak: p.layoutOf(p.doc.Root).lineBreak}
	at := lineEnd(text, int(later.Key.End))
	if later.First == nil {
		step := strings.TrimPrefix(indentAt(text, int(earlier.Start)), indentAt(text, int(earlier.Key.Lead)))
		l.indent = indentAt(text, int(later.Key.Lead)) + step
		at = lineEnd(text, int(later.End))
		edits = append(edits, Edit{trimSpaceBefore(text, int(later.Start)), int(later.End), ""})
	}
	if earlier.Style == syntax.Block {
		return append(edits, Edit{at, at, p.shiftedLines(gained, l)})
	}

	var lines strings.Builder
	for _, child := range gained {
		lines.WriteString(l.separator())
		if child.Key == nil {
			lines.WriteString("- ")
		}
		lines.WriteString(p.childInFlow(child))
	}
	return append(edits, Edit{at, at, lines.String()})
}

// shiftedLines gives those of some children of one block, each after a line break, and with the comments above them.
func (p *Plan) shiftedLines(children []*syntax.Node, l layout) string {
	text, parent := p.doc.Text, children[0].Parent
	var lines strings.Builder
	start := lineEnd(text, int(parent.Key.End))
	if _, comment, found := strings.Cut(text[parent.Key.End:start], "#"); found {
		lines.WriteString(l.separator() + "#" + comment)
	}
	for child := range parent.Children() {
		end := max(start, lineEnd(text, int(child.End)))
		if len(children) > 0 && child == children[0] {
			lines.WriteString(l.reindent(text[start:end], indentAt(text, int(parent.Start))))
			children = children[1:]
		}
		start = end
	}
	return lines.String()
}

func (p *Plan) prependingInFlow(gained []*syntax.Node, later *syntax.Node) Edit {
	if later.First == nil {
		return p.replacement(later, p.wholeInFlow(gained[0].Parent))
	}
	at := int(entryStart(later.First))
	l := layout{spread: startsLine(p.doc.Text, at), space: " "}
	if l.spread {
		l.indent, l.lineBreak = indentAt(p.doc.Text, at), p.layoutOf(p.doc.Root).lineBreak
	}
	var text strings.Builder
	for _, child := range gained {
		text.WriteString(p.childInFlow(child) + l.separator())
	}
	return Edit{at, at, text.String()}
}

func (p *Plan) childInFlow(child *syntax.Node) string {
	if child.Key == nil {
		return p.wholeInFlow(child)
	}
	return p.wholeInFlow(child.Key) + ": " + p.wholeInFlow(child)
}

// wholeInFlow is inFlow for any value. It is not JSON, in which 1.10 and 0755 would lose their spelling.
func (p *Plan) wholeInFlow(n *syntax.Node) string {
	switch {
	case n.Lead == n.End:
		return "null"
	case !isBlockCollection(n):
		return p.doc.Text[n.Lead:n.Start] + p.inFlow(n)
	}
	var children []string
	for child := range n.Children() {
		children = append(children, p.childInFlow(child))
	}
	opening, closing := brackets(n)
	return opening + strings.Join(children, ", ") + closing
}
