package helmfile

import (
	"slices"
	"sort"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
	"github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// printed is a template's output, with the way back.
type printed struct {
	template
	execute.Response
	// included has the files that it has read.
	included []*render.File
}

// documents parses the output. A place in those leads to the template, or to the value that it has printed.
func (p *printed) documents() (roots []render.Value) {
	for offset, piece := range syntax.Pieces(p.Text) {
		roots = append(roots, render.Derived(p.Text[offset:][:piece.Size], p.at.File, func(f render.Clue) render.Origin { return p.trace(offset, f) }))
	}
	return roots
}

// isSure reports whether the output is just what helmfile gets.
func (p *printed) isSure() bool { return !p.HasGaps && !execute.IsUnknown(p.Text) }

// over gives the pieces that have printed a range. For an empty one, it is the piece that it lies in.
func (p *printed) over(start, end int) []execute.Piece {
	first := sort.Search(len(p.Pieces), func(i int) bool { return p.Pieces[i].Output > start })
	beyond := sort.Search(len(p.Pieces), func(i int) bool { return p.Pieces[i].Output >= end })
	return p.Pieces[max(first-1, 0):max(beyond, first)]
}

// spotOf gives the part of a text that has printed a range, or the whole of an action.
func (p *printed) spotOf(piece execute.Piece, start, end int) render.Spot {
	from, to := piece.Start, piece.End
	if !piece.IsAction {
		from, to = min(from+max(start-piece.Output, 0), to), min(from+max(end-piece.Output, 0), to)
	}
	return render.Spot{File: p.at.File, Start: p.at.Start + from, End: p.at.Start + to}
}

func (p *printed) trace(base int, f render.Clue) render.Origin {
	start, end := base+f.Start, base+f.End
	pieces := p.over(start, end)
	if len(pieces) == 0 {
		return render.Origin{At: lineAt(p.at.File, p.at.Start)}
	}
	at := p.spotOf(pieces[0], start, end)
	if last := p.spotOf(pieces[len(pieces)-1], start, end); last.End > at.End && !strings.Contains(at.File.Text[at.End:last.End], "\n") {
		at.End = last.End
	}
	actions := slices.DeleteFunc(slices.Clone(pieces), func(piece execute.Piece) bool { return !piece.IsAction })
	if len(actions) == 1 {
		if origin, isFound := p.throughAction(p.spotOf(actions[0], 0, 0), len(pieces) == 1, f); isFound {
			return origin
		}
	}
	return render.Origin{At: at, Spelling: p.spellingOf(f.Node, len(actions) > 0), Repairs: f.RepairBy(at, p.inText(base, f.Edits))}
}

// spellingOf gives the author's text of a number or a boolean. Where an action has printed it, any value that is spelled otherwise may be the one.
func (p *printed) spellingOf(n *syntax.Node, isPrinted bool) string {
	if n == nil || !n.IsScalar() || n.Kind == syntax.String {
		return ""
	}
	if !isPrinted {
		return n.Text
	}
	for _, candidate := range p.candidates(n.Text) {
		if spelling := candidate.at.Spelling(); spelling != n.Text {
			return spelling
		}
	}
	return n.Text
}

// inText places edits of the output in the template. It gives nil unless each lies within one text.
func (p *printed) inText(base int, edits []edit.Edit) (placed []render.Edit) {
	for _, e := range edits {
		start, end := base+e.Start, base+e.End
		pieces := p.over(start, end)
		if len(pieces) != 1 || pieces[0].IsAction {
			return nil
		}
		placed = append(placed, render.Edit{Spot: p.spotOf(pieces[0], start, end), Text: e.Text})
	}
	return placed
}

// keepsTypes matches an action that prints a string so that it stays one.
var keepsTypes = lazy.Regexp(`\b(?:s?quote|toYaml|to\w*Json)\b`)

// throughAction finds the value that an action has printed. The action is to blame where it has given that another type.
func (p *printed) throughAction(action render.Spot, isAlone bool, f render.Clue) (origin render.Origin, isFound bool) {
	source := p.sourceOf(action.Text(), f.Node)
	if source.Node == nil {
		return origin, false
	}
	isRetyped := f.Node.IsScalar() && !f.Node.IsKey() && isString(source.Node) != (f.Node.Kind == syntax.String)
	spelling, wantsString := wantedString(f)
	needsQuotes := wantsString && isAlone && !keepsTypes().MatchString(action.Text())
	if origin = source.Trace(f); isRetyped {
		origin = render.Origin{At: action}
	}
	if !needsQuotes {
		return origin, true
	}
	_, pipeEnd := gotemplate.Pipeline(action.Text())
	edits := []render.Edit{{Spot: render.Spot{File: action.File, Start: action.Start + pipeEnd, End: action.Start + pipeEnd}, Text: " | quote"}}
	if spelling != f.Node.Text {
		edits = append(edits, source.Doc.Edits(edit.SetString(source.Node, spelling))...)
	}
	origin.Repairs = f.RepairBy(action, edits)
	return origin, true
}

func isString(n *syntax.Node) bool {
	_, is := execute.Scalar(n).(string)
	return is
}

// wantedString gives the new text of a number or a boolean that a repair would put in quotes.
func wantedString(f render.Clue) (text string, isWanted bool) {
	text, isWanted = f.WantedText()
	return text, isWanted && f.Node.IsScalar() && f.Node.Kind != syntax.String && syntax.Resolve(text) != syntax.String
}
