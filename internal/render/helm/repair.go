package helm

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// wanted gives the node's new value, if the fix is just that.
func (t tracing) wanted() *syntax.Node {
	if len(t.Intents) != 1 {
		return nil
	}
	n, json, isSet := t.Intents[0].Value()
	if !isSet || n != t.Node {
		return nil
	}
	return new(syntax.Parser).JSON(json).Root
}

func (t tracing) wantsString() bool { return t.wanted().Type() == syntax.String }

// changesType reports whether the fix adds quotes or takes them away, or restores the digits of a number.
func (t tracing) changesType() bool {
	wanted := t.wanted()
	if !wanted.IsScalar() || !t.Node.IsScalar() {
		return false
	}
	if t.Node.Kind != syntax.String {
		return t.wantsString()
	}
	return !t.wantsString() && strings.EqualFold(strings.TrimSpace(t.Node.Text), wanted.Text)
}

// repairs lists the ways to make the fix at the source, the most natural first.
func (t tracing) repairs(m match) []render.Repair {
	var ways []render.Repair
	// A value that is only printed loses its type, so other quotes there would change nothing.
	valueDecides := m.keepsType || m.line.File != nil || !t.changesType()
	if m.isFound() && valueDecides {
		ways = append(ways, t.inValue(m))
	}
	switch {
	case !t.changesType():
		ways = append(ways, t.withinArms(t.inLiteral()), t.inAction(), t.quoteNothing())
	case t.wantsString():
		ways = append(ways, t.keepingSpelling(m, t.withinArms(t.addQuotes())), t.quoteTwice(m))
	default:
		ways = append(ways, t.withinArms(t.removeQuotes()))
	}
	return slices.DeleteFunc(ways, func(way render.Repair) bool { return len(way.Edits) == 0 })
}

func (t tracing) repair(at render.Spot, edits ...render.Edit) render.Repair {
	return render.Repair{At: at, Description: t.Description, Edits: edits, Intents: t.Intents}
}

func (t tracing) inValue(m match) render.Repair {
	value, wanted := m.value, t.wanted()
	isKeyAsValue := m.isKey && !t.Node.IsKey()
	switch {
	case m.line.File != nil:
		return t.onLine(m.line)
	case m.isWholeValue() && t.needsQuotes(m):
		return t.asSpelled(m)
	case m.isWhole && isKeyAsValue && wanted.IsScalar():
		return t.repair(m.spot(), value.Doc.Edits(edit.Rename(value.Node, wanted.Text))...)
	case m.isWhole:
		return t.repair(m.spot(), t.translated(value)...)
	case wanted.Type() != syntax.String:
		return render.Repair{}
	}
	// The value is a part of the text, so the rest of that has to stay.
	before, after, found := strings.Cut(t.Node.Text, value.Printed())
	middle, startsSo := strings.CutPrefix(wanted.Text, before)
	middle, endsSo := strings.CutSuffix(middle, after)
	if !found || !startsSo || !endsSo {
		return render.Repair{}
	}
	return t.repair(m.spot(), value.Doc.Edits(edit.SetString(value.Node, middle))...)
}

// Quoting writes a number or a boolean in quotes, as its author spelled it.
func Quoting(v *Value) render.Repair {
	spelling := v.Spelling()
	return render.Repair{
		At: v.Spot(), Description: syntax.Quote(spelling), Respells: render.Respelling{Old: v.Printed(), New: spelling},
		Edits: v.Doc.Edits(edit.SetString(v.Node, spelling)),
	}
}

// needsQuotes is for a number or a boolean that should be a string, or that Helm prints as a float such as 1e+06.
func (t tracing) needsQuotes(m match) bool {
	if !m.value.IsScalar() || m.value.Kind == syntax.String {
		return false
	}
	isPrintedAsFloat := m.isRetyped() && t.Node.Kind == syntax.Float && !m.keepsType
	return t.wantsString() || isPrintedAsFloat
}

