package gotemplate

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/lazy"
)

// Inline is the column of what goes on in the same line.
const Inline = math.MaxInt32

// Sequel is one of the things that a template may print next.
type Sequel struct {
	Column int
	// IsItem is set where it starts an item of a list.
	IsItem bool
	// IsGlued is set for an action that goes on in the same line, unless it prints a line break first.
	IsGlued bool
}

// IsWithin reports whether YAML takes it for a part of what has started at another.
func (s Sequel) IsWithin(other Sequel) bool {
	return s.Column > other.Column || s.Column == other.Column && s.IsItem && !other.IsItem
}

// Sequels lists what may follow an offset, whichever arms are taken. It gives nil where that is always the same text.
func Sequels(text string, way []Level, offset int) []Sequel {
	s := sequels{text: text, offset: offset}
	margins := []int{columnAt(text, offset)}
	for depth, level := range slices.Backward(way) {
		if depth < len(way)-1 {
			level.Index++ // past the branch that has just ended
		}
		margins = s.through(level.List.Nodes[level.Index:], margins)
	}
	if len(s.found) == 1 && margins == nil {
		return nil
	}
	return s.found
}

// columnAt gives Inline unless only white space is before the offset in its line.
func columnAt(text string, offset int) int {
	before := strings.TrimRight(text[:offset], " ")
	if before != "" && !strings.HasSuffix(before, "\n") {
		return Inline
	}
	return offset - len(before)
}

type sequels struct {
	text   string
	offset int
	found  []Sequel
}

// through takes the columns that the output may have reached, and gives those of the ways that print only white space.
func (s *sequels) through(nodes []parse.Node, margins []int) []int {
	for i := 0; i < len(nodes) && margins != nil; i++ {
		switch n := nodes[i].(type) {
		case *parse.TextNode:
			done := min(max(s.offset-int(n.Pos), 0), len(n.Text))
			margins = s.afterText(s.text[int(n.Pos):][done:len(n.Text)], margins)
		case *parse.TemplateNode:
			s.addAction(n, margins)
		case *parse.ActionNode:
			if len(n.Pipe.Decl) == 0 {
				s.addAction(n, margins)
			}
		default:
			margins = s.afterBranch(BranchOf(n), margins)
		}
	}
	return margins
}

func (s *sequels) afterBranch(branch *parse.BranchNode, margins []int) []int {
	if branch == nil {
		return margins
	}
	taken, otherwise := s.through(branch.List.Nodes, margins), margins
	if branch.ElseList != nil {
		otherwise = s.through(branch.ElseList.Nodes, margins)
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(taken, otherwise))))
}

func (s *sequels) afterText(text string, margins []int) []int {
	for line := range strings.Lines(text) {
		body := strings.TrimLeft(line, blank)
		isComment := strings.HasPrefix(body, "#")
		margins = indented(margins, len(line)-len(body))
		switch {
		case body != "" && !isComment:
			for _, column := range margins {
				s.found = append(s.found, Sequel{Column: column, IsItem: strings.HasPrefix(body, "- ")})
			}
			return nil
		case strings.HasSuffix(line, "\n"):
			margins = []int{0}
		}
	}
	return margins
}

func indented(margins []int, by int) (columns []int) {
	for _, column := range margins {
		columns = append(columns, column+min(by, Inline-column))
	}
	return columns
}

var indentation = lazy.Regexp(`\b(n?)indent (\d+)`)

// IndentIn gives the number after an action's indent or nindent, or -1.
func IndentIn(action string) int {
	call := indentation().FindStringSubmatch(action)
	if call == nil {
		return -1
	}
	column, _ := strconv.Atoi(call[2]) // it is all digits
	return column
}

var defineCall = lazy.Regexp(`\b(?:include|template) +"([^"]+)"`)

// DefineIn gives the name of the first define that an action calls, or "".
func DefineIn(action string) string {
	if call := defineCall().FindStringSubmatch(action); call != nil {
		return call[1]
	}
	return ""
}

// addAction takes one that may also print nothing. If it starts a line of the template, so does what it prints.
func (s *sequels) addAction(node parse.Node, margins []int) {
	start, end := Extent(s.text, int(node.Position()))
	call := indentation().FindStringSubmatch(s.text[start:end])
	for _, column := range margins {
		isGlued := column == Inline && (call == nil || call[1] != "n")
		if column == Inline {
			column = columnAt(s.text, start)
		}
		if call != nil && (call[1] == "n" || column != Inline) {
			column = IndentIn(call[0])
		}
		s.found = append(s.found, Sequel{Column: column, IsGlued: isGlued})
	}
}

// MayBePreceded reports whether an arm or an action may print right before an offset, with no literal text between.
func MayBePreceded(way []Level, offset int) bool {
	for _, level := range slices.Backward(way) {
		for i := min(level.Index, len(level.List.Nodes)-1); i >= 0; i-- {
			node := level.List.Nodes[i]
			literal, isText := node.(*parse.TextNode)
			if !isText && i < level.Index && mayPrint(node) {
				return true
			}
			if isText && !isSpaces(literal.Text[:min(max(offset-int(literal.Pos), 0), len(literal.Text))]) {
				return false
			}
		}
	}
	return false
}

func isSpaces(text []byte) bool { return len(bytes.Trim(text, " \t")) == 0 }

func mayPrint(node parse.Node) bool {
	switch n := node.(type) {
	case *parse.TextNode:
		return len(bytes.TrimSpace(n.Text)) > 0
	case *parse.ActionNode:
		return len(n.Pipe.Decl) == 0
	case *parse.TemplateNode:
		return true
	case *parse.ListNode:
		return n != nil && slices.ContainsFunc(n.Nodes, mayPrint)
	}
	branch := BranchOf(node)
	return branch != nil && (mayPrint(branch.List) || mayPrint(branch.ElseList))
}
