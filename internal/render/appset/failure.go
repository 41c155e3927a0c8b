package appset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/appset/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// stop is a failure on its way up. Its message quotes no value, since nothing has shown where those go.
type stop struct{ *render.Failure }

func (s stop) Error() string { return s.Message }

func stopAt(cause render.Cause, at *datum, message string) stop {
	return stop{&render.Failure{Cause: cause, Message: message, IsHarmless: true, Origin: at.origin()}}
}

// stopWithin is for a part of a template.
func stopWithin(cause render.Cause, template *datum, part span, message string) stop {
	return stop{render.FailHarmlessly(cause, template.spotOf(part), message)}
}

func broken(at *datum, message string) stop { return stopAt(render.Broken, at, message) }

func refused(at *datum, message string) stop { return stopAt(render.Refused, at, message) }

// leave is for a generator that cannot be expanded here.
func leave(at *datum, why string) stop { return stopAt(render.Unavailable, at, why) }

func tooLong(at *datum) stop {
	return stopAt(render.TooLarge, at, fmt.Sprintf("this set's parameters and Applications are larger than the limit of %d MiB", execute.MaxOutput>>20))
}

func shownKey(key string) string { return syntax.Quote(syntax.Clip(key, 100)) }

// Go's messages may quote any value, so only these parts of them are kept.
var (
	parsePhrase = secret.Phrases(
		`unexpected (?:EOF|\{\{(?:end|else)\}\}|(?:"[^\w"]{1,2}"|<\w+>) in [a-z ]+)`, `missing value for [a-z ]+`,
		`(?:unclosed|unterminated) [a-z ]+`, `undefined variable`, `bad character U\+\w+ '.'`, `bad number syntax`,
	)
	runPhrase = secret.Phrases(
		`map has no entry for key "\w+"`, `nil pointer evaluating `+gotemplate.TypePattern+`\.\w+`, `can't evaluate field \w+ in type `+gotemplate.TypePattern,
		`wrong type for value; expected `+gotemplate.TypePattern+`; got `+gotemplate.TypePattern, `invalid value; expected `+gotemplate.TypePattern, `wrong number of args for \w+`,
		`can't give argument to non-function`, `range can't iterate`, `exceeded maximum template depth`,
		`error calling \w+(?:: (?:index out of range|index of (?:untyped nil|nil pointer)|incompatible types for comparison))?`,
	)
	runPlace = lazy.Regexp(`(?s)^template: .*? at <.*?>: `)
)

func lacksKey(message string) bool {
	return strings.Contains(message, "map has no entry for key") || strings.Contains(message, "can't evaluate field")
}

func joinPhrase(start, phrase string) string {
	if phrase == "" {
		return start
	}
	return start + ": " + phrase
}

func (e *Expansion) unparsable(template *datum, parsed execute.Template, rows []row) error {
	line := lineOf(template.text, parsed.Line)
	if strings.Contains(line.of(template.text), "${") && e.pointer.HasUnknowns {
		return leave(template, "its template holds a variable whose value is not known")
	}
	name, isUndefined := strings.CutSuffix(strings.TrimPrefix(parsed.Error, `function "`), `" not defined`)
	for _, tag := range dotlessTags(template.text) {
		if tag.start >= line.start && tag.start <= line.end && (!isUndefined || firstKey(tag.of(template.text)) == name) {
			return e.withoutDot(template, tag, rows)
		}
	}
	if i := strings.Index(line.of(template.text), name); isUndefined && i >= 0 {
		at := span{line.start + i, line.start + i + len(name)}
		return stopWithin(render.Broken, template, at, "Argo CD's templates have no function of this name, and a parameter needs a dot before it")
	}
	message := joinPhrase("this template does not parse", parsePhrase(parsed.Error))
	if strings.HasPrefix(parsed.Error, "unexpected EOF") || strings.HasPrefix(parsed.Error, "unexpected {{") {
		message += "; each string is a template by itself, and needs its own {{ end }}"
	}
	return stopWithin(render.Broken, template, line, message)
}

// lineOf gives a line without its margins, or the last one that has any text.
func lineOf(text string, number int) (at span) {
	offset := 0
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			at.start = offset + strings.Index(line, trimmed)
			at.end = at.start + len(trimmed)
		}
		if number--; number <= 0 {
			break
		}
		offset += len(line)
	}
	return at
}

// firstFailure gives nil if all templates have run with all rows.
func (e *Expansion) firstFailure(templates []*datum, rows []row, outcomes [][]*outcome) error {
	hasFailed := func(o *outcome) bool { return o != nil && o.failure != nil }
	for i, own := range outcomes {
		j := slices.IndexFunc(own, hasFailed)
		if j < 0 {
			continue
		}
		fails := map[int]bool{}
		for other := range rows {
			fails[other] = hasFailed(outcomes[other][j])
		}
		return e.failed(templates[j], own[j], rows, func(at render.Spot) render.Origin { return blameFor(rows, fails).origin(rows[i], at) })
	}
	return nil
}

func (e *Expansion) failed(template *datum, o *outcome, rows []row, originOf func(render.Spot) render.Origin) error {
	action := template.whole()
	if len(o.pieces) > 0 {
		action = o.pieces[len(o.pieces)-1].from
	}
	switch {
	case o.failure.IsTooLarge:
		return tooLong(template)
	case o.failure.IsByChance:
		return stopWithin(render.Unavailable, template, action, "its template asks for the time or for a random value")
	case slices.Contains(dotlessTags(template.text), action):
		return e.withoutDot(template, action, rows)
	}
	message := joinPhrase("the template fails", runPhrase(runPlace().ReplaceAllString(o.failure.Error, "")))
	failure := stopWithin(render.Refused, template, action, message)
	failure.Origin = originOf(failure.At)
	return failure
}

// The names of the related places.
const (
	theElement  = "the element"
	theTemplate = "the template"
)

// blame has the origins that are also part of a row which works. It is nil where no row does.
type blame map[*syntax.Node]bool

func blameFor(rows []row, fails map[int]bool) (works blame) {
	for i, r := range rows {
		if fails[i] {
			continue
		}
		if works == nil {
			works = blame{}
		}
		for _, origin := range r.origins {
			works[origin.Node] = true
		}
	}
	return works
}

// origin is at the element that fails where others work, and at the template if all do.
func (works blame) origin(r row, template render.Spot) render.Origin {
	suspects := slices.DeleteFunc(slices.Clone(r.origins), func(origin render.Value) bool { return works[origin.Node] })
	element := cmp.Or(append(suspects, r.origins[0])...).Spot()
	if works == nil {
		return render.Origin{At: template, Related: []render.Related{{Spot: element, Message: theElement}}}
	}
	return render.Origin{At: element, Related: []render.Related{{Spot: template, Message: theTemplate}}}
}
