package report

import (
	"fmt"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/lazy"
)

// branches adds up those of all charts that were explored.
func (r *Report) branches() (reached, all int) {
	for _, e := range r.Explorations {
		reached, all = reached+e.Reached, all+e.Branches
	}
	return reached, all
}

// unexplored counts the charts that did not render, and whose branches are not known.
func (r *Report) unexplored() (count int) {
	for _, e := range r.Explorations {
		if e.HasNoStart {
			count++
		}
	}
	return count
}

// reach says how many branches were reached, and why the others were not.
func reach(e finding.Exploration) string {
	if e.HasNoStart {
		return "no values were found with which it renders"
	}
	var missed []string
	switch rest := e.Branches - e.Reached - e.Hidden; {
	case rest > 0 && e.IsCutShort:
		missed = append(missed, fmt.Sprint(rest, " past the limit"))
	case rest > 0:
		missed = append(missed, fmt.Sprint(rest, " that need another cluster or values we did not find"))
	}
	if e.Hidden > 0 {
		missed = append(missed, fmt.Sprint(e.Hidden, " behind a fault"))
	}
	text := fmt.Sprintf("reached %d of %d branches", e.Reached, e.Branches)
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