// asSpelled quotes a number or a boolean as its author wrote it, which Helm has since forgotten.
func (t tracing) asSpelled(m match) render.Repair {
	value := m.value
	repair := Quoting(value)
	repair.Intents = t.Intents
	if !t.wantsString() {
		return repair
	}
	hasLostSpelling := m.isRetyped() && t.Node.Text == value.Printed()
	if t.Node.Kind == syntax.String && !hasLostSpelling {
		return t.repair(m.spot(), t.translated(value)...)
	}
	repair.Intents = []edit.Intent{edit.SetString(t.Node, repair.Respells.New)}
	return repair
}

// translated makes the fault's intents on the value that stands for its node, and on what is around that.
func (t tracing) translated(value *Value) []render.Edit {
	entry := t.Node
	if entry.IsKey() {
		entry = entry.Parent
	}
	return value.Translate(entry, t.Intents)
}

// onLine makes a fix within a line of a value that is a text of YAML.
func (t tracing) onLine(at render.Spot) render.Repair {
	if len(t.Edits) != 1 {
		return render.Repair{}
	}
	e := t.Edits[0]
	if e.Start == t.Start && e.End == t.End {
		return t.repair(at, render.Edit{Spot: at, Text: e.Text})
	}
	// The edit may also lie before the fault, as its dash does.
	if e.End > t.Start || !strings.HasSuffix(at.File.Text[:at.Start], t.Document.Text[e.Start:t.Start]) {
		return render.Repair{}
	}
	shift := at.Start - t.Start
	return t.repair(at, render.Edit{Spot: render.Spot{File: at.File, Start: e.Start + shift, End: e.End + shift}, Text: e.Text})
}

// inAction corrects a string that the action itself has, such as the one after default.
func (t tracing) inAction() render.Repair {
	action, wanted := t.trailOf(t.Node, true).onlyAction(), t.wanted()
	if action == nil || wanted.Type() != syntax.String {
		return render.Repair{}
	}
	at, written := t.Spot(action.piece.Site), strconv.Quote(t.Node.Text)
	found := strings.Index(at.Text(), written)
	if found < 0 {
		return render.Repair{}
	}
	spot := render.Spot{File: at.File, Start: at.Start + found, End: at.Start + found + len(written)}
	return t.repair(at, render.Edit{Spot: spot, Text: strconv.Quote(wanted.Text)})
}

func insertion(at render.Spot, offset int, text string) render.Edit {
	return render.Edit{Spot: render.Spot{File: at.File, Start: offset, End: offset}, Text: text}
}

func (t tracing) addQuotes() render.Repair {
	if literal := t.inLiteral(); literal.Edits != nil {
		return literal
	}
	found := t.trailOf(t.Node, false)
	start, end := t.base+int(t.Node.Start), t.base+int(t.Node.End)
	if len(found.spans) == 0 {
		return render.Repair{}
	}
	first, last := &found.spans[0], &found.spans[len(found.spans)-1]
	startsWithinAction := first.piece.IsAction && first.start != start
	endsWithinAction := last.piece.IsAction && last.end != end
	if startsWithinAction || endsWithinAction {
		return render.Repair{}
	}
	from, to := t.spotOf(first, start, end), t.spotOf(last, start, end)
	at := render.Spot{File: from.File, Start: from.Start, End: max(to.End, from.End)}
	isCall := strings.Contains(from.Text(), "template ")
	if found.onlyAction() != nil && !isCall {
		return t.quoting(at)
	}
	repair := t.repair(at, insertion(at, at.Start, `"`), insertion(at, at.End, `"`))
	repair.Description = "put it in quotes"
	return repair
}

// quoteNothing is for a null that an action has left by printing an empty text. Its key has to stay for other values.
func (t tracing) quoteNothing() render.Repair {
	if !t.TakesEmptyText {
		return render.Repair{}
	}
	_, key := t.extentOf(t.Node)
	for _, s := range t.trailOf(t.Node, true).spans {
		at := t.Spot(s.piece.Site)
		isOnItsLine := at.File == key.File && at.Start >= key.End && strings.Trim(at.File.Text[key.End:at.Start], " ") == ""
		if s.piece.IsAction && isOnItsLine {
			repair := t.quoting(at)
			repair.Intents = []edit.Intent{edit.SetString(t.Node, "")}
			return repair
		}
	}
	return render.Repair{}
}

