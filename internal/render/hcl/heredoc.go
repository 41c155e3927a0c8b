package hcl

import (
	"slices"
	"strings"

	hashicorp "github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
)

// heredoc gives the YAML documents in one. They keep its indentation, so that their offsets are those of the file.
// It fails for another expression, and for a heredoc whose lines depend on what is not known.
func (f *file) heredoc(e hclsyntax.Expression) (parts []part, isKnown bool) {
	if e == nil || !strings.HasPrefix(f.textOf(e), "<<") {
		return nil, false
	}
	whole := f.spot(e.Range())
	start := whole.Start + strings.IndexByte(whole.Text(), '\n') + 1
	end := lineStart(f.Text, whole.Start+len(strings.TrimRight(whole.Text(), "\r\n")))
	body, isKnown := masked(f.Text[start:max(start, end)])
	if !isKnown {
		return nil, false
	}

	// Terraform takes the margin off, so it may have the tabs that YAML refuses.
	margin := commonIndent(body)
	body = withMargin(body, margin, spacesFor(margin))
	for _, document := range split(body) {
		at := render.Spot{File: f.File, Start: start + document[0], End: start + document[1]}
		parts = append(parts, part{text: body[document[0]:document[1]], whole: at, trace: excerpt{at, margin}.trace})
	}
	return parts, true
}

func spacesFor(margin string) string { return strings.Repeat(" ", len(margin)) }

// withMargin changes the start of each line.
func withMargin(text, old, margin string) string {
	return strings.ReplaceAll("\n"+text, "\n"+old, "\n"+margin)[1:]
}

// split gives the start and the end of each document that is not blank.
func split(body string) (documents [][2]int) {
	separator := commonIndent(body) + "---"
	start, offset := 0, 0
	for line := range strings.Lines(body + separator) {
		content, _, _ := strings.Cut(line, "#")
		if strings.TrimRight(content, " \t\r\n") == separator {
			if strings.TrimSpace(body[start:offset]) != "" {
				documents = append(documents, [2]int{start, offset})
			}
			start = offset + len(line)
		}
		offset += len(line)
	}
	return documents
}

// masked writes each interpolation but a plain reference as "${___}" of the same length, so that its text cannot be taken for YAML.
func masked(body string) (text string, isKnown bool) {
	tokens, _ := hclsyntax.LexTemplate([]byte(body), "", hashicorp.InitialPos) // the file has been parsed
	out := []byte(body)
	depth, start := 0, 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenTemplateControl:
			return "", false
		case hclsyntax.TokenTemplateInterp:
			if depth == 0 {
				start = token.Range.Start.Byte
			}
			depth++
		case hclsyntax.TokenTemplateSeqEnd:
			depth--
			end := token.Range.End.Byte
			if depth == 0 && mayGiveLines(body, start, end) {
				return "", false
			}
			if inner := body[start+len("${") : end-len("}")]; !isReference(inner) {
				copy(out[start+len("${"):], strings.Repeat("_", len(inner)))
			}
		}
	}
	return string(out), true
}

// mayGiveLines reports whether an interpolation starts its line, or has several.
func mayGiveLines(body string, start, end int) bool {
	return strings.TrimSpace(body[lineStart(body, start):start]) == "" || strings.Contains(body[start:end], "\n")
}

func commonIndent(body string) string {
	var indents []string
	for line := range strings.Lines(body) {
		if content := strings.TrimSpace(line); content != "" {
			indents = append(indents, line[:len(line)-len(strings.TrimLeft(line, " \t"))])
		}
	}
	if indents == nil {
		return ""
	}
	return slices.MinFunc(indents, func(a, b string) int { return len(a) - len(b) })
}

// excerpt is a document whose text is that of a spot, but with spaces for its margin.
type excerpt struct {
	render.Spot
	margin string
}

func (x excerpt) within(start, end int) render.Spot {
	return render.Spot{File: x.File, Start: min(x.Start+start, x.End), End: min(x.Start+end, x.End)}
}

func (x excerpt) place(e edit.Edit) render.Edit {
	at := x.within(e.Start, e.End)
	before := x.File.Text[lineStart(x.File.Text, at.Start):at.Start]
	lines := withMargin(before+e.Text, spacesFor(x.margin), x.margin)
	return render.Edit{Spot: at, Text: lines[len(before):]}
}

func (x excerpt) trace(f render.Clue) render.Origin {
	origin := render.Origin{At: x.within(f.Start, f.End)}
	repair := render.Repair{At: origin.At, Description: f.Description, Intents: f.Intents}
	reshapes := slices.ContainsFunc(f.Intents, edit.Intent.Reshapes)
	for _, e := range f.Edits {
		touched := e.Text + f.Document.Text[e.Start:e.End]
		// A plain reference may move with its line.
		changesExpression := strings.Contains(touched, "${_") || strings.Contains(touched, "${") && !reshapes
		if changesExpression || strings.Contains(e.Text, "%{") {
			return origin
		}
		repair.Edits = append(repair.Edits, x.place(e))
	}
	if repair.Edits != nil {
		origin.Repairs = []render.Repair{repair}
	}
	return origin
}
