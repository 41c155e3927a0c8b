package gotemplate

import (
	"sort"
	"strings"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/lazy"
)

// BranchOf gives nil for a node that is no if, with or range.
func BranchOf(node parse.Node) *parse.BranchNode {
	switch n := node.(type) {
	case *parse.IfNode:
		return &n.BranchNode
	case *parse.WithNode:
		return &n.BranchNode
	case *parse.RangeNode:
		return &n.BranchNode
	}
	return nil
}

// Keyword is the word that starts a branch.
func Keyword(n *parse.BranchNode) string {
	return map[parse.NodeType]string{parse.NodeIf: "if", parse.NodeWith: "with", parse.NodeRange: "range"}[n.NodeType]
}

const blank = " \t\r\n"

// Span gives the text of a list: from the end of the action that opens it to the start of the one that closes it.
func Span(text string, list *parse.ListNode) (start, end int) {
	if len(list.Nodes) == 0 {
		return int(list.Pos), int(list.Pos)
	}
	start, _ = extentOf(text, list.Nodes[0])
	_, end = extentOf(text, list.Nodes[len(list.Nodes)-1])
	// A "-" in a delimiter has taken the white space out of the nodes.
	return len(strings.TrimRight(text[:start], blank)), len(text) - len(strings.TrimLeft(text[end:], blank))
}

// closing finds the end of a branch, which is no node.
var closing = lazy.Regexp(`\{\{-?\s*end\s*-?\}\}`)

func extentOf(text string, node parse.Node) (start, end int) {
	if literal, isText := node.(*parse.TextNode); isText {
		return int(literal.Pos), int(literal.Pos) + len(literal.Text)
	}
	start, end = Extent(text, int(node.Position()))
	branch := BranchOf(node)
	if branch == nil {
		return start, end
	}
	for _, list := range []*parse.ListNode{branch.List, branch.ElseList} {
		if list != nil && len(list.Nodes) > 0 {
			_, end = extentOf(text, list.Nodes[len(list.Nodes)-1])
		}
	}
	if found := closing().FindStringIndex(text[end:]); found != nil && !isChained(text, branch) {
		end += found[1]
	}
	return start, end
}

// isChained reports whether a branch goes on with an "else if", and so shares its end with that.
func isChained(text string, branch *parse.BranchNode) bool {
	if branch.ElseList == nil || len(branch.ElseList.Nodes) != 1 || BranchOf(branch.ElseList.Nodes[0]) == nil {
		return false
	}
	start, _ := Extent(text, int(branch.ElseList.Nodes[0].Position()))
	return strings.HasPrefix(strings.TrimLeft(text[start:], "{-"+blank), "else")
}

// Level is a list, with the index of the first of its nodes that does not end before an offset.
type Level struct {
	List  *parse.ListNode
	Index int
	// Branch is that whose arm the list is, or nil.
	Branch *parse.BranchNode
}

// Descend gives the lists around an offset, the outermost first.
func Descend(text string, root *parse.ListNode, offset int) []Level {
	way := []Level{{List: root}}
	for {
		p := &way[len(way)-1]
		p.Index = sort.Search(len(p.List.Nodes), func(i int) bool {
			_, end := extentOf(text, p.List.Nodes[i])
			return end > offset
		})
		inner := armAround(text, p, offset)
		if inner.List == nil {
			return way
		}
		way = append(way, inner)
	}
}

func armAround(text string, p *Level, offset int) Level {
	if p.Index == len(p.List.Nodes) || BranchOf(p.List.Nodes[p.Index]) == nil {
		return Level{}
	}
	branch := BranchOf(p.List.Nodes[p.Index])
	for _, list := range []*parse.ListNode{branch.List, branch.ElseList} {
		if list == nil {
			continue
		}
		if start, end := Span(text, list); start <= offset && offset <= end {
			return Level{List: list, Branch: branch}
		}
	}
	return Level{}
}
