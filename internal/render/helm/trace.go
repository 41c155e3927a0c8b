package helm

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// tracing is the way back from one fault. Its offsets are those of the template's whole output.
type tracing struct {
	*Rendering
	render.Clue
	output, base int
}

// Trace finds the line to edit: that of the value if the fault came in with one, and else that of the template.
func (r *Rendering) Trace(f render.Clue) render.Origin {
	p := r.parts[f.Index]
	t := tracing{r, f, p.output, p.offset}
	if f.Document.Err != nil {
		return t.syntaxError()
	}
	if b, isAstray := t.astray(); isAstray {
		return t.atAstray(b)
	}
	if action := t.inGoNotation(); action != nil {
		return t.atGoNotation(action)
	}
	if o, isOffered := t.offered(); isOffered {
		return t.atOffer(o)
	}
	return t.origin()
}

func (t tracing) origin() render.Origin {
	r, f := t.Rendering, t.Clue
	origin := t.inTemplate(t.base+f.Start, t.base+f.End)
	m := t.match()
	origin.IsAssigned = t.mayBeAssigned(m)
	origin.IsMisprinted = t.changesType() && !m.keepsType && m.line.File == nil && t.trailOf(t.Node, true).onlyAction() != nil
	if m.isWholeValue() && m.value.IsScalar() && m.value.Kind != syntax.String {
		origin.Spelling = m.value.Spelling()
	}
	if t.Node.IsScalar() && !t.Node.IsKey() && t.Node.Start < t.Node.End {
		spot, isInText := t.literal(int(t.Node.Start), int(t.Node.End))
		origin.IsLiteral = isInText && !touchesAction(spot)
	}
	if m.isFound() {
		template := render.Related{Spot: origin.At, Message: finding.TheTemplate}
		if action := t.trailOf(t.Node, true).onlyAction(); action != nil {
			template.Spot = r.Spot(action.piece.Site)
		}
		if m.isNullInLoop(template.Spot) {
			origin.Cause, origin.IsUnsure = "Helm 4 keeps this null of a subchart, and Helm 3 drops it", true
		}
		if t.blames(m) {
			origin.At, origin.Related = m.spot(), slices.Insert(origin.Related, 0, template)
		} else {
			origin.Related = slices.Insert(origin.Related, 0, render.Related{Spot: m.spot(), Message: "the value"})
		}
	}
	if f.Intents != nil {
		origin.Repairs = t.repairs(m)
	} else if repair := t.quoteOnce(); repair.Edits != nil {
		origin.Repairs = []render.Repair{repair}
	}
	return origin
}

// touchesAction reports whether one stands on the line of a text. It may have printed nothing, and with other values would.
func touchesAction(spot render.Spot) bool {
	before, after := strings.TrimRight(spot.File.Text[:spot.Start], " "), strings.TrimLeft(spot.File.Text[spot.End:], " ")
	return strings.HasSuffix(before, "}}") || strings.HasPrefix(after, "{{")
}

// mayBeAssigned looks at a scalar, and at the start of a map or a list. A function may have hidden where an action has it from.
func (t tracing) mayBeAssigned(m match) bool {
	if len(t.Set) == 0 || m.isFound() && m.isWhole {
		return false
	}
	if m.value != nil && m.value.Given && m.value.Doc == nil {
		return true
	}
	end := t.Node.End
	if t.Node.Kind >= syntax.Map {
		end = t.Node.Start + 1
	}
	found := t.follow(t.output, t.base+int(t.Node.Start), t.base+int(end), true)
	isPrinted := slices.ContainsFunc(found.spans, func(s span) bool { return s.piece.IsAction })
	return isPrinted && t.Values().hasAssigned()
}

func (t tracing) trailOf(n *syntax.Node, deep bool) trail {
	return t.follow(t.output, t.base+int(n.Start), t.base+int(n.End), deep)
}

