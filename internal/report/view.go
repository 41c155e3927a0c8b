package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// view words changes, for the text and the Markdown alike. All that it gives is printable, and bounded unless it is verbose.
type view struct {
	width      int
	isVerbose  bool
	shortNames map[string]string
}

func (c *Comparison) newView(width int, isVerbose bool) *view {
	v := &view{width: width, isVerbose: isVerbose}
	if !isVerbose {
		v.shortNames = c.shortNames()
	}
	return v
}

// The most bytes that are shown of a text, and the most items of a list.
const (
	maxName = 120
	maxText = 240

	maxNames = 4
	maxKinds = 8
)

// limit lifts a bound for --verbose.
func (v *view) limit(count int) int {
	if v.isVerbose {
		return math.MaxInt
	}
	return count
}

func (v *view) name(text string) string { return printable(text, v.limit(maxName)) }
func (v *view) text(text string) string { return printable(text, v.limit(maxText)) }

// few gives as many names as take half of what a kind and an outcome leave of a line, and counts the others.
func (v *view) few(names []string) string {
	room := (v.width - 40) / 2
	count := min(len(names), maxNames)
	for count > 1 && len(strings.Join(names[:count], ", ")) > room {
		count--
	}
	if count == len(names)-1 && len(names[count]) <= room {
		count++ // the count would save little
	}
	return v.some(names, count)
}

// some gives the first names, and counts the others.
func (v *view) some(names []string, count int) string {
	var shown []string
	for _, name := range names[:min(len(names), v.limit(count))] {
		shown = append(shown, v.name(name))
	}
	return strings.Join(shown, ", ") + andMore(len(names)-len(shown))
}

func andMore(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(" and %d more", count)
}

// objects names some of one kind. A namespace that all have is named once.
func (v *view) objects(group []change.Change) string {
	kind := v.name(group[0].Kind) + " "
	var prefixes, names, qualified []string
	for _, c := range group {
		prefix := v.prefix(c.Namespaces)
		prefixes = append(prefixes, prefix)
		names = append(names, c.Name)
		qualified = append(qualified, prefix+v.name(c.Name))
	}
	if prefixes[0] == "" || len(distinct(prefixes)) > 1 {
		return kind + v.few(distinct(qualified))
	}
	return kind + prefixes[0] + v.oneOf(distinct(names))
}

func (v *view) prefix(namespaces []string) string {
	if len(namespaces) == 0 {
		return ""
	}
	return v.oneOf(namespaces) + "/"
}

// oneOf puts several names in braces, as a part of a longer name.
func (v *view) oneOf(names []string) string {
	if len(names) == 1 {
		return v.name(names[0])
	}
	return "{" + v.few(names) + "}"
}

func (v *view) cause(at change.Line) string {
	text := v.text(at.File)
	if at.Number > 0 {
		text += fmt.Sprintf(":%d", at.Number)
	}
	if at.IsGone {
		text += " (deleted)"
	}
	return text
}

// causes names the first that is known, and counts the others.
func (v *view) causes(lines []change.Line) string {
	known := slices.DeleteFunc(distinct(lines), func(at change.Line) bool { return at.File == "" })
	if len(known) == 0 {
		return ""
	}
	return v.cause(known[0]) + andMore(len(known)-1)
}

// printable is bounded after its escapes too, which are longer than what they stand for.
func printable(text string, limit int) string {
	return syntax.Clip(rule.Printable(syntax.Clip(text, limit)), limit)
}
