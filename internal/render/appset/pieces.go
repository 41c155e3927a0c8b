package appset

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file leads from a part of a string that was filled in to the action and the parameter that have printed it.

// parameterAt gives nil for a part that the template spells.
func (d *datum) parameterAt(part span, key string) *datum {
	p := d.pieceAt(part)
	return p.parameterFor(p.clip(part).of(d.text), key)
}

func (s span) clip(other span) span {
	within := func(offset int) int { return min(max(offset, s.start), s.end) }
	return span{within(other.start), within(other.end)}
}

// pieceAt prefers the last piece of a part that has printed a parameter, then any action, and then text.
func (d *datum) pieceAt(part span) (best piece) {
	rankOf := func(p piece) int {
		switch {
		case !p.meets(part):
			return 0
		case !p.isAction:
			return 1
		case p.reads == nil:
			return 2
		}
		return 3
	}
	highest := 1
	for _, p := range d.pieces {
		if rank := rankOf(p); rank >= highest {
			best, highest = p, rank
		}
	}
	return best
}

// meets takes an action that has printed nothing only for a part that is empty too.
func (p piece) meets(part span) bool {
	if part.start == part.end {
		return p.start <= part.start && part.end <= p.end
	}
	return max(p.start, part.start) < min(p.end, part.end)
}

// source gives the part of the template that stands for a part of the output.
func (p piece) source(part span) span {
	if p.isAction {
		return p.from
	}
	part, shift := p.clip(part), p.from.start-p.start
	return span{part.start + shift, part.end + shift}
}

// parameterFor finds the one that an action has printed a text of. Among several, only its text or its key tells.
func (p piece) parameterFor(printed, key string) *datum {
	same := p.leavesThatAre(printed)
	if i := slices.IndexFunc(same, func(leaf *datum) bool { return leaf.name() == key }); i >= 0 {
		return same[i]
	}
	return cmp.Or(slices.Concat(same, p.reads)...)
}

func (p piece) leavesThatAre(printed string) (same []*datum) {
	printed = strings.Trim(printed, `"'`)
	for _, read := range p.reads {
		for _, leaf := range read.leaves() {
			if leaf.text == printed || leaf.kind == syntax.Int && leaf.asText().text == printed {
				same = append(same, leaf)
			}
		}
	}
	return same
}

func (d *datum) parametersIn(part span) (parameters []*datum) {
	for _, p := range d.pieces {
		if !p.meets(part) {
			continue
		}
		// Of a map that is printed whole, one value is enough.
		printed := p.clip(part).of(d.text)
		if leaves := p.leavesThatAre(printed); leaves != nil && len(p.reads) == 1 && strings.TrimSpace(printed) != strings.TrimSpace(p.of(d.text)) {
			parameters = append(parameters, leaves...)
		} else {
			parameters = append(parameters, p.reads...)
		}
	}
	return parameters
}

// parts gives a list of all that a part of a string is made of, so that all of it is hidden if the string feeds a Secret.
func (d *datum) parts(part span) render.Value {
	var origins []func() render.Origin
	for _, p := range d.pieces {
		if p.meets(part) {
			origins = append(origins, func() render.Origin { return d.template.coverOf(p.source(part)) })
		}
	}
	for _, parameter := range d.parametersIn(part) {
		for _, leaf := range parameter.leaves() {
			origins = append(origins, func() render.Origin { return leaf.coverOf(leaf.whole()) })
		}
	}
	if origins == nil {
		return render.Value{}
	}
	numbers := make([]string, len(origins))
	for i := range numbers {
		numbers[i] = strconv.Itoa(i)
	}
	return render.Derived("["+strings.Join(numbers, ",")+"]", d.written.Doc.File, func(f render.Clue) render.Origin { return origins[f.Node.Index]() })
}

// coverOf gives an origin that takes in all the text behind a part of a scalar.
func (d *datum) coverOf(part span) render.Origin {
	if d.template != nil {
		return render.Origin{At: d.spotOf(part), Written: d.parts(part)}
	}
	if d.isImplied {
		return render.Origin{At: render.Spot{File: nowhere}}
	}
	if spot, isFound := d.find(part); isFound && !strings.Contains(part.of(d.text), "\n") {
		return render.Origin{At: spot}
	}
	return render.Origin{At: d.written.Spot(), Written: d.written}
}

// nowhere stands for what no line spells, such as the name of a folder.
var nowhere = new(render.File)
