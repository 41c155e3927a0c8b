package appset

import (
	"fmt"
	"slices"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// row is the parameters of one Application.
type row struct {
	parameters *datum
	// origins has the elements, the files' maps and the patterns that it is made of, and files the paths of those files.
	origins []render.Value
	files   []string
	// isFolder is set where a pattern has found it among others, and isUnsure where the controller's globbing decides on it.
	isFolder, isUnsure bool
}

func rowOf(parameters *datum) row {
	return row{parameters: parameters, origins: []render.Value{parameters.written}}
}

// needs has what each generator asks that cannot be expanded.
var needs = map[string]string{
	"clusters":                "the clusters that Argo CD knows",
	"clusterDecisionResource": "an object in the cluster",
	"scmProvider":             "the repositories of a git host",
	"pullRequest":             "the pull requests of a git host",
	"plugin":                  "a plugin's answer",
}

// generatorsIn gives those of one item of a list of generators.
func generatorsIn(item *datum) []*datum {
	return slices.DeleteFunc(slices.Clone(item.entries()), func(entry *datum) bool { return entry.name() == "selector" || !entry.isSet() })
}

// selected gives the rows of a generator that its selector takes. The depth counts the generators around it.
func (e *Expansion) selected(generator, selector *datum, depth int) ([]row, error) {
	if err := checkSelector(selector); err != nil {
		return nil, err
	}
	rows, err := e.generate(generator, depth)
	if len(rows) > maxRows {
		return nil, tooMany(generator)
	}
	return slices.DeleteFunc(rows, func(r row) bool { return !selects(selector, r.parameters) }), err
}

func (e *Expansion) generate(generator *datum, depth int) ([]row, error) {
	kind := generator.name()
	switch {
	case needs[kind] != "":
		return nil, leave(generator.key, "its "+kind+" generator needs "+needs[kind])
	case generator.kind != syntax.Map:
	case kind == "list":
		return e.list(generator)
	case kind == "git":
		return e.git(generator, depth)
	case (kind == "matrix" || kind == "merge") && depth > 1:
		return nil, broken(generator.key, "a "+kind+" generator may stand within one matrix or merge, and no deeper")
	case kind == "matrix":
		return e.matrix(generator, depth)
	case kind == "merge":
		return e.merge(generator, depth)
	}
	return nil, leave(generator.key, "it has a generator that is not known")
}

func (e *Expansion) list(generator *datum) (rows []row, err error) {
	elements := generator.get("elements").items()
	if elements, err = mapsAmong(elements); err != nil {
		return nil, err
	}
	e.elements = append(e.elements, elements...)
	if !e.isGo {
		if elements, err = flatElements(elements); err != nil {
			return nil, err
		}
	}
	more, err := e.elementsIn(generator.get("elementsYaml"))
	e.elements = append(e.elements, more...)
	for _, element := range slices.Concat(elements, more) {
		rows = append(rows, rowOf(element))
	}
	return rows, err
}

// elementsIn reads elementsYaml, which the old dialect does not flatten.
func (e *Expansion) elementsIn(text *datum) ([]*datum, error) {
	if e.isUnknown(text.str()) && text.template == nil && text.str()[0] == '$' {
		return nil, leave(text, "its elements are a variable whose value is not known")
	}
	elements, err := text.parsed("elementsYaml")
	if elements.isSet() && elements.kind != syntax.List {
		return nil, refused(text, "elementsYaml must hold a list")
	}
	if err != nil {
		return nil, err
	}
	return mapsAmong(elements.items())
}

// mapsAmong takes a null for an empty map, as Go's JSON reader does.
func mapsAmong(elements []*datum) (all []*datum, err error) {
	for _, element := range elements {
		switch element.kind {
		case syntax.Map:
			all = append(all, element)
		case syntax.Null:
			all = append(all, impliedMap(element.written))
		default:
			return nil, refused(element, "an element must be a map of parameters")
		}
	}
	return all, nil
}

// flatElements is for the old dialect, which takes only strings, and a map of them under "values".
func flatElements(elements []*datum) (flat []*datum, err error) {
	var others []*datum
	for _, element := range elements {
		var entries []*datum
		for _, entry := range element.children {
			switch {
			case entry.name() != "values":
				entries = append(entries, entry)
			case entry.kind != syntax.Map:
				return nil, refused(entry, `without goTemplate, an element's "values" must be a map`)
			default:
				for _, value := range entry.children {
					entries = append(entries, value.named("values."+value.name()))
				}
			}
		}
		flat = append(flat, element.holding(entries))
		others = append(others, slices.DeleteFunc(slices.Clone(entries), func(entry *datum) bool { return entry.kind == syntax.String })...)
	}
	if others != nil {
		return nil, noStrings(others)
	}
	return flat, nil
}

// noStrings offers to quote them all, since the set fails as long as one is left.
func noStrings(values []*datum) error {
	failure := refused(values[0], "without goTemplate, an element takes only strings")
	repair := render.Repair{At: failure.At, Description: "put the elements' numbers and booleans in quotes"}
	for _, value := range values {
		v := value.written
		edits := v.Doc.Edits(edit.SetString(v.Node, v.Spelling()))
		if !value.isScalar() || !value.isSet() || edits == nil {
			return failure
		}
		repair.Edits = append(repair.Edits, edits...)
	}
	failure.Repairs = []render.Repair{repair}
	return failure
}

func tooMany(generator *datum) error {
	return stopAt(render.TooLarge, generator.key, fmt.Sprintf("this generator gives more than the limit of %d sets of parameters", maxRows))
}
