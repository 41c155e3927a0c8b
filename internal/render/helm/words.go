package helm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Helm's messages may quote any value, and a failed render has not shown which of those feed a Secret.

const longestMessage = 400

var (
	mergePhrase = secret.Phrases(`type mismatch on [\w.-]+`)
	parsePhrase = secret.Phrases(
		regexp.QuoteMeta(execute.Unclosed), `unexpected (?:EOF|\{\{(?:end|else)\}\}|(?:"[^\w"]{1,2}"|<\w+>) in [a-z ]+)`,
		`missing value for [a-z ]+`, `(?:unclosed|unterminated) [a-z ]+`, `undefined variable "\$\w+"`, `bad character U\+\w+ '.'`,
	)
	templatePhrase = secret.Phrases(
		execute.Endless, `nil pointer evaluating `+gotemplate.TypePattern+`\.\w+`, `can't evaluate field \w+ in type `+gotemplate.TypePattern,
		`wrong type for value; expected `+gotemplate.TypePattern+`; got `+gotemplate.TypePattern, `invalid value; expected `+gotemplate.TypePattern, `expected (?:string|integer|bool|float)`,
		`wrong number of args for \w+: want [\w ]+`, `\w+ (?:is not a method but has arguments|has arguments but cannot be invoked as function)`,
		`can't give argument to non-function`, `range can't iterate`, `nil is not a command`,
		`error calling \w+(?:: (?:`+strings.Join(functionPhrases, "|")+`))?`,
	)
	functionPhrases = []string{
		`incompatible types for comparison(?:: \w+ and \w+)?`, `invalid type for comparison`, `missing argument for comparison`,
		`(?:len|index|slice) of (?:nil pointer|untyped nil|type ` + gotemplate.TypePattern + `)`, `index out of range`, `(?:can't|cannot) index [a-z/ ]+ type ` + gotemplate.TypePattern,
		`interface conversion: interface \{\} is ` + gotemplate.TypePattern + `, not ` + gotemplate.TypePattern, `(?i)invalid semantic version`, `improper constraint`,
		`runtime error: (?:invalid memory address or nil pointer dereference|integer divide by zero)`, `assignment to entry in nil map`,
		`Cannot [a-z ]+ type \w+`, `value has type ` + gotemplate.TypePattern + `; should be ` + gotemplate.TypePattern,
	}
	unknownFunction = lazy.Regexp(`^function "(\w+)" not defined`)
	unknownTemplate = lazy.Regexp(`(?:no )?template ("[^"]+")(?: not defined| associated)`)
	reference       = lazy.Regexp(`^\$?\.Values(?:\.\w+)+$`)
)

// after puts a text after a separator, unless it is empty.
func after(separator, text string) string {
	if text == "" {
		return ""
	}
	return separator + text
}

// unparsable takes a message that quotes only the template.
func unparsable(at render.Spot, message string) *render.Failure {
	failure := render.Fail(render.Broken, at, syntax.Clip(message, longestMessage))
	failure.IsHarmless = parsePhrase(message) == message
	if name := unknownFunction().FindStringSubmatch(message); name != nil {
		failure.IsHarmless = execute.IsNearFunction(name[1])
	}
	return failure
}

// harmlessWords gives what is safe to say of a template that has failed at a place.
func (r *Rendering) harmlessWords(f *execute.Failure, stop *execute.Stop, at render.Spot) string {
	if f.IsDeliberate {
		words := r.recite(f.Message, cmp.Or(stop, &execute.Stop{}).Literals)
		if words == syntax.Hidden {
			return "the chart refuses these values, in words that may show one of them"
		}
		return words
	}
	namesValue := reference().MatchString(f.Expression)
	if f.IsInText && !namesValue {
		return "tpl fails on the text that it is given"
	}
	words := cmp.Or(templatePhrase(f.Message), "Helm fails on this")
	if name := missingDefine(f, at); name != "" {
		return "there is no template " + name
	}
	isTelling := strings.Trim(f.Expression, "0123456789") != "" && len(f.Expression) < 100
	hasLiteral := strings.ContainsAny(f.Expression, "\"`'")
	if namesValue || isTelling && !hasLiteral && !secret.IsWrittenIn(at.File.Text) {
		words = f.Expression + ": " + words
	}
	if f.IsInText {
		words = "in the text that tpl is given, " + words
	}
	return words
}

// missingDefine gives the quoted name of one that is not there, if the failing line spells that out.
func missingDefine(f *execute.Failure, at render.Spot) string {
	if name := unknownTemplate().FindStringSubmatch(f.Message); name != nil && strings.Contains(at.Text(), name[1]) {
		return name[1]
	}
	return ""
}

// recite keeps of a chart's own message the words that its templates spell out.
func (r *Rendering) recite(message string, literals []string) string {
	var lines []string
	for line := range strings.Lines(message) {
		line = strings.Join(strings.Fields(line), " ")
		if recited := secret.Recite(line, literals); recited != line && !r.isSentenceOfTemplate(line) {
			line = recited
		}
		lines = append(lines, line)
	}
	return strings.Join(strings.Fields(strings.Join(slices.Compact(lines), " ")), " ")
}

func (r *Rendering) isSentenceOfTemplate(line string) bool {
	for _, c := range r.Chart().Tree() {
		for template := range c.Templates() {
			if strings.Count(line, " ") > 1 && strings.Contains(template.Text, line) && !secret.IsWrittenIn(template.Text) {
				return true
			}
		}
	}
	return false
}
