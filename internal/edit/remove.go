package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

const whiteSpace = " \t\r\n"

func trimSpaceBefore(text string, i int) int { return len(strings.TrimRight(text[:i], whiteSpace)) }

func skipAny(text string, i int, set string) int {
	return len(text) - len(strings.TrimLeft(text[i:], set))
}

func entryStart(n *syntax.Node) int32 {
	if n.Key != nil {
		return n.Key.Lead
	}
	return n.Lead
}

func hasCommentAfterKey(doc *syntax.Document, n *syntax.Node) bool {
	return n.Key != nil && n.Key.End < n.Start && strings.Contains(doc.Text[n.Key.End:n.Start], "#")
}

// hasInnerComment reports whether a comment lies between the parts of a value.
func hasInnerComment(doc *syntax.Document, n *syntax.Node) bool {
	if n.Style == syntax.Block && n.Kind == syntax.String {
		header, _, _ := strings.Cut(doc.Source(n), "\n")
		return strings.Contains(header, "#")
	}
	hasParts := n.Kind >= syntax.Map && n.Style != syntax.Alias
	if doc.JSON || !hasParts || !strings.Contains(doc.Source(n), "#") {
		return false
	}
	done := n.Start
	for child := range n.Children() {
		if child.IsMerged() || strings.Contains(doc.Text[done:max(done, child.Start)], "#") || hasInnerComment(doc, child) {
			return true
		}
		done = child.End
	}
	return strings.Contains(doc.Text[done:n.End], "#")
}

// removals takes entries out of their collections, neighbours in one edit. What a map
// gains takes the place of the first that it loses, and is then deleted from added.
func (p *Plan) removals(leaving []Intent, added additions) (edits []Edit) {
	slices.SortFunc(leaving, func(a, b Intent) int { return cmp.Compare(a.node.Start, b.node.Start) })
	gone := map[*syntax.Node]bool{}
	for _, in := range leaving {
		gone[in.node] = true
	}
	text := p.doc.Text
	for len(leaving) > 0 {
		first, parent := leaving[0].node, leaving[0].node.Parent
		count, start, end := p.neighbours(leaving)
		// A comment that stays must not seem to be about a new entry.
		leavesComment := slices.ContainsFunc(leaving[:count], p.leavesComment) && !allGone(parent, gone)
		switch {
		case added[parent] != nil && !leavesComment:
			edits = append(edits, Edit{start, end, p.layoutOf(parent).entries(added[parent])})
			delete(added, parent)
		case parent.Style == syntax.Flow:
			edits = append(edits, removeFromFlow(text, start, end))
		case first == parent.First && !parent.HasMerge() && allGone(parent, gone):
			edits = append(edits, leaveEmpty(text, parent, start, end))
		default:
			edits = append(edits, removeSpan(text, start, end))
		}
		leaving = leaving[count:]
	}
	return edits
}

func (p *Plan) leavesComment(in Intent) bool {
	if in.action != remove || in.node.Key == nil {
		return false
	}
	start, end := p.wholeSpan(in.node)
	return start < int(entryStart(in.node)) || end > int(in.node.End)
}

// neighbours counts the entries at the start of a list that follow each other in the text, and gives their span.
func (p *Plan) neighbours(leaving []Intent) (count, start, end int) {
	start, end = p.removalSpan(leaving[0])
	for count = 1; count < len(leaving); count++ {
		nextStart, nextEnd := p.removalSpan(leaving[count])
		isSibling := leaving[count].node.Parent == leaving[0].node.Parent
		if !isSibling || skipAny(p.doc.Text, end, whiteSpace+",") != nextStart {
			break
		}
		end = nextEnd
	}
	return count, start, end
}

func allGone(parent *syntax.Node, gone map[*syntax.Node]bool) bool {
	for child := range parent.Children() {
		if !gone[child] {
			return false
		}
	}
	return true
}