// inTemplate gives the innermost place that printed the start of a range.
func (t tracing) inTemplate(start, end int) (origin render.Origin) {
	found := t.follow(t.output, start, end, true)
	if len(found.spans) == 0 {
		// White space, or the end: the last thing before it is the nearest.
		text := t.response.Outputs[t.output].Text
		before := len(strings.TrimRightFunc(text[:min(start, len(text))], unicode.IsSpace))
		found = t.follow(t.output, max(before-1, 0), before, true)
	}
	if len(found.spans) == 0 {
		return render.Origin{At: t.bundle.files[t.response.Outputs[t.output].File].Line(1)}
	}
	origin.At = t.spotOf(&found.spans[0], start, end)
	// A value such as "{{ .a }}-b" is pointed at as a whole.
	last := t.spotOf(&found.spans[len(found.spans)-1], start, end)
	if last.File == origin.At.File && last.End > origin.At.End && !strings.Contains(last.File.Text[origin.At.Start:last.End], "\n") {
		origin.At.End = last.End
	}
	for _, include := range found.includes {
		origin.Related = append(origin.Related, render.Related{Spot: t.Spot(include.piece.Site), Message: "the include"})
	}
	return origin
}

// syntaxError blames the action that has put the lines out of step, since a parser notices that only on a later one.
func (t tracing) syntaxError() render.Origin {
	text, at := t.response.Outputs[t.output].Text, t.base+t.Start
	lineStart := strings.LastIndexByte(text[:at], '\n') + 1
	previousEnd := len(strings.TrimRightFunc(text[:lineStart], unicode.IsSpace))
	line, _, _ := strings.Cut(text[lineStart:], "\n")
	if origin, isFound := t.atLostBreak(lineStart, lineStart+len(line)); isFound {
		return origin
	}
	spans := t.spansOf(t.output)
	for spans != nil {
		nearby := overlapping(spans, max(previousEnd-1, 0), at+1)
		level := spans
		spans = nil
		for i := len(nearby) - 1; i >= 0 && spans == nil; i-- {
			s := &nearby[i]
			isAround := s.start < lineStart && s.end > at
			switch {
			case !s.piece.IsAction || s.start == s.end:
			case isAround && t.startsInStep(s) && t.expand(t.output, s) != nil:
				spans = s.inner
			case s.end <= lineStart && t.startsInStep(s) && t.blockOf(*s).endsBefore(marginAt(text, at)):
			case s.end > lineStart, strings.Contains(text[s.start:s.end], "\n"), t.indentsMidLine(s):
				origin := t.atBlock(t.firstOfItsMap(t.blockOf(*s), overlapping(level, t.base, s.start)))
				if strings.Contains(origin.At.Text(), " indent ") && !t.startsInStep(s) {
					origin.Cause = "indent starts no new line; write {{- … | nindent N }}"
				}
				return origin
			}
		}
	}
	return t.inTemplate(at, t.base+t.End)
}

func (t tracing) indentsMidLine(s *span) bool { return !t.startsInStep(s) && s.piece.Printed[0] == ' ' }

// startsInStep reports whether an action's first line has just the indentation that the action gave it, as its others have.
func (t tracing) startsInStep(s *span) bool {
	text, printed := t.response.Outputs[t.output].Text, s.piece.Printed
	lead := text[strings.LastIndexByte(text[:s.start], '\n')+1 : s.start]
	space := printed[:len(printed)-len(strings.TrimLeft(printed, " \n"))]
	return lead == space[strings.LastIndexByte(space, '\n')+1:]
}

func (t tracing) atAction(s span) render.Origin {
	origin := render.Origin{At: t.Spot(s.piece.Site)}
	if values := t.readsOf(s.piece); len(values) == 1 && values[0].Doc != nil {
		origin.Related = []render.Related{{Spot: values[0].Spot(), Message: "the value"}}
	}
	return origin
}

// blames reports whether the value is at fault, and not the way that the template prints it.
func (t tracing) blames(m match) bool {
	switch {
	case m.line.File != nil:
		return true
	case t.changesType():
		return m.keepsType
	case t.Dangles && !m.value.Given && !m.isWhole, t.Dangles && filepath.Base(m.value.Doc.File.Path) == ChartFile:
		return false
	case m.isWhole:
		return true
	}
	// Of a text that is put together, the odd part is at fault.
	before, after, isPart := strings.Cut(t.Node.Str(), m.value.Printed())
	return !isPart || isOdd(m.value.Printed()) || !isOdd(before+after)
}

// isOdd reports whether a text has more than names, images and paths commonly do.
func isOdd(text string) bool {
	return strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-./:") != ""
}
