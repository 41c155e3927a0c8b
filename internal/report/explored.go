package report

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/rule"
)

func (r *Report) explored(out *bufio.Writer) {
	if r.Explorations != nil {
		line(out, "Explored %s: %s.", rule.Plural(len(r.Explorations), "chart"), reach(r.Explorations))
	}
}

// reach says how many branches were reached, and why the others were not.
func reach(all []finding.Exploration) string {
	var branches, reached, hidden, pastLimit, unrendered int
	for _, e := range all {
		branches, reached, hidden = branches+e.Branches, reached+e.Reached, hidden+e.Hidden
		if e.IsCutShort {
			pastLimit += e.Branches - e.Reached - e.Hidden
		}
		if e.HasNoStart {
			unrendered++
		}
	}
	var missed []string
	add := func(count int, words string) {
		if count > 0 {
			missed = append(missed, words)
		}
	}
	unsolved := branches - reached - hidden - pastLimit
	add(unsolved, fmt.Sprint(unsolved, " that need another cluster or values we did not find"))
	add(hidden, fmt.Sprint(hidden, " behind a fault"))
	add(pastLimit, fmt.Sprint(pastLimit, " past the limit"))
	add(unrendered, "all of "+rule.Plural(unrendered, "chart")+" that did not render")
	text := fmt.Sprintf("reached %d of %d branches", reached, branches)
	if missed != nil {
		text += "; not reached: " + strings.Join(missed, ", ")
	}
	return text
}

var bareWord = lazy.Regexp(`^[\w./:=-]+$`)

// shellWords gives some arguments as one would type them.
func shellWords(arguments []string) string {
	words := make([]string, len(arguments))
	for i, argument := range arguments {
		words[i] = argument
		if !bareWord().MatchString(argument) {
			words[i] = "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
