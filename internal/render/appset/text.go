package appset

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file leads from a part of a string to its place in a file.

// documents parses a string as YAML. Their places lead back through all that has filled it in.
func (d *datum) documents() []*render.Document {
	if d.template == nil {
		return d.written.Embedded()
	}
	for offset, doc := range syntax.Documents(d.text) {
		if doc.Root != nil || doc.Err != nil {
			root := render.Derived(doc.Text, d.written.Doc.File, func(f render.Clue) render.Origin { return d.traceWithin(f, offset) })
			return []*render.Document{root.Doc}
		}
	}
	return nil
}

// parsed gives the first document of a string, or nil.
func (d *datum) parsed(what string) (*datum, error) {
	if d.str() == "" {
		return nil, nil
	}
	return firstOf(d.documents(), what)
}

func firstOf(documents []*render.Document, what string) (*datum, error) {
	for _, doc := range documents {
		switch {
		case doc.Err != nil && doc.Err.Limit:
			return nil, stop{render.FailHarmlessly(render.TooLarge, doc.Spot(0, 0), what+" is past a limit on YAML")}
		case doc.Err != nil:
			return nil, stop{render.FailHarmlessly(render.Refused, doc.Spot(doc.Err.Offset, min(doc.Err.Offset+1, len(doc.Text))), what+" is no YAML")}
		case doc.Root != nil:
			return datumOf(doc.Value(doc.Root)), nil
		}
	}
	return nil, nil
}

// spotOf gives the place of a part of a string, or else that of the whole.
func (d *datum) spotOf(part span) render.Spot {
	if d.template != nil {
		return d.template.spotOf(d.pieceAt(part).source(part))
	}
	if spot, isFound := d.find(part); isFound {
		return spot
	}
	return d.written.Spot()
}

// find looks for a part's line in the source, and then for the part alone, since quotes, folding or a chart may have changed the rest.
func (d *datum) find(part span) (render.Spot, bool) {
	if d.isImplied || d.kind != syntax.String {
		return render.Spot{}, false
	}
	origin := d.written.Origin()
	source := origin.At
	if w := origin.Written; w.Node != nil && w.Kind == syntax.String {
		source = w.Doc.Spot(int(w.Start), int(w.End))
	}
	line := span{strings.LastIndexByte(d.text[:part.start], '\n') + 1, part.start + strings.IndexByte(d.text[part.start:]+"\n", '\n')}
	part.end = min(part.end, line.end)
	for _, around := range []span{line, part} {
		needle := around.of(d.text)
		if needle == "" || strings.Count(d.text, needle) != strings.Count(source.Text(), needle) {
			continue
		}
		earlier := strings.SplitN(source.Text(), needle, strings.Count(d.text[:around.start], needle)+2)
		start := source.End - len(earlier[len(earlier)-1]) - len(needle) - around.start
		return render.Spot{File: source.File, Start: start + part.start, End: start + part.end}, true
	}
	return render.Spot{}, false
}

// editsInPlace changes just those bytes of a string that stands in a file. It gives nil where they are not found.
func (d *datum) editsInPlace(changes ...edit.Edit) (edits []render.Edit) {
	for _, change := range changes {
		spot, isFound := d.find(span{change.Start, change.End})
		if !isFound || spot.Text() != d.text[change.Start:change.End] || strings.Contains(change.Text, "\n") || spot.File.IsSealed() {
			return nil
		}
		edits = append(edits, render.Edit{Spot: spot, Text: change.Text})
	}
	return edits
}

// edits gives those that change a string which no template has filled in.
func (d *datum) edits(changes []edit.Edit) []render.Edit {
	switch {
	case d.isImplied || d.written.Kind != syntax.String:
		return nil
	case strings.Contains(d.text, "\n"):
		return d.editsInPlace(changes...)
	}
	return d.written.Doc.Edits(edit.SetString(d.written.Node, edit.Splice(d.text, changes)))
}
