package report

import (
	"fmt"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// compact gives a JSON value as a person would write it on one line. A map or a list stops after about so many bytes.
func compact(value string, room int) string {
	root := new(syntax.Parser).JSON("[" + value + "]").Root
	if root == nil || root.First == nil {
		return value
	}
	return flow(root.First, room)
}

func flow(n *syntax.Node, room int) string {
	switch n.Kind {
	case syntax.Map:
		return "{" + entries(n, room-len("{}")) + "}"
	case syntax.List:
		return "[" + entries(n, room-len("[]")) + "]"
	case syntax.String:
		return bareOrQuoted(n.Text)
	}
	return n.Text
}

const (
	countRoom = len(", … 100 more")
	// minEntry is the least room in which a part of an entry is of use.
	minEntry = 24
)

// entries has those that fit, and counts the others.
func entries(n *syntax.Node, room int) string {
	var parts []string
	for child := range n.Children() {
		left := room
		if child.Next != nil {
			left -= countRoom
		}
		text := entry(child, left)
		if len(text) > left && left < minEntry {
			parts = append(parts, fmt.Sprintf("… %d more", n.Len()-len(parts)))
			break
		}
		parts = append(parts, text)
		room -= len(text + ", ")
	}
	return strings.Join(parts, ", ")
}

func entry(n *syntax.Node, room int) string {
	key := ""
	if n.Key != nil {
		key = bareOrQuoted(n.Key.Text) + ": "
	}
	text := key + flow(n, room-len(key))
	if n.IsScalar() && len(text) > room {
		return syntax.Clip(text, max(room-len("…"), minEntry))
	}
	return text
}

// bareOrQuoted quotes a string that could be taken for another type, or whose ends would not show.
func bareOrQuoted(text string) string {
	hasMarks := strings.ContainsAny(text, ` "'\,{}[]…`) || strings.HasPrefix(text, ":") || strings.HasSuffix(text, ":") || text == "->"
	if text == "" || hasMarks || syntax.Resolve(text) != syntax.String || rule.Printable(text) != text {
		return syntax.Quote(text)
	}
	return text
}
