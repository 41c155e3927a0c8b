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

// hasInnerComment reports whether a comment lies between the parts of a value.
func hasInnerComment(doc *syntax.Document, n *syntax.Node) bool {
	if n.Style == syntax.Block && n.Kind == syntax.String {
		header, _, _ := strings.Cut(doc.Source(n), "\n")
		return strings.Contains(header, "#")
	}
	if doc.JSON || n.Kind < syntax.Map || n.Style == syntax.Alias || !strings.Contains(doc.Source(n), "#") {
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

// removals takes entries out of their collections, neighbours in one edit.
func (p *Plan) removals(entries []*syntax.Node) (edits []Edit) {
	slices.SortFunc(entries, func(a, b *syntax.Node) int { return cmp.Compare(a.Start, b.Start) })
	gone := map[*syntax.Node]bool{}
	for _, n := range entries {
		gone[n] = true
	}
	text := p.doc.Text
	for len(entries) > 0 {
		first, count := entries[0], 1
		start, end := p.removalStart(first), int(first.End)
		for ; count < len(entries) && entries[count].Parent == first.Parent; count++ {
			if skipAny(text, end, whiteSpace+",") != p.removalStart(entries[count]) {
				break
			}
			end = int(entries[count].End)
		}
		switch parent := first.Parent; {
		case parent.Style == syntax.Flow:
			edits = append(edits, removeFromFlow(text, start, end))
		case slices.Contains(entries[:count], parent.First) && !parent.HasMerge() && allGone(parent, gone):
			edits = append(edits, leaveEmpty(text, parent, start, end))
		default:
			edits = append(edits, removeSpan(text, start, end))
		}
		entries = entries[count:]
	}
	return edits
}

func allGone(parent *syntax.Node, gone map[*syntax.Node]bool) bool {
	for child := range parent.Children() {
		if !gone[child] {
			return false
		}
	}
	return true
}

func (p *Plan) removalStart(n *syntax.Node) int {
	start := int(entryStart(n))
	if n.Key == nil && n.Parent.Style == syntax.Block {
		return trimSpaceBefore(p.doc.Text, start) - len("-")
	}
	return start
}

// removeSpan takes whole lines where nothing else is on them. A comment after the span stays.
func removeSpan(text string, start, end int) Edit {
	lineStart := len(strings.TrimRight(text[:start], " \t"))
	startsLine := lineStart == 0 || text[lineStart-1] == '\n'
	after := skipAny(text, end, " \t\r")
	switch endsLine := after == len(text) || text[after] == '\n'; {
	case !endsLine:
		return Edit{start, after, ""}
	case startsLine && after < len(text):
		return Edit{lineStart, after + 1, ""}
	case startsLine:
		return Edit{len(strings.TrimRight(text[:lineStart], "\r\n")), after, ""}
	}
	// The entry follows a dash or a bracket, so the next one moves up.
	if next := skipAny(text, after, whiteSpace); next < len(text) && text[next] != '#' && text[lineStart-1] != ',' {
		return Edit{start, next, ""}
	}
	return Edit{lineStart, end, ""}
}

func removeFromFlow(text string, start, end int) Edit {
	after, before := skipAny(text, end, whiteSpace), trimSpaceBefore(text, start)
	if text[after] == ',' {
		return removeSpan(text, start, after+1)
	}
	// A comment that ends in a comma or a bracket is no part of the collection.
	if strings.Contains(text[before:start], "\n") && !strings.ContainsAny(text[max(before-2, 0):before-1], `"]}`) &&
		strings.Contains(text[strings.LastIndexByte(text[:before], '\n')+1:before], "#") {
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
