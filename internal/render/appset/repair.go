package appset

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
)

// difference gives the shortest edit from one text to another.
func difference(old, wanted string) edit.Edit {
	start := 0
	for start < min(len(old), len(wanted)) && old[start] == wanted[start] {
		start++
	}
	for start > 0 && start < len(old) && !utf8.RuneStart(old[start]) {
		start--
	}
	rest := 0
	for start+rest < min(len(old), len(wanted)) && old[len(old)-1-rest] == wanted[len(wanted)-1-rest] {
		rest++
	}
	return edit.Edit{Start: start, End: len(old) - rest, Text: wanted[start : len(wanted)-rest]}
}

// repaired adds the repair that makes some changes to a string, if they all fall into one source.
func (d *datum) repaired(origin render.Origin, f render.Clue, changes ...edit.Edit) render.Origin {
	var source *datum
	for i, change := range changes {
		own, moved := d.sourceOf(change)
		if own == nil || source != nil && own != source {
			return origin
		}
		source, changes[i] = own, moved
	}
	if source == nil {
		return origin
	}
	if edits := source.edits(changes); edits != nil {
		at := source.written.Spot()
		if isTemplate(source) || strings.Contains(source.text, "\n") {
			at = source.spotOf(wordAround(source.text, span{changes[0].Start, changes[len(changes)-1].End}))
		}
		origin.Repairs = f.RepairBy(at, edits)
	}
	return origin
}

func wordAround(text string, part span) span {
	return span{strings.LastIndexAny(text[:part.start], " \n") + 1, part.end + strings.IndexAny(text[part.end:]+" ", " \n")}
}

// sourceOf follows a change to the string that a person wrote. Quotes belong into the template, and not into a parameter.
func (d *datum) sourceOf(change edit.Edit) (*datum, edit.Edit) {
	if d.template == nil {
		return d, change
	}
	part, isQuote := span{change.Start, change.End}, change.Text == `"` && change.Start == change.End
	for _, p := range d.pieces {
		if !p.isAction || isQuote || part.start < p.start || part.end > p.end || p.start == p.end {
			continue
		}
		printed := p.of(d.text)
		if parameter := p.parameterFor(printed, ""); parameter != nil && parameter.str() != "" {
			if i := strings.Index(printed, parameter.text) + p.start; i >= p.start && i <= part.start && part.end <= i+len(parameter.text) {
				return parameter.sourceOf(edit.Edit{Start: part.start - i, End: part.end - i, Text: change.Text})
			}
		}
	}
	for _, p := range d.pieces {
		from := p.source(part)
		switch {
		case part.start < p.start || part.end > p.end || p.start == p.end:
			continue
		case p.isAction && isQuote && part.start == p.start:
			from.end = from.start
		case p.isAction && isQuote && part.end == p.end:
			from.start = from.end
		case p.isAction:
			continue
		}
		return d.template.sourceOf(edit.Edit{Start: from.start, End: from.end, Text: change.Text})
	}
	return nil, change
}

// reachesFurther reports whether a repair changes what no render has shown: the Applications of another generator, or this one's identity.
func (e *Expansion) reachesFurther(a *Application, repair render.Repair) bool {
	touches := func(d *datum) bool {
		return slices.ContainsFunc(d.written.Whole(), func(spot render.Spot) bool { return spot.MeetsAny(repair.Edits) })
	}
	if e.left != nil && slices.ContainsFunc([]*datum{e.spec.get("template"), e.spec.get("templatePatch")}, func(d *datum) bool { return d != nil && touches(d) }) {
		return true
	}
	for _, vital := range vitalValues(a.root) {
		if slices.ContainsFunc(vital.value.sources(), touches) {
			return true
		}
	}
	return false
}
