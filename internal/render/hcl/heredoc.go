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

	for _, document := range split(body) {
		at := render.Spot{File: f.File, Start: start + document[0], End: start + document[1]}
		parts = append(parts, part{text: body[document[0]:document[1]], whole: at, trace: excerpt{at}.trace})
	}
	return parts, true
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
	indent := body
	for line := range strings.Lines(body) {
		if own := len(line) - len(strings.TrimLeft(line, " \t")); strings.TrimSpace(line) != "" && own < len(indent) {
			indent = line[:own]
		}
	}
	return indent
}

// excerpt is a document whose text is that of a spot.
type excerpt struct{ render.Spot }

func (x excerpt) within(start, end int) render.Spot {
	return render.Spot{File: x.File, Start: min(x.Start+start, x.End), End: min(x.Start+end, x.End)}
}

func (x excerpt) trace(f render.Fault) render.Origin {
	origin := render.Origin{At: x.within(f.Start, f.End)}
	repair := render.Repair{At: origin.At, Description: f.Description, Intents: f.Intents}
	reshapes := slices.ContainsFunc(f.Intents, edit.Intent.Reshapes)
	for _, e := range f.Edits {
		// A plain reference may move with its line.
		touched := e.Text + f.Document.Text[e.Start:e.End]
		if strings.Contains(touched, "${") && !reshapes || strings.Contains(touched, "${_") || strings.Contains(e.Text, "%{") {
			return origin
		}
		repair.Edits = append(repair.Edits, render.Edit{Spot: x.within(e.Start, e.End), Text: e.Text})
	}
	if repair.Edits != nil {
		origin.Repairs = []render.Repair{repair}
	}
	return origin
}
