package flux

import (
	"maps"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"

	"github.com/kubetrue/kubetrue/internal/batch"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
)

type variable struct {
	// Value is where it is set.
	render.Value
	text                 string
	isReadable, isSecret bool
}

type variables struct {
	known map[string]variable
	// isOpen is set where any other name may have a value too.
	isOpen bool
	// expansions must not be asked until all variables are set.
	expansions parallel.Memo[string, expansion]
}

// variablesOf takes the objects in their order, and then those that are written in place.
func variablesOf(postBuild render.Value, holders []holder, objects []render.Value) *variables {
	v := &variables{known: map[string]variable{}}
	for _, h := range holders {
		object := h.in(objects)
		if object.Node == nil {
			v.forget()
		}
		v.isOpen = v.isOpen || object.Node == nil || h.mayDiffer
		for _, field := range []string{"data", "stringData"} {
			for item := range object.Field(field).Items() {
				value, text, isReadable := entry(object, item.Name())
				v.set(variable{value, text, isReadable, object.Get("kind").Str() == "Secret"})
			}
		}
	}
	for value := range postBuild.Field("substitute").Items() {
		v.set(variable{Value: value, text: value.Str(), isReadable: true})
	}
	return v
}

func (v *variables) set(value variable) {
	value.text = strings.ReplaceAll(value.text, "\n", "")
	value.isReadable = value.isReadable && !strings.Contains(value.text, "${")
	v.known[value.Name()] = value
}

// forget is for an object that cannot be read, and that may replace any value so far.
func (v *variables) forget() {
	for name, value := range v.known {
		value.isReadable = false
		v.known[name] = value
	}
}

var variableName = lazy.Regexp(`^[_A-Za-z][_A-Za-z0-9]*$`)

// misnamed gives nil unless there is a name that fails the build, whether it is used or not.
func (v *variables) misnamed() *render.Failure {
	for _, name := range slices.Sorted(maps.Keys(v.known)) {
		if !variableName().MatchString(name) && !strings.Contains(name, "${") {
			return render.FailHarmlessly(render.Broken, v.known[name].KeyValue().Spot(), "Flux fails on this name of a variable, which may have only letters, digits and _")
		}
	}
	return nil
}

// expansion is what becomes of a text.
type expansion struct {
	text string
	// names has all of its variables, and unset those that nothing sets, and that have no default there.
	names, unset []string
	hasUnknowns  bool
}

// expand leaves a variable in the text if its value cannot be known. With an error, it gives the names before that.
func (v *variables) expand(text string) (all expansion, err error) {
	all.text, err = byLines(text, func(part string) (string, error) {
		own, err := v.expansions.Get(part, func() (expansion, error) { return v.expandPart(part) })
		all.names, all.hasUnknowns = append(all.names, own.names...), all.hasUnknowns || own.hasUnknowns
		all.unset = append(all.unset, own.unset...)
		return own.text, err
	})
	return all, err
}

func (v *variables) expandPart(part string) (e expansion, err error) {
	lookUp := func(name string) (string, bool) {
		e.names = append(e.names, name)
		if v.isKnown(name) {
			return v.known[name].text, true
		}
		e.hasUnknowns = true
		return "${" + name + "}", true
	}
	e.text, err = envsubst.Eval(v.withoutOperations(part), lookUp)
	for _, name := range distinct(e.names) {
		if err == nil && v.isUnset(name) && needs(part, name) {
			e.unset = append(e.unset, name)
		}
	}
	return e, err
}

// needs reports whether a text has a variable without a default.
func needs(text, name string) bool {
	_, err := envsubst.Eval(text, func(other string) (string, bool) { return "", other != name })
	return err != nil
}

// byLines spares envsubst, which is slow, the lines without a "$". From one that fails, as half an expression does, it gets all the rest.
func byLines(text string, expand func(part string) (string, error)) (string, error) {
	var out strings.Builder
	out.Grow(len(text))
	for dollar := strings.IndexByte(text, '$'); dollar >= 0; dollar = strings.IndexByte(text, '$') {
		out.WriteString(text[:dollar])
		text = text[dollar:]
		part, _, _ := strings.Cut(text, "\n")
		expanded, err := expand(part)
		if err != nil {
			part = text
			expanded, err = expand(part)
		}
		if err != nil {
			return "", err
		}
		out.WriteString(expanded)
		text = text[len(part):]
	}
	out.WriteString(text)
	return out.String(), nil
}

// operation matches an escape, or a variable that is cut, changed or measured.
var operation = lazy.Regexp(`\$\$|\$\{(?:#(\w+)|(\w+)(?::[0-9 ]|[#%/^,])[^{}]*)\}`)

// withoutOperations keeps those from working on the text that stands for an unknown value.
func (v *variables) withoutOperations(text string) string {
	return operation().ReplaceAllStringFunc(text, func(whole string) string {
		parts := operation().FindStringSubmatch(whole)
		if name := parts[1] + parts[2]; name != "" && !v.isKnown(name) {
			return "${" + name + "}"
		}
		return whole
	})
}

func (v *variables) isKnown(name string) bool { return v.known[name].isReadable || v.isUnset(name) }

func (v *variables) isUnset(name string) bool { return !v.isOpen && v.known[name].Node == nil }

// unsetIn gives each of the names in a text that nothing sets, and that have no default there.
func (v *variables) unsetIn(text string) []string {
	e, _ := v.expand(text)
	return distinct(e.unset)
}

// distinct keeps their order, since a finding names the first.
func distinct(names []string) (firsts []string) {
	for _, same := range batch.By(names, func(name string) string { return name }) {
		firsts = append(firsts, same[0])
	}
	return firsts
}