// quoting adds the function to an action.
func (t tracing) quoting(action render.Spot) render.Repair {
	_, pipeEnd := gotemplate.Pipeline(action.Text())
	repair := t.repair(action, insertion(action, action.Start+pipeEnd, " | quote"))
	repair.Description = "add | quote"
	return repair
}

// keepingSpelling quotes the value too, where the template's quotes alone would hold what Helm has made of it.
func (t tracing) keepingSpelling(m match, quoting render.Repair) render.Repair {
	if quoting.Edits == nil || !m.isWholeValue() || m.value.Printed() == m.value.Spelling() {
		return quoting
	}
	spelled := t.asSpelled(m)
	if spelled.Edits == nil {
		return render.Repair{}
	}
	quoting.Edits = append(quoting.Edits, spelled.Edits...)
	quoting.Intents, quoting.Respells = spelled.Intents, spelled.Respells
	quoting.Description += ", and write the value as " + spelled.Description
	return quoting
}

// quoteTwice is the way out where the template is somebody else's. It breaks once they add the quotes.
func (t tracing) quoteTwice(m match) render.Repair {
	template := t.inTemplate(t.base+t.Start, t.base+t.End).At.File
	if !m.isWholeValue() || m.keepsType || template.Anchor == nil {
		return render.Repair{}
	}
	spelling := m.value.Spelling()
	quoted := syntax.Quote(spelling)
	repair := t.repair(m.spot(), m.value.Doc.Edits(edit.SetString(m.value.Node, quoted))...)
	repair.Description, repair.Unsafe = syntax.Quote(quoted), true
	repair.Intents = []edit.Intent{edit.SetString(t.Node, spelling)}
	return repair
}

var quoteCall = lazy.Regexp(`\s*\|\s*s?quote\b|\bs?quote\s+`)

func (t tracing) removeQuotes() render.Repair {
	if whole, found := t.literal(int(t.Node.Start), int(t.Node.End)); found {
		return t.repair(whole, render.Edit{Spot: whole, Text: t.Edits[0].Text})
	}
	opening, hasOpening := t.literal(int(t.Node.Start), int(t.Node.Start)+1)
	closing, hasClosing := t.literal(int(t.Node.End)-1, int(t.Node.End))
	arePair := opening.File == closing.File && opening.Start < closing.Start
	if hasOpening && hasClosing && arePair {
		repair := t.repair(render.Spot{File: opening.File, Start: opening.Start, End: closing.End}, render.Edit{Spot: opening}, render.Edit{Spot: closing})
		repair.Description = "take the quotes away"
		return repair
	}
	return t.removeQuoteCall()
}

// quoteOnce is for a faulty string that has quotes within its quotes, as when a helper has already added them.
func (t tracing) quoteOnce() render.Repair {
	inner := t.Node.Str()
	if !strings.HasPrefix(inner, `"`) || !json.Valid([]byte(inner)) {
		return render.Repair{}
	}
	repair := t.removeQuoteCall()
	repair.Intents, repair.Unsafe = []edit.Intent{edit.Set(t.Node, inner)}, true
	return repair
}

func (t tracing) removeQuoteCall() render.Repair {
	action := t.trailOf(t.Node, true).onlyAction()
	if action == nil {
		return render.Repair{}
	}
	at := t.Spot(action.piece.Site)
	call := quoteCall().FindStringIndex(at.Text())
	if call == nil {
		return render.Repair{}
	}
	repair := t.repair(at, render.Edit{Spot: render.Spot{File: at.File, Start: at.Start + call[0], End: at.Start + call[1]}})
	repair.Description = "take away | quote"
	return repair
}
