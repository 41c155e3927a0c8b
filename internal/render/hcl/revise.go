package hcl

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/provider"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// revision turns the difference between two trees into edits of a typed resource. Tidy sees to the indentation.
type revision struct {
	typed
	edits []render.Edit
	// hasFailed is set once a change cannot be written.
	hasFailed bool
}

// revise gives nil where a comment or an expression would be lost or changed.
func (t typed) revise(before, after *syntax.Node) []render.Edit {
	r := &revision{typed: t}
	r.compare(t.root, before, after)
	if r.hasFailed || losesComment(r.edits) {
		return nil
	}
	return r.edits
}

func (r *revision) compare(p *piece, before, after *syntax.Node) {
	switch {
	case after == nil:
		r.hasFailed = true
	case syntax.Equal(before, after):
	case p.block != nil && after.Kind == syntax.Map:
		r.compareBlock(p, before, after)
	case before.First != nil && hasSameSteps(before, after):
		for old, now := before.First, after.First; old != nil; old, now = old.Next, now.Next {
			r.compare(p.parts[old.Index], old, now)
		}
	case p.value != nil:
		r.replace(p, after)
	default:
		r.hasFailed = true
	}
}

func hasSameSteps(before, after *syntax.Node) bool {
	old, now := before.First, after.First
	for old != nil && now != nil && old.Step() == now.Step() {
		old, now = old.Next, now.Next
	}
	return before.Kind == after.Kind && old == nil && now == nil
}

func (r *revision) replace(p *piece, after *syntax.Node) {
	l := literal{r.file, p.value}
	edits := l.rewrite(new(syntax.Parser).JSON(string(l.appendJSON(nil, p.value))).Root, after)
	r.edits, r.hasFailed = append(r.edits, edits...), r.hasFailed || edits == nil
}

func (r *revision) compareBlock(p *piece, before, after *syntax.Node) {
	var lines string
	for old := range before.Children() {
		switch part, now := p.parts[old.Index], after.Get(old.Name()); {
		case now == nil:
			r.remove(part)
		case part.isFilledIn && !syntax.Equal(old, now):
			lines += r.write(now, p.t)
		default:
			r.compare(part, old, now)
		}
	}
	for _, entry := range onlyIn(after, before) {
		lines += r.write(entry, p.t)
	}
	if lines != "" {
		r.insert(p, lines)
	}
}

func (r *revision) remove(p *piece) {
	if p.whole.Empty() || p.isDynamic || strings.Contains(p.JSON(), "${") {
		r.hasFailed = true
		return
	}
	r.edits = append(r.edits, render.Edit{Spot: withItsLines(r.spot(p.whole))})
}

// insert adds lines at the end of a block. One that stands on a single line is spread first.
func (r *revision) insert(p *piece, lines string) {
	opening, closing := p.block.OpenBraceRange.End.Byte, p.block.CloseBraceRange.Start.Byte
	at := render.Spot{File: r.File, Start: lineStart(r.Text, closing), End: lineStart(r.Text, closing)}
	if at.Start < opening {
		at.Start, at.End = opening, closing
		lines = "\n" + strings.TrimPrefix(strings.TrimSpace(at.Text())+"\n", "\n") + lines
	}
	r.edits = append(r.edits, render.Edit{Spot: at, Text: strings.ReplaceAll(lines, "\n", lineBreakAfter(r.Text, closing))})
}

// write gives the lines of a new argument or block.
func (r *revision) write(entry *syntax.Node, holder *schema.Type) (lines string) {
	field, name := holder.Field(entry.Name()), provider.NameOf(holder, entry.Name())
	switch {
	case field == nil, field.Type.Kind == schema.List && takesBlocks(field.Type):
		r.hasFailed = true
	case field.Type.Kind == schema.Object:
		for inner := range entry.Children() {
			lines += r.write(inner, field.Type)
		}
		return name + " {\n" + lines + "}\n"
	}
	fresh := &rewriting{literal: literal{file: r.file}, lineBreak: "\n"}
	value := fresh.value(entry, true)
	r.hasFailed = r.hasFailed || fresh.inventsUnknown
	return name + " = " + value + "\n"
}
