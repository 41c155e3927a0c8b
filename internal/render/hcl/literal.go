package hcl

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// part is a document that is written in a file, with the way back.
type part struct {
	text string
	// whole is all of it there.
	whole render.Spot
	trace func(render.Clue) render.Origin
}

// value gives the part as a source for Helm.
func (p part) value() render.Value { return render.Derived(p.text, p.whole.File, p.trace) }

// literal is a value in HCL's own syntax. Its document is JSON.
type literal struct {
	*file
	root hclsyntax.Expression
}

func (f *file) literal(e hclsyntax.Expression) part {
	l := literal{f, e}
	return part{text: string(l.appendJSON(nil, e)), whole: f.spot(e.Range()), trace: l.trace}
}

// unknown stays the same while the text around the expression changes.
func (l literal) unknown(e hclsyntax.Expression) string {
	if text := l.textOf(e); isReference(text) {
		return "${" + text + "}"
	}
	return fmt.Sprintf("${expression_%08x}", crc32.ChecksumIEEE([]byte(strings.Join(strings.Fields(l.textOf(e)), ""))))
}

// isReference matches such as var.name, which says nothing secret and reads the same in YAML.
func isReference(text string) bool {
	return hclsyntax.ValidIdentifier(strings.ReplaceAll(text, ".", "_"))
}

func (l literal) appendJSON(out []byte, e hclsyntax.Expression) []byte {
	switch e := bare(e).(type) {
	case *hclsyntax.ObjectConsExpr:
		if entries, isKnown := l.entriesOf(e); isKnown {
			return l.appendEntries(out, entries)
		}
	case *hclsyntax.TupleConsExpr:
		out = append(out, '[')
		for _, item := range e.Exprs {
			out = append(l.appendJSON(out, item), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case *hclsyntax.TemplateExpr:
		return syntax.AppendQuoted(out, l.template(e))
	case *hclsyntax.LiteralValueExpr:
		return append(out, l.scalar(e)...)
	case *hclsyntax.UnaryOpExpr:
		number, isLiteral := e.Val.(*hclsyntax.LiteralValueExpr)
		if isLiteral && e.Op == hclsyntax.OpNegate && number.Val.Type() == cty.Number {
			return append(out, "-"+l.scalar(number)...)
		}
	}
	return syntax.AppendQuoted(out, l.unknown(bare(e)))
}

func (l literal) appendEntries(out []byte, entries []entry) []byte {
	out = append(out, '{')
	for _, e := range entries {
		out = append(syntax.AppendQuoted(out, e.key), ':')
		out = append(l.appendJSON(out, e.ValueExpr), ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), '}')
}

// scalar keeps a number's spelling, but for zeros in front, which mean nothing in HCL.
func (l literal) scalar(e *hclsyntax.LiteralValueExpr) string {
	text := l.textOf(e)
	for len(text) > 1 && text[0] == '0' && syntax.IsDigits(text[1:2]) {
		text = text[1:]
	}
	return text
}

func (l literal) template(e *hclsyntax.TemplateExpr) string {
	var text strings.Builder
	for _, part := range e.Parts {
		if literal, isLiteral := part.(*hclsyntax.LiteralValueExpr); isLiteral && literal.Val.Type() == cty.String {
			text.WriteString(literal.Val.AsString())
		} else {
			text.WriteString(l.unknown(part))
		}
	}
	return text.String()
}

type entry struct {
	key string
	hclsyntax.ObjectConsItem
}

// entriesOf gives the last of each key. An object with a key that is not known may have any field.
func (l literal) entriesOf(object *hclsyntax.ObjectConsExpr) (entries []entry, isKnown bool) {
	seen := map[string]bool{}
	for _, item := range slices.Backward(object.Items) {
		key, isKnown := l.keyOf(item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr))
		if !isKnown {
			return nil, false
		}
		if !seen[key] {
			entries = append(entries, entry{key, item})
		}
		seen[key] = true
	}
	slices.Reverse(entries)
	return entries, true
}

func (l literal) keyOf(e *hclsyntax.ObjectConsKeyExpr) (key string, isKnown bool) {
	if template, isTemplate := e.Wrapped.(*hclsyntax.TemplateExpr); isTemplate {
		key = l.template(template)
		return key, !strings.Contains(key, "${")
	}
	key = l.textOf(e)
	return key, !e.ForceNonLiteral && (hclsyntax.ValidIdentifier(key) || syntax.IsDigits(key))
}

// find gives what a node of the document is written as. The key is nil unless it is an entry.
func (l literal) find(n *syntax.Node) hclsyntax.ObjectConsItem {
	if n.Parent == nil {
		return hclsyntax.ObjectConsItem{ValueExpr: l.root}
	}
	holder := bare(l.find(n.Parent).ValueExpr)
	if list, isList := holder.(*hclsyntax.TupleConsExpr); isList {
		return hclsyntax.ObjectConsItem{ValueExpr: list.Exprs[n.Index]}
	}
	entries, _ := l.entriesOf(holder.(*hclsyntax.ObjectConsExpr))
	return entries[n.Index].ObjectConsItem
}

func (l literal) trace(f render.Clue) render.Origin {
	origin := render.Origin{At: l.spotOf(f.Node)}
	if f.Edits == nil {
		return origin
	}
	origin.Repairs = f.RepairBy(origin.At, l.rewrite(f.Document.Root, f.Wanted()))
	return origin
}

// spotOf points at the key of a large value, or else at its bracket.
func (l literal) spotOf(n *syntax.Node) render.Spot {
	isKey := n.IsKey()
	if isKey {
		n = n.Parent
	}
	written := l.find(n)
	switch {
	case written.KeyExpr != nil && (isKey || n.First != nil):
		return l.spot(written.KeyExpr.Range())
	case n.First != nil:
		return l.spot(written.ValueExpr.StartRange())
	}
	return l.spot(written.ValueExpr.Range())
}
