package appset

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render/appset/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// span is a range of a datum's text.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }

// piece is a part of a string that has been filled in.
type piece struct {
	span
	// from is the part of the template that has printed it.
	from     span
	isAction bool
	// reads has the parameters that an action may have printed.
	reads []*datum
}

// outcome is what one row makes of one string.
type outcome struct {
	text   string
	pieces []piece
	// failure is set where the last piece has failed.
	failure *execute.Result
}

func (e *Expansion) readDialect() error {
	e.isGo = e.spec.get("goTemplate").isTrue()
	for _, option := range e.spec.get("goTemplateOptions").items() {
		value, isKnown := strings.CutPrefix(option.str(), "missingkey=")
		if e.isGo && (!isKnown || !slices.Contains([]string{"default", "invalid", "zero", "error"}, value)) {
			return broken(option, "Go's templates know only the options missingkey=default, invalid, zero and error")
		}
		e.options = append(e.options, option.str())
	}
	return nil
}

// isUnknown reports whether a text holds a variable that the set's own deployer fills in.
func (e *Expansion) isUnknown(text string) bool {
	return e.pointer.HasUnknowns && strings.Contains(text, "${")
}

func isTemplate(d *datum) bool { return strings.Contains(d.str(), "{{") }

func templatesIn(roots ...*datum) (templates []*datum) {
	for _, root := range roots {
		for d := range root.all() {
			if isTemplate(d) {
				templates = append(templates, d)
			}
		}
	}
	return templates
}

// fill gives some trees as each row makes them. Each string and each key is a template by itself. Without rows they are only parsed.
func (e *Expansion) fill(roots []*datum, rows []row) (filled [][]*datum, err error) {
	templates := templatesIn(roots...)
	outcomes, err := e.evaluate(templates, rows, e.options)
	if err == nil {
		err = e.firstFailure(templates, rows, outcomes)
	}
	if err != nil {
		return nil, err
	}
	filled = make([][]*datum, len(rows))
	for i := range rows {
		own := byTemplate(templates, outcomes[i])
		for _, root := range roots {
			filled[i] = append(filled[i], root.filled(own))
		}
	}
	return filled, nil
}

// interpolate fills in the second generator of a matrix, as RenderGeneratorParams does.
// An entry of its values stays as it is where the first generator lacks a key, since it may have that itself.
func (e *Expansion) interpolate(generator *datum, rows []row) (filled []*datum, err error) {
	values := templatesIn(valuesIn(generator)...)
	others := slices.DeleteFunc(templatesIn(generator), func(d *datum) bool { return slices.Contains(values, d) })
	ofOthers, err := e.evaluate(others, rows, e.options)
	if err != nil {
		return nil, err
	}
	ofValues, err := e.evaluate(values, rows, []string{"missingkey=error"})
	if err != nil {
		return nil, err
	}
	templates, outcomes := slices.Concat(others, values), make([][]*outcome, len(rows))
	for i := range rows {
		for j, o := range ofValues[i] {
			if o != nil && o.failure != nil && lacksKey(o.failure.Error) {
				ofValues[i][j] = nil
			}
		}
		outcomes[i] = slices.Concat(ofOthers[i], ofValues[i])
		filled = append(filled, generator.filled(byTemplate(templates, outcomes[i])))
	}
	return filled, e.firstFailure(templates, rows, outcomes)
}

// valuesIn gives the values of a generator, and of those within it.
func valuesIn(generator *datum) []*datum {
	all := []*datum{generator.get("values")}
	for _, item := range generator.get("generators").items() {
		for _, inner := range generatorsIn(item) {
			all = append(all, valuesIn(inner)...)
		}
	}
	return all
}

// evaluate gives an outcome for each row and template. It is nil for a row without parameters, which the controller does not fill in.
func (e *Expansion) evaluate(templates []*datum, rows []row, options []string) (outcomes [][]*outcome, err error) {
	if e.isGo {
		outcomes, err = e.execute(templates, rows, options)
	} else {
		outcomes, err = e.substitute(templates, rows)
	}
	for i := range outcomes {
		if len(rows[i].parameters.children) == 0 {
			clear(outcomes[i])
		}
	}
	return outcomes, err
}

// count keeps all that a set reads and prints within its limit.
func (e *Expansion) count(size int, at *datum) error {
	e.size += size
	if e.size > execute.MaxOutput {
		return tooLong(at)
	}
	return nil
}

func byTemplate(templates []*datum, outcomes []*outcome) map[*datum]*outcome {
	all := make(map[*datum]*outcome, len(templates))
	for i, template := range templates {
		all[template] = outcomes[i]
	}
	return all
}

// filled follows deeplyReplace, which also drops the entries that are null.
func (d *datum) filled(outcomes map[*datum]*outcome) *datum {
	if d == nil {
		return nil
	}
	own := d.holding(nil)
	if o := outcomes[d]; o != nil {
		own.text, own.template, own.pieces = o.text, d, o.pieces
	}
	own.key = d.key.filled(outcomes)
	for _, child := range d.children {
		if child.isSet() || d.kind == syntax.List {
			own.children = append(own.children, child.filled(outcomes))
		}
	}
	if slices.ContainsFunc(d.entries(), func(entry *datum) bool { return isTemplate(entry.key) }) {
		return own.holding(nil).with(own.children...) // two keys may have become one
	}
	return own
}
