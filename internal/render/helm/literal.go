package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
)

// literal gives the source of a range of the document, if one literal text of a template has all of it.
func (t tracing) literal(start, end int) (render.Spot, bool) {
	written := t.Document.Text[start:end]
	start, end = t.base+start, t.base+end
	for _, s := range t.follow(t.output, start, end, true).spans {
		site := t.Spot(s.piece.Site)
		spot := render.Spot{File: site.File, Start: s.source + start - s.start, End: s.source + end - s.start}
		isInText := !s.piece.IsAction && spot.Start >= site.Start && spot.End <= site.End
		if isInText && spot.Text() == written {
			return spot, true
		}
	}
	return render.Spot{}, false
}

// inLiteral makes the fix in the text of the templates, around what their actions print.
func (t tracing) inLiteral() render.Repair {
	if slices.ContainsFunc(t.Intents, t.copiesPrinted) {
		return render.Repair{}
	}
	var edits []render.Edit
	for _, whole := range beforeLastBreak(t.Document.Text, t.Edits) {
		placed := t.place(whole)
		if parent := t.newEntries(whole); parent != nil && placed != nil {
			placed = t.placeEntries(parent, whole)
		} else if placed == nil && len(t.Intents) > 0 && t.wanted() == nil {
			placed = t.place(t.aroundActions(whole)...)
		}
		if placed == nil {
			return render.Repair{}
		}
		for _, e := range placed {
			edits = append(edits, afterBreak(e))
		}
	}
	repair := t.repair(t.inTemplate(t.base+t.Start, t.base+t.End).At, edits...)
	repair.Unsafe = slices.ContainsFunc(edits, t.mayMissBranch)
	return repair
}

