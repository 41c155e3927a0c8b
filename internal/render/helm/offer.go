package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// A chart mostly offers a value for a field that it leaves out, as in `{{ with .Values.resources }}`.
// Where a cluster asks for that field, the value is the place to give it, and a line in the template would be there twice.

// offer is an empty value, with the action that tests it.
type offer struct {
	value  *Value
	action render.Spot
}

// offered looks in the template of the map that lacks a field.
func (t tracing) offered() (offer, bool) {
	if !t.IsAskedFor || t.Missing == nil || t.Node.Type() != syntax.Map || t.Node.First == nil {
		return offer{}, false
	}
	first, isLiteral := t.literal(int(t.Node.First.Key.Start), int(t.Node.First.Key.End))
	if !isLiteral {
		return offer{}, false
	}
	text := first.File.Text
	column := first.Start - strings.LastIndexByte(text[:first.Start], '\n') - 1
	guard := regexp.MustCompile(`(\{\{-? *(?:with|if) +\$?\.Values\.([\w.]+) *-?\}\})\s*\n` + strings.Repeat(" ", column) + regexp.QuoteMeta(t.Missing[0]) + `:`)
	found := guard.FindStringSubmatchIndex(entriesFrom(text[first.Start:], column))
	if found == nil {
		return offer{}, false
	}

	action := render.Spot{File: first.File, Start: first.Start + found[2], End: first.Start + found[3]}
	steps := strings.Split(text[first.Start+found[4]:first.Start+found[5]], ".")
	for _, scope := range t.Scopes() {
		value := t.Values().Find(slices.Concat(scope.Path, steps))
		isItsChart := slices.Contains(slices.Collect(scope.Templates()), first.File)
		if isItsChart && value != nil && value.Doc != nil && value.isEmpty() {
			return offer{value, action}, true
		}
	}
	return offer{}, false
}

// entriesFrom takes a template from the first key of a map on. It cuts that at the first line of YAML which is indented less.
func entriesFrom(text string, column int) string {
	length := 0
	for line := range strings.Lines(text) {
		body := strings.TrimLeft(line, " ")
		isYAML := strings.TrimSpace(body) != "" && !strings.HasPrefix(body, "{{") && !strings.HasPrefix(body, "#")
		if length > 0 && isYAML && len(line)-len(body) < column {
			break
		}
		length += len(line)
	}
	return text[:length]
}

func (t tracing) atOffer(o offer) render.Origin {
	origin := render.Origin{At: o.value.Spot(), Related: []render.Related{{Spot: o.action, Message: finding.TheTemplate}}}
	if len(t.Intents) != 1 {
		return origin
	}
	_, whole, _ := t.Intents[0].Value()
	intents := []edit.Intent{edit.Set(o.value.Node, whole)}
	// New entries are written in the style of their file.
	if o.value.Kind == syntax.Map {
		intents = nil
		for entry := range new(syntax.Parser).JSON(whole).Root.Children() {
			intents = append(intents, edit.Insert(o.value.Node, render.Value{Node: entry}.JSON(), entry.Name()))
		}
	}
	origin.Repairs = t.RepairBy(origin.At, o.value.Doc.Edits(intents...))
	return origin
}
