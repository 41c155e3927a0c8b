package engine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// extent is the text to point at. For a large value, or one that is not written, that is its key.
func (f fault) extent(doc *syntax.Document) (start, end int) {
	n := f.Node
	if n.Start == n.End || n.First != nil && n.Style != syntax.Alias {
		switch {
		case n.Key != nil:
			n = n.Key
		case n.Kind == syntax.Map && n.First.Key.Start >= n.Start:
			n = n.First.Key
		default:
			return int(n.Start), min(int(n.Start)+min(1, n.Len()), len(doc.Text))
		}
	}
	end = min(int(n.End), len(doc.Text))
	for end < len(doc.Text) && !utf8.RuneStart(doc.Text[end]) && end < int(n.End)+utf8.UTFMax {
		end++
	}
	return int(n.Start), end
}

func (f fault) path(doc *syntax.Document) string {
	path := []byte(doc.Path(f.object.Node, f.Node))
	for _, key := range f.Missing {
		path = syntax.AppendKey(path, key)
	}
	return string(path)
}

// locate makes findings of faults. A plan, if given, is of the same faults.
func (w *worker) locate(findings []Finding, doc *syntax.Document, origin syntax.Position, faults []fault, plan *edit.Plan) []Finding {
	first, template := len(findings), strings.Clone(helmSource(doc.Text))
	findings = slices.Grow(findings, len(faults))
	places := make([]place, 0, 2*len(faults))
	var ofObject Finding
	for i, f := range faults {
		if i == 0 || f.object != faults[i-1].object {
			ofObject = Finding{
				File:     w.in.Name,
				Kind:     shown(decode.Lookup(f.object.Node, "kind"), f.object.Kind),
				Name:     shown(f.object.Node.At("metadata", "name"), f.object.Name()),
				Template: cmp.Or(template, helm4Source(f.object)),
			}
		}
		findings = append(findings, ofObject)
		finding := &findings[len(findings)-1]
		finding.Path, finding.Rule, finding.Severity, finding.Message = f.path(doc), f.Rule.Name, f.Severity, f.Message
		start, end := f.extent(doc)
		if places = finding.want(places, start, end); f.Other != nil {
			places = append(places, place{int(f.Other.Start), &finding.otherLine, new(int)})
		}
		if !w.verdict.secret {
			finding.Excerpt = excerpt(doc.Text, start, end)
		}
		if f.Fix == nil || plan != nil && plan.Status[i] == edit.Impossible {
			continue
		}
		finding.Fix = &Fix{Safety: f.Fix.Safety, Description: strings.Clone(f.Fix.Description)}
		if w.ListEdits && plan != nil && !w.verdict.secret {
			edits := plan.Edits(i)
			finding.Fix.Edits = make([]Edit, len(edits))
			for j, e := range edits {
				finding.Fix.Edits[j].Text = strings.Clone(e.Text)
				places = finding.Fix.Edits[j].want(places, e.Start, e.End)
			}
		}
	}
	fill(places, doc.Text, origin)
	slices.SortStableFunc(findings[first:], func(a, b Finding) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return findings
}

// shown gives an object's kind or name for a report.
func shown(from *syntax.Node, text string) string {
	const longestName = 320
	if from.IsSecret() && text != "" {
		return syntax.Hidden
	}
	return strings.Clone(syntax.Clip(text, longestName))
}

func helm4Source(o Object) string {
	return strings.Clone(o.Node.At("metadata", "annotations", "postrenderer.helm.sh/postrender-filename").Str())
}

// place is an offset whose line and column are wanted.
type place struct {
	offset       int
	line, column *int
}

func (s *Span) want(places []place, start, end int) []place {
	return append(places, place{start, &s.Line, &s.Column}, place{end, &s.EndLine, &s.EndColumn})
}

// fill goes through the text once, however many places there are.
func fill(places []place, text string, at syntax.Position) {
	slices.SortFunc(places, func(a, b place) int { return a.offset - b.offset })
	done := 0
	for _, p := range places {
		at, done = at.After(text[done:p.offset]), p.offset
		*p.line, *p.column = at.Line, at.Column
	}
}

func excerpt(text string, start, end int) Excerpt {
	const room = 80
	before := text[max(start-room, 0):start]
	if i := strings.LastIndexByte(before, '\n'); i >= 0 || start <= room {
		before = strings.TrimPrefix(before[i+1:], "\ufeff")
	} else {
		before = "…" + strings.ToValidUTF8(before[room/2:], "")
	}
	rest, _, ended := strings.Cut(text[start:min(start+room, len(text))], "\n")
	if rest = strings.TrimSuffix(rest, "\r"); !ended && start+room < len(text) {
		rest = strings.ToValidUTF8(rest, "") + "…"
	}
	line := strings.Clone(before + rest)
	marked := len(before) + min(end-start, len(rest))
	return Excerpt{line[:len(before)], line[len(before):marked], line[marked:]}
}

// shift moves a position that counts from origin into the whole input.
func shift(p, origin syntax.Position) syntax.Position {
	if p.Line == 1 {
		p.Column += origin.Column - 1
	}
	p.Line += origin.Line - 1
	return p
}

func (s *Span) shift(origin syntax.Position) {
	start, end := shift(syntax.Position{Line: s.Line, Column: s.Column}, origin), shift(syntax.Position{Line: s.EndLine, Column: s.EndColumn}, origin)
	*s = Span{start.Line, start.Column, end.Line, end.Column}
}

// finish puts a chunk's findings in their place, now that it is known where the chunk starts.
func (o *outcome) finish(origin syntax.Position) {
	for _, findings := range [][]Finding{o.Findings, o.Repairs} {
		for i := range findings {
			f := &findings[i]
			if f.shift(origin); f.otherLine > 0 {
				f.Message += strconv.Itoa(f.otherLine + origin.Line - 1)
			}
			for j := 0; f.Fix != nil && j < len(f.Fix.Edits); j++ {
				f.Fix.Edits[j].shift(origin)
			}
		}
	}
}