// beforeLastBreak moves new lines from the very end, since Helm adds that line break where a template has trimmed it.
func beforeLastBreak(text string, edits []edit.Edit) []edit.Edit {
	if len(edits) == 0 {
		return nil
	}
	last := len(edits) - 1
	lines, endsLine := strings.CutSuffix(edits[last].Text, "\n")
	if edits[last].Start < len(text) || !endsLine {
		return edits
	}
	end := len(strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r"))
	lines = strings.TrimSuffix(lines, "\r")
	edits = slices.Clone(edits)
	// Where the last lines go, the new ones take their place.
	if last > 0 && edits[last-1].End == len(text) {
		edits[last-1].End, edits[last-1].Text = end, edits[last-1].Text+lines
		return edits[:last]
	}
	if text[end:] == "\n" {
		edits[last] = edit.Edit{Start: end, End: end, Text: "\n" + lines}
	}
	return edits
}

// afterBreak gives new lines one form, so that each turn of a loop asks for the very same edit.
func afterBreak(e render.Edit) render.Edit {
	for _, lineBreak := range []string{"\n", "\r\n"} {
		lines, startsLine := strings.CutPrefix(e.Text, lineBreak)
		if startsLine && e.Start == e.End && strings.HasPrefix(e.File.Text[e.End:], lineBreak) {
			return insertion(e.Spot, e.End+len(lineBreak), lines+lineBreak)
		}
	}
	return e
}

// copiesPrinted reports whether an intent would write down what an action gives today.
func (t tracing) copiesPrinted(intent edit.Intent) bool {
	for entry := range intent.Copied().Children() {
		if _, isLiteral := t.literal(int(entry.Key.Start), int(entry.End)); !isLiteral {
			return true
		}
	}
	return false
}

var control = lazy.Regexp(`^\{\{-?\s*(?:[^e\s-]|else)`)

// hasControl looks for a line that starts with another action than an end.
func hasControl(text string) bool {
	for {
		before, _, hasAction := strings.Cut(text, "{{")
		if !hasAction {
			return false
		}
		var line string
		line, text, _ = strings.Cut(text[strings.LastIndexByte(before, '\n')+1:], "\n")
		if control().MatchString(strings.TrimSpace(line)) {
			return true
		}
	}
}

// mayMissBranch reports whether other values could bring lines that need the same change. For a migration, that is any line of the object.
func (t tracing) mayMissBranch(e render.Edit) bool {
	_, after, _ := strings.Cut(e.File.Text[e.End:], "\n")
	if t.Node.Name() == "apiVersion" {
		return hasControl(after)
	}
	if !slices.ContainsFunc(t.Intents, edit.Intent.Reshapes) {
		return false
	}
	next, _, _ := strings.Cut(after, "\n")
	above := strings.TrimRight(e.File.Text[:e.Start], " \t\r\n")
	above = above[strings.LastIndexByte(above, '\n')+1:]
	return hasControl(next) || strings.HasPrefix(strings.TrimSpace(above), "{{")
}

// place gives nil unless all the edits lie in literal text.
func (t tracing) place(edits ...edit.Edit) (placed []render.Edit) {
	for _, e := range edits {
		spot, found := t.placeOf(e)
		if !found && t.wanted() != nil {
			e = narrowed(t.Document.Text, e)
			spot, found = t.placeOf(e)
		}
		if !found {
			return nil
		}
		placed = append(placed, render.Edit{Spot: spot, Text: e.Text})
	}
	return placed
}

// placeOf goes by the nearest character of a template's own text, in the range or beside it. From there, the template must read the same.
func (t tracing) placeOf(e edit.Edit) (render.Spot, bool) {
	if t.wanted() != nil {
		return t.literal(e.Start, e.End)
	}
	text := t.Document.Text
	before := len(strings.TrimRight(text[:e.End], " \t\r\n")) - 1
	after := len(text) - len(strings.TrimLeft(text[e.Start:], " \t\r\n"))
	for _, near := range []int{before, after} {
		if near < 0 || near == len(text) {
			continue
		}
		spot, isLiteral := t.literal(near, near+1)
		start, end, shift := min(e.Start, near), max(e.End, near+1), spot.Start-near
		if isLiteral && start+shift >= 0 && strings.HasPrefix(spot.File.Text[start+shift:], text[start:end]) {
			return render.Spot{File: spot.File, Start: e.Start + shift, End: e.End + shift}, true
		}
	}
	if after < len(text) || e.Start < e.End {
		return render.Spot{}, false
	}

	// The document ends with what an action has printed.
	action := t.follow(t.output, t.base+e.Start-1, t.base+e.Start, false).onlyAction()
	if action == nil {
		return render.Spot{}, false
	}
	site := t.Spot(action.piece.Site)
	return render.Spot{File: site.File, Start: site.End, End: site.End}, true
}

// narrowed leaves out of an edit what it would put back as it is.
func narrowed(text string, e edit.Edit) edit.Edit {
	for e.Start < e.End && e.Text != "" && text[e.Start] == e.Text[0] {
		e.Start, e.Text = e.Start+1, e.Text[1:]
	}
	for e.Start < e.End && e.Text != "" && text[e.End-1] == e.Text[len(e.Text)-1] {
		e.End, e.Text = e.End-1, e.Text[:len(e.Text)-1]
	}
	return e
}

// aroundActions cuts an edit at each value that an action has a part in. It gives nil unless the new text has those in the same order.
func (t tracing) aroundActions(e edit.Edit) (parts []edit.Edit) {
	text := t.Document.Text
	keep := func(start, end int) {
		if text[start:end] != e.Text {
			parts = append(parts, edit.Edit{Start: start, End: end, Text: e.Text})
		}
	}
	for n := range t.Document.Root.All() {
		start, end := int(n.Start), int(n.End)
		if !n.IsScalar() || start < e.Start || end > e.End {
			continue
		}
		if _, isLiteral := t.literal(start, end); isLiteral {
			continue
		}

		at := indexOfValue(e.Text, text[start:end])
		if at < 0 {
			return nil
		}
		rest := e.Text[at+end-start:]
		e.Text = e.Text[:at]
		keep(e.Start, start)
		e.Start, e.Text = end, rest
	}
	keep(e.Start, e.End)
	return parts
}

// indexOfValue finds a whole one, and no part of a key or of another value.
func indexOfValue(text, value string) int {
	match := regexp.MustCompile(`(?:^|[ \[])(` + regexp.QuoteMeta(strings.ToValidUTF8(value, "")) + `)(?:$|[\s,\]}])`).FindStringSubmatchIndex(text)
	if match == nil {
		return -1
	}
	return match[2]
}
