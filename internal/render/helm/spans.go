package helm

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
)

// span is where a piece of the record stands in a template's output: one line of a literal text, or all that an action printed.
type span struct {
	start, end int
	piece      *execute.Piece
	// source is where a literal's line starts in its file.
	source int
	// inner has the spans of the templates that an action included, once they were asked for.
	inner    []span
	expanded bool
}

// spansOf gives those of an output, in order.
func (r *Rendering) spansOf(output int) []span {
	r.record()
	if _, known := r.spans[output]; !known {
		o := &r.response.Outputs[output]
		r.spans[output], _ = r.align(o.Text, 0, o.Record)
	}
	return r.spans[output]
}

// align finds pieces in a text, from an offset on. It goes by lines without their indentation, so that it sees through
// indent and trim. It gives nil where the text has been changed in other ways, as by trunc or fromYaml.
func (r *Rendering) align(text string, at int, pieces []execute.Piece) (spans []span, end int) {
	for i := range pieces {
		piece := &pieces[i]
		written := strings.ReplaceAll(piece.Printed, "<no value>", "")
		if !piece.IsAction {
			written = r.Spot(piece.Site).Text()
		}
		whole, offset := span{start: -1, piece: piece}, 0
		for line := range strings.Lines(written) {
			body := strings.TrimSpace(line)
			found := strings.Index(text[at:], body)
			if found < 0 {
				return nil, at
			}
			if body != "" && !piece.IsAction {
				source := int(piece.Start) + offset + strings.Index(line, body)
				spans = append(spans, span{start: at + found, end: at + found + len(body), piece: piece, source: source})
			}
			if body != "" && whole.start < 0 {
				whole.start = at + found
			}
			at, offset = at+found+len(body), offset+len(line)
		}
		if piece.IsAction {
			whole.end = at
			if whole.start < 0 {
				whole.start = at
			}
			spans = append(spans, whole)
		}
	}
	return spans, at
}

// expand gives the spans within an action's.
func (r *Rendering) expand(output int, s *span) []span {
	if !s.expanded {
		s.expanded = true
		text, at := r.response.Outputs[output].Text[:s.end], s.start
		for _, pieces := range s.piece.Inner {
			if spans, end := r.align(text, at, pieces); spans != nil {
				s.inner, at = append(s.inner, spans...), end
			}
		}
	}
	return s.inner
}

// overlapping gives the spans that have a part of a range. For an empty range, it gives those that touch it.
func overlapping(spans []span, start, end int) []span {
	first, _ := slices.BinarySearchFunc(spans, start, func(s span, start int) int {
		if s.end > start || s.end == start && start == end {
			return 1
		}
		return -1
	})
	reaches := func(s span) bool { return s.start < end || s.start == end && start == end }
	last := first
	for last < len(spans) && reaches(spans[last]) {
		last++
	}
	return spans[first:last]
}

// trail is the spans that make up a range of an output, with the includes that lead to them, the outermost first.
type trail struct {
	spans    []span
	includes []*span
}

// follow goes into an include for as long as that has the whole range. Unless it is deep, it stops at one that has nothing else.
func (r *Rendering) follow(output, start, end int, deep bool) (t trail) {
	t.spans = overlapping(r.spansOf(output), start, end)
	for len(t.spans) == 1 {
		outer := &t.spans[0]
		isLarger := outer.start < start || outer.end > end
		inner := overlapping(r.expand(output, outer), start, end)
		if len(inner) == 0 || !deep && !isLarger {
			break
		}
		t.spans, t.includes = inner, append(t.includes, outer)
	}
	return t
}

// onlyAction gives the one action that printed a range, or nil.
func (t trail) onlyAction() (action *span) {
	for i := range t.spans {
		switch s := &t.spans[i]; {
		case s.start == s.end && len(t.spans) > 1:
		case action != nil || !s.piece.IsAction:
			return nil
		default:
			action = s
		}
	}
	return action
}

// spotOf gives the source of a range that starts in a span.
func (r *Rendering) spotOf(s *span, start, end int) render.Spot {
	spot := r.Spot(s.piece.Site)
	if !s.piece.IsAction {
		spot.Start = s.source + max(start-s.start, 0)
		spot.End = max(s.source+min(end, s.end)-s.start, spot.Start)
	}
	return spot
}

// readsOf gives the values that went into a piece, those of the templates that it included first.
func (r *Rendering) readsOf(piece *execute.Piece) (values []*Value) {
	for _, pieces := range piece.Inner {
		for i := range pieces {
			values = append(values, r.readsOf(&pieces[i])...)
		}
	}
	for _, read := range piece.Reads {
		if value := r.read(read); value != nil {
			values = append(values, value)
		}
	}
	return values
}

// Print is an action with a value that went into it, at one of its uses.
type Print struct {
	Action render.Spot
	Value  *Value
	// Index is that of the document, and Offset is where the action's Text starts in it.
	Index, Offset int
	Text          string
}

// Prints lists the actions that made a document, the innermost where that is known. It renders again.
func (r *Rendering) Prints(index int) (prints []Print) {
	p := r.parts[index]
	var visit func([]span)
	visit = func(spans []span) {
		spans = overlapping(spans, p.offset, p.offset+len(p.text))
		for i := range spans {
			s := &spans[i]
			if inner := r.expand(p.output, s); inner != nil {
				visit(inner)
				continue
			}
			start, end := max(s.start-p.offset, 0), min(s.end-p.offset, len(p.text))
			values := r.readsOf(s.piece)
			if values == nil && s.piece.IsAction {
				values = []*Value{nil}
			}
			for _, value := range values {
				prints = append(prints, Print{r.Spot(s.piece.Site), value, index, start, p.text[start:end]})
			}
		}
	}
	visit(r.spansOf(p.output))
	return prints
}
