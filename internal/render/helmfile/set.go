package helmfile

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
)

func escape(text string) string {
	return strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`).Replace(text)
}

// addSet takes an item of set or setString. One with an empty value sets nothing.
func (r *release) addSet(entry *node, isString bool) *render.Failure {
	entry = withoutOldActions(entry).withScalars(hideReference)
	name, value, file, items := entry.get("name"), entry.get("value"), entry.get("file"), entry.get("values")
	p := helm.Parameter{Name: escape(name.str()), IsString: isString}
	switch {
	case name.isUnknown():
		return leave(name.spot(), "the name of a value"+hangsOnUnknown)
	case value.str() != "":
		p.Text, p.Value = escape(value.text), value.at
	case file.str() != "" && !isString:
		text, failure := r.contentOf(file)
		if failure != nil {
			return failure
		}
		p.Text, p.Value, p.IsString = escape(strings.ReplaceAll(text, `\`, `\\`)), render.Literal("null", file.spot()), true
	case items.list() != nil:
		texts := items.strings()
		for i, text := range texts {
			texts[i] = escape(text)
		}
		p.Text, p.Value = "{"+strings.Join(texts, ",")+"}", items.at
	default:
		return nil
	}
	if isUnknownParameter(p) {
		r.gap = someUnknown
	}
	r.job.Parameters = append(r.job.Parameters, p)
	return nil
}

func isUnknownParameter(p helm.Parameter) bool {
	return strings.Contains(p.Text, escape(execute.Unknown))
}

// contentOf gives the text of the file that a field names.
func (r *release) contentOf(name *node) (string, *render.Failure) {
	paths, failure := r.resolve(name.text, name.spot(), "")
	if failure != nil {
		return "", failure
	}
	file, failure := r.read(paths[0], included, name.spot())
	if failure != nil {
		return "", failure
	}
	return file.Raw, nil
}

func (r *release) addTemplatedSet(entry *node) (first *render.Failure) {
	made := entry.withScalars(func(field *node) *node {
		text, failure := r.field(field)
		if first == nil || failure != nil && failure.At.Start < first.At.Start {
			first = failure
		}
		if text == field.text {
			return field
		}
		return &node{at: r.values.printedBy(field, text), kind: field.kind, text: text, data: text}
	})
	if first != nil {
		return first
	}
	return r.addSet(made, false)
}
