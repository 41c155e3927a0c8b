package execute

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
)

var place = lazy.Regexp(`([^\s(]+/templates/[^:\n]+):(\d+)(?::\d+)?`)

// failureOf reads one of the engine's errors, which have their place only in their words.
func failureOf(err error, templates map[string]FileID) *Failure {
	text := err.Error()
	failure := &Failure{Step: Executing, IsDeliberate: strings.HasPrefix(text, "execution error at (")}
	if strings.HasPrefix(text, "parse error ") {
		failure.Step = Parsing
	}
	// What follows the call is about a text that is no template file, and may quote all of it.
	head, tail, isInText := strings.Cut(text, "error calling tpl: ")
	places := place().FindAllStringSubmatchIndex(head, -1)
	if failure.IsDeliberate {
		places = places[:min(len(places), 1)]
	}
	if places != nil {
		failure.Root = templates[text[places[0][2]:places[0][3]]]
	}
	// The last template that is named is the innermost.
	for _, at := range slices.Backward(places) {
		if id := templates[text[at[2]:at[3]]]; id != 0 {
			failure.File = id
			failure.Line, _ = strconv.Atoi(text[at[4]:at[5]])
			failure.Expression, failure.Message = explain(text[at[1]:])
			break
		}
	}
	switch {
	case failure.IsDeliberate:
		_, failure.Message, _ = strings.Cut(text, "): ")
	case strings.Contains(text, "nested reference name") || strings.Contains(text, "exceeded maximum template depth"):
		failure.Message = Endless
	case isInText:
		failure.IsInText = true
		failure.Expression, failure.Message = explain(tail[max(strings.LastIndex(tail, ": executing "), 0):])
	case failure.Message == "" && strings.Contains(text, "unclosed action"):
		failure.Message = Unclosed // its last place is where that starts, and no word follows
	case failure.Message == "":
		_, failure.Message, _ = strings.Cut(text, "): ")
	}
	return failure
}

// The messages that stand in for Helm's.
const (
	Endless  = "this includes itself without end"
	Unclosed = `unclosed action: its "}}" is missing`
)

// explain takes apart what follows the place, such as `: executing "x" at <.a.b>: nil pointer evaluating …`.
func explain(rest string) (expression, message string) {
	rest = strings.Join(strings.Fields(strings.TrimLeft(rest, "):")), " ")
	if _, after, found := strings.Cut(rest, " at <"); found && strings.HasPrefix(rest, "executing ") {
		expression, message, _ = strings.Cut(after, ">: ")
		return expression, message
	}
	return "", rest
}
