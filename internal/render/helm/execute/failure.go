package execute

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// failureOf reads one of the engine's errors, which have their place only in their words.
func failureOf(err error, templates map[string]FileID) *Failure {
	text := err.Error()
	failure := &Failure{Message: text, Deliberate: strings.HasPrefix(text, "execution error at (")}
	// The last template that is named is the innermost.
	places := regexp.MustCompile(`([^\s(]+/templates/[^:\n]+):(\d+)(?::(\d+))?`).FindAllStringSubmatchIndex(text, -1)
	for _, at := range slices.Backward(places) {
		if id := templates[text[at[2]:at[3]]]; id != 0 {
			failure.File = id
			failure.Line, _ = strconv.Atoi(text[at[4]:at[5]])
			failure.Column, _ = strconv.Atoi(text[max(at[6], 0):max(at[7], 0)]) // a parse error has none
			failure.Expression, failure.Message = explain(text[at[1]:])
			break
		}
	}
	// Its last place is where that starts, and no word follows.
	if failure.Message == "" && strings.Contains(text, "unclosed action") {
		failure.Message = `unclosed action: its "}}" is missing`
	}
	if failure.Message == "" {
		_, failure.Message, _ = strings.Cut(text, "): ")
	}
	if strings.Contains(text, "nested reference name") || strings.Contains(text, "exceeded maximum template depth") {
		failure.Message = "this includes itself without end"
	}
	return failure
}

// explain takes apart what follows the place, such as `: executing "x" at <.a.b>: nil pointer evaluating …`.
func explain(rest string) (expression, message string) {
	rest = strings.Join(strings.Fields(strings.TrimLeft(rest, "):")), " ")
	if _, after, found := strings.Cut(rest, " at <"); found && strings.HasPrefix(rest, "executing ") {
		expression, message, _ = strings.Cut(after, ">: ")
		return expression, message
	}
	return "", rest
}
