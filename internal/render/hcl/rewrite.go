package hcl

import (
	"slices"
	"strings"

	hashicorp "github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// rewriting turns the difference between two trees into edits of a literal. Tidy sees to the indentation.
type rewriting struct {
	literal
	edits []render.Edit
	// leaving has the entries that their objects lose, and arriving the new ones for each object that grows.
	leaving  []*syntax.Node
	arriving [][]*syntax.Node
	growing  []*syntax.Node
	// replaced pairs the values that are written anew.
	replaced [][2]*syntax.Node

	// earlier has the old values by their JSON, so that a value which moves keeps its text.
	earlier map[string]*syntax.Node
	// carried has the entries whose comments have gone along to a new place.
	carried map[*syntax.Node]bool
	// inventsUnknown is set where a new text holds what only an expression can give.
	inventsUnknown bool
	// lineBreak is that of the literal's last line.
	lineBreak string
}

// rewrite gives nil where a comment or an expression would be lost or changed.
func (l literal) rewrite(before, after *syntax.Node) []render.Edit {
	if after == nil || strings.Count(after.JSON(), "${") < strings.Count(before.JSON(), "${") {
		return nil
	}
	r := &rewriting{literal: l, earlier: map[string]*syntax.Node{}, carried: map[*syntax.Node]bool{}}
	r.lineBreak = lineBreakAfter(l.Text, l.find(before).ValueExpr.Range().End.Byte)
	r.compare(before, after)
	r.remember(before)

	for _, pair := range r.replaced {
		at := l.spot(l.find(pair[0]).ValueExpr.Range())
		r.edits = append(r.edits, render.Edit{Spot: at, Text: r.value(pair[1], strings.Contains(at.Text(), "\n"))})
	}
	for i, object := range r.growing {
		r.add(object, r.arriving[i])
	}
	for _, gone := range r.leaving {
		r.edits = append(r.edits, render.Edit{Spot: r.spanOf(gone)})
	}

	if r.inventsUnknown || losesComment(r.edits) {
		return nil
	}
	return r.edits
}

// remember lets what leaves its place win over an equal value that stays.
func (r *rewriting) remember(root *syntax.Node) {
	for n := range root.All() {
		if strings.Contains(n.Text, "${") {
			r.earlier[n.JSON()] = n
		}
	}
	displaced := slices.Clone(r.leaving)
	for _, pair := range r.replaced {
		displaced = append(displaced, pair[0])
	}
	for _, value := range displaced {
		for n := range value.All() {
			r.earlier[n.JSON()] = n
		}
	}
}

func (r *rewriting) compare(before, after *syntax.Node) {
	switch {
	case before.Kind == syntax.Map && after.Kind == syntax.Map:
		r.compareObjects(before, after)
	case before.Kind == syntax.List && after.Kind == syntax.List && before.Len() == after.Len():
		for old, item := before.First, after.First; old != nil; old, item = old.Next, item.Next {
			r.compare(old, item)
		}
	case !syntax.Equal(before, after):
		r.replaced = append(r.replaced, [2]*syntax.Node{before, after})
	}
}

func (r *rewriting) compareObjects(before, after *syntax.Node) {
	leaving, arriving := onlyIn(before, after), onlyIn(after, before)
	isRenamed := len(leaving) == 1 && len(arriving) == 1 && leaving[0].Index == arriving[0].Index && leaving[0].Kind == arriving[0].Kind
	isOnOneLine := !strings.Contains(r.textOf(r.find(before).ValueExpr), "\n")
	switch {
	case isRenamed:
		r.edits = append(r.edits, render.Edit{Spot: r.spotOf(leaving[0].Key), Text: keyText(arriving[0].Name())})
		r.compare(leaving[0], arriving[0])
	case isOnOneLine && len(leaving)+len(arriving) > 0:
		r.replaced = append(r.replaced, [2]*syntax.Node{before, after})
		return
	default:
		r.leaving = append(r.leaving, leaving...)
		r.growing, r.arriving = append(r.growing, before), append(r.arriving, arriving)
	}

	counterparts := after.Finder()
	for old := range before.Children() {
		if entry := counterparts.Get(old.Name()); entry != nil {
			r.compare(old, entry)
		}
	}
}

func onlyIn(object, other *syntax.Node) (entries []*syntax.Node) {
	others := other.Finder()
	for entry := range object.Children() {
		if others.Get(entry.Name()) == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

func lineBreakAfter(text string, offset int) string {
	rest, _, _ := strings.Cut(text[offset:], "\n")
	if strings.HasSuffix(rest, "\r") {
		return "\r\n"
	}
	return "\n"
}

// add puts new entries before an object's closing brace.
func (r *rewriting) add(object *syntax.Node, entries []*syntax.Node) {
	if entries == nil {
		return
	}
	brace := bare(r.find(object).ValueExpr).Range().End.Byte - len("}")
	at, text := len(strings.TrimRight(r.Text[:brace], " \t")), r.lines(entries)
	if r.Text[at-1] != '\n' {
		text = r.lineBreak + text
	}
	r.edits = append(r.edits, render.Edit{Spot: render.Spot{File: r.File, Start: at, End: at}, Text: text})
}

// lines writes entries, each with the comments that it had.
func (r *rewriting) lines(entries []*syntax.Node) (text string) {
	for _, entry := range entries {
		line := keyText(entry.Name()) + " = " + r.value(entry, true)
		old := r.earlier[entry.JSON()]
		if slices.Contains(r.leaving, old) && !r.carried[old] {
			r.carried[old] = true
			above, _, after := r.commentsOf(old)
			line = above.Text() + line + after.Text()
		}
		text += line + r.lineBreak
	}
	return text
}

// value writes a new object with an entry to a line, if it is to be spread.
func (r *rewriting) value(n *syntax.Node, isSpread bool) string {
	if old := r.earlier[n.JSON()]; old != nil {
		return r.textOf(r.find(old).ValueExpr)
	}
	if n.Kind == syntax.String {
		r.inventsUnknown = r.inventsUnknown || strings.Contains(n.Text, "${")
		return quote(n.Text)
	}
	if n.First == nil {
		return n.JSON()
	}
	if n.Kind == syntax.Map && isSpread {
		return "{" + r.lineBreak + r.lines(slices.Collect(n.Children())) + "}"
	}

	var parts []string
	for child := range n.Children() {
		text := r.value(child, isSpread)
		if n.Kind == syntax.Map {
			text = keyText(child.Name()) + " = " + text
		}
		parts = append(parts, text)
	}
	if n.Kind == syntax.Map {
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func quote(text string) string { return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }

func keyText(key string) string {
	// At the start of an object, "for" would begin a loop.
	if hclsyntax.ValidIdentifier(key) && key != "for" {
		return key
	}
	return quote(key)
}

// commentsOf gives the lines of comments right above an entry, the entry with its comma, and the comment at the end of its line.
func (r *rewriting) commentsOf(entry *syntax.Node) (above, own, after render.Spot) {
	written := r.find(entry)
	own = r.spot(hashicorp.RangeBetween(written.KeyExpr.Range(), written.ValueExpr.Range()))
	if rest := strings.TrimLeft(r.Text[own.End:], " \t"); strings.HasPrefix(rest, ",") {
		own.End = len(r.Text) - len(rest) + len(",")
	}

	after = render.Spot{File: r.File, Start: own.End, End: own.End}
	if rest, _, _ := strings.Cut(r.Text[own.End:], "\n"); isComment(rest) {
		after.End += len(strings.TrimSuffix(rest, "\r"))
	}

	start := lineStart(r.Text, own.Start)
	above = render.Spot{File: r.File, Start: start, End: start}
	isFirstOnLine := strings.TrimSpace(r.Text[start:own.Start]) == ""
	for isFirstOnLine && isComment(r.Text[lineStart(r.Text, above.Start-1):above.Start]) {
		above.Start = lineStart(r.Text, above.Start-1)
	}
	return above, own, after
}

func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

func isComment(text string) bool {
	text = strings.TrimLeft(text, " \t")
	return strings.HasPrefix(text, "#") || strings.HasPrefix(text, "//")
}

// spanOf gives what goes when an entry does.
func (r *rewriting) spanOf(entry *syntax.Node) render.Spot {
	above, span, after := r.commentsOf(entry)
	if !r.carried[entry] {
		return withItsLines(span)
	}
	span.End = after.End
	lines := withItsLines(span)
	if lines != span {
		lines.Start = above.Start
	}
	return lines
}

// withItsLines widens a spot to them, if nothing else is on them.
func withItsLines(at render.Spot) render.Spot {
	text := at.File.Text
	start := lineStart(text, at.Start)
	rest, _, _ := strings.Cut(text[at.End:], "\n")
	if strings.TrimSpace(text[start:at.Start]+rest) == "" {
		at.Start, at.End = start, at.End+len(rest)+len("\n")
	}
	return at
}

func losesComment(edits []render.Edit) bool {
	count := 0
	for _, e := range edits {
		count += countComments(e.Text) - countComments(e.Spot.Text())
	}
	return count < 0
}

func countComments(text string) (count int) {
	tokens, _ := hclsyntax.LexConfig([]byte(text), "", hashicorp.InitialPos) // a piece need not be valid alone
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComment {
			count++
		}
	}
	return count
}
