package helm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// match is the value that a node of the output comes from.
type match struct {
	value *Value
	// isKey is set where the node is that value's key.
	isKey bool
	// isWhole is set where it is all of the node, and keepsType where it was written as YAML or JSON and not just printed.
	isWhole, keepsType bool
	// line is set in place of those where the value is a text of many lines, and the node is on that one.
	line render.Spot
}

func (m match) isFound() bool { return m.value != nil && m.value.Doc != nil }

func (m match) isRetyped() bool {
	return m.value.IsNumber() && m.value.Printed() != m.value.Spelling()
}

// isWholeValue reports whether the node is just one value of a file, and not its key.
func (m match) isWholeValue() bool { return m.isFound() && m.isWhole && !m.isKey }

// isNullInLoop reports whether the value is a chart's own null that an action prints without naming it, and so would not miss.
func (m match) isNullInLoop(action render.Spot) bool {
	return m.value.Kind == syntax.Null && !m.value.Given && m.value.Key != nil && !strings.Contains(action.Text(), m.value.Name())
}

func (m match) spot() render.Spot {
	switch {
	case m.line.File != nil:
		return m.line
	case m.isKey:
		return m.value.KeyValue().Spot()
	}
	return m.value.Spot()
}

func (t tracing) match() match {
	n := t.Node
	if n.Kind == syntax.Absent {
		return match{}
	}
	found := t.trailOf(n, true)
	action := found.onlyAction()
	if action != nil {
		entry := n
		if n.IsKey() {
			entry = n.Parent
		}
		if m := t.matchStructure(entry, action); m.value != nil {
			m.isKey = m.isKey || n.IsKey() && m.line.File == nil
			return m
		}
	}
	if n.Kind >= syntax.Map {
		return match{}
	}
	return t.matchText(found.spans)
}

// matchStructure is for a node within what toYaml or its like has written.
func (t tracing) matchStructure(entry *syntax.Node, action *span) match {
	steps := t.stepsWithin(entry, action)
	if len(steps) == 0 && entry.Kind < syntax.Map {
		return match{}
	}
	reads := t.readsOf(action.piece)
	for _, read := range reads {
		if value := read.Find(steps); value != nil && resembles(value, entry) {
			return match{value: value, isWhole: true, keepsType: true}
		}
	}
	// A function such as merge, omit or concat has moved it.
	var best match
	longest := 0
	for _, read := range reads {
		if line := t.lineIn(read); line.File != nil {
			return match{value: read, line: line}
		}
		for _, value := range read.Tree() {
			length := sharedKeys(value.Node, entry)
			if length == 0 || !resembles(value, entry) {
				continue
			}
			winsTie := length == longest && value.Given && !best.value.Given
			if length > longest || winsTie {
				best, longest = match{value: value, isWhole: true, keepsType: true}, length
			}
		}
	}
	return best
}

// stepsWithin gives the path to an entry from the start of what an action printed.
func (t tracing) stepsWithin(entry *syntax.Node, action *span) (steps []string) {
	start := int32(action.start - t.base)
	isWithin := func(n *syntax.Node) bool {
		if n.Key != nil {
			return n.Key.Start >= start
		}
		return n.Start > start // after its dash
	}
	for n := entry; n.Parent != nil && isWithin(n); n = n.Parent {
		step := n.Name()
		if n.Key == nil {
			first := n.Parent.First
			for !isWithin(first) {
				first = first.Next
			}
			step = strconv.Itoa(int(n.Index - first.Index))
		}
		steps = append(steps, step)
	}
	slices.Reverse(steps)
	return steps
}

func resembles(value *Value, n *syntax.Node) bool {
	switch {
	case n.Kind >= syntax.Map || value.Kind >= syntax.Map:
		return n.Kind == value.Kind
	case value.Kind == syntax.String && strings.Contains(value.Text, "{{"):
		return true // tpl may turn it into anything
	}
	return syntax.Equal(value.Node, n) || value.Printed() == Printed(n)
}

// sharedKeys counts the steps upwards in which two nodes agree. Items agree if they are equal.
func sharedKeys(a, b *syntax.Node) (count int) {
	hasParent := func(n *syntax.Node) bool { return n != nil && n.Parent != nil }
	for ; hasParent(a) && hasParent(b); a, b = a.Parent, b.Parent {
		if a.Name() != b.Name() || a.Key == nil && !syntax.Equal(a, b) {
			break
		}
		count++
	}
	return count
}

// lineIn finds the fault's line in a value that is a text of YAML, and gives the fault's place there.
func (t tracing) lineIn(value *Value) render.Spot {
	if value.Doc == nil || value.Kind != syntax.String || value.Style != syntax.Block {
		return render.Spot{}
	}
	text := t.Document.Text
	start := strings.LastIndexByte(text[:t.Start], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	body := strings.TrimSpace(line)
	column := t.Start - start - strings.Index(line, body)
	offset := int(value.Start)
	for written := range strings.Lines(value.Doc.Source(value.Node)) {
		if strings.TrimSpace(written) == body {
			at := offset + strings.Index(written, body) + column
			return value.Doc.Spot(at, at+min(t.End-t.Start, len(body)-column))
		}
		offset += len(written)
	}
	return render.Spot{}
}

// matchText is for a scalar that actions have printed, or a part of it.
func (t tracing) matchText(spans []span) (best match) {
	bestRank := 0
	for _, s := range spans {
		reads := t.readsOf(s.piece)
		for _, read := range reads {
			for _, value := range read.Tree() {
				m, rank := t.rank(value, s.piece, value == read, len(reads) == 1 && len(spans) == 1)
				if rank > 0 && value.Given {
					rank++
				}
				if rank > bestRank {
					source := t.Spot(s.piece.Site).Text()
					m.keepsType = strings.Contains(source, "toYaml") || strings.Contains(source, "toJson")
					best, bestRank = m, rank
				}
			}
		}
	}
	return best
}

// rank says how well a value explains the fault's node. One that the action names itself counts for more than one below that.
func (t tracing) rank(value *Value, piece *execute.Piece, isNamed, isOnly bool) (match, int) {
	n, text := t.Node, value.Printed()
	isSame := value.Kind < syntax.Map && (text == n.Str() || value.IsScalar() && syntax.Equal(value.Node, n))
	isPart := text != "" && strings.Contains(piece.Printed, text) && strings.Contains(n.Str(), text)
	switch {
	case isSame && isNamed:
		return match{value: value, isWhole: true}, 12
	case isNamed && value.Key != nil && value.Name() == n.Str():
		return match{value: value, isWhole: true, isKey: true}, 10
	case isSame && text != "":
		return match{value: value, isWhole: true}, 8
	case isNamed && isPart && isOdd(text):
		return match{value: value}, 6
	case isNamed && isPart:
		return match{value: value}, 4
	case isNamed && isOnly && text != "":
		return match{value: value}, 2 // a function has changed it
	}
	return match{}, 0
}