func (p *Plan) removalSpan(in Intent) (start, end int) {
	n := in.node
	switch {
	case in.action == move:
		return p.wholeSpan(n)
	case n.Key == nil && n.Parent.Style == syntax.Block:
		return trimSpaceBefore(p.doc.Text, int(n.Lead)) - len("-"), int(n.End)
	}
	return int(entryStart(n)), int(n.End)
}

// wholeSpan is an entry with its comments: those right above it, and the one at the end of its last line.
func (p *Plan) wholeSpan(entry *syntax.Node) (start, end int) {
	text := p.doc.Text
	start, end = int(entryStart(entry)), int(entry.End)
	if entry.Parent.Style != syntax.Block {
		return start, end
	}
	if after := skipAny(text, end, " \t"); strings.HasPrefix(text[after:], "#") {
		end = lineEnd(text, after)
	}
	indent := text[lineStart(text, start):start]
	for strings.TrimSpace(indent) == "" && lineStart(text, start) > 0 {
		above := lineStart(text, lineStart(text, start)-1)
		if !strings.HasPrefix(text[above:], indent+"#") {
			break
		}
		start = above + len(indent)
	}
	return start, end
}

func (p *Plan) wholeText(entry *syntax.Node) string {
	start, end := p.wholeSpan(entry)
	return p.doc.Text[start:end]
}

func lineStart(text string, i int) int { return strings.LastIndexByte(text[:i], '\n') + 1 }

// lineEnd is before the line break.
func lineEnd(text string, i int) int {
	line, _, _ := strings.Cut(text[i:], "\n")
	return i + len(strings.TrimSuffix(line, "\r"))
}

// removeSpan takes whole lines where nothing else is on them. A comment after the span stays.
func removeSpan(text string, start, end int) Edit {
	before := len(strings.TrimRight(text[:start], " \t"))
	after := skipAny(text, end, " \t\r")
	startsLine := before == 0 || text[before-1] == '\n'
	endsLine := after == len(text) || text[after] == '\n'
	switch {
	case !endsLine:
		return Edit{start, after, ""}
	case startsLine && after < len(text):
		return Edit{before, after + 1, ""}
	case startsLine:
		return Edit{len(strings.TrimRight(text[:before], "\r\n")), after, ""}
	}
	// The entry follows a dash or a bracket, so the next one moves up.
	next := skipAny(text, after, whiteSpace)
	if next < len(text) && text[next] != '#' && text[before-1] != ',' {
		return Edit{start, next, ""}
	}
	return Edit{before, end, ""}
}

func removeFromFlow(text string, start, end int) Edit {
	after, before := skipAny(text, end, whiteSpace), trimSpaceBefore(text, start)
	if text[after] == ',' {
		return removeSpan(text, start, after+1)
	}
	// A comment that ends in a comma or a bracket is no part of the collection.
	isOnLineAbove := strings.Contains(text[before:start], "\n")
	followsValue := strings.ContainsAny(text[max(before-2, 0):before-1], `"]}`)
	if isOnLineAbove && !followsValue && strings.Contains(text[lineStart(text, before):before], "#") {
		return removeSpan(text, start, end)
	}
	if text[before-1] == ',' {
		return Edit{before - 1, end, ""}
	}
	if text[after] != '#' {
		return Edit{before, after, ""}
	}
	return removeSpan(text, start, end)
}

// leaveEmpty writes brackets, since nothing at all would read as null.
func leaveEmpty(text string, parent *syntax.Node, start, end int) Edit {
	empty := "{}"
	if parent.Kind == syntax.List {
		empty = "[]"
	}
	switch before := trimSpaceBefore(text, start); {
	case parent.Key != nil && before == int(parent.Key.End)+1:
		return Edit{before, end, " " + empty}
	case parent.Key != nil && parent.Kind == syntax.List:
		empty = "  " + empty // a dash may stand as far left as the key, and a bracket may not
	}
	return Edit{start, end, empty}
}
