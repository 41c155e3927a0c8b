package appset

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// emit writes a map as YAML. A string of several lines is a literal block, since only that is traced line by line.
// The libraries put one in quotes if a line ends in a space, as those of a template often do.
func emit(root *datum) string {
	var out strings.Builder
	emitChildren(&out, root, "", "")
	return out.String()
}

// emitChildren starts the first with its own margin, since that may follow a dash.
func emitChildren(out *strings.Builder, d *datum, first, margin string) {
	for i, child := range d.children {
		if i > 0 {
			first = margin
		}
		out.WriteString(first)
		if d.kind == syntax.Map {
			out.WriteString(scalar(child.name()) + ":")
		} else {
			out.WriteString("-")
		}
		emitValue(out, child, d.kind == syntax.List, margin+"  ")
	}
}

func emitValue(out *strings.Builder, d *datum, isItem bool, margin string) {
	switch {
	case len(d.children) > 0 && isItem:
		emitChildren(out, d, " ", margin)
	case len(d.children) > 0:
		emitChildren(out, d, "\n"+margin, margin)
	case d.kind == syntax.Map:
		out.WriteString(" {}\n")
	case d.kind == syntax.List:
		out.WriteString(" []\n")
	case d.kind != syntax.String:
		out.WriteString(" " + d.text + "\n")
	case fitsBlock(d.text):
		emitBlock(out, d.text, margin)
	default:
		out.WriteString(" " + scalar(d.text) + "\n")
	}
}

func fitsBlock(text string) bool {
	needsEscape := func(r rune) bool { return r == utf8.RuneError || r != '\n' && r != '\t' && !unicode.IsPrint(r) }
	return strings.Contains(text, "\n") && strings.TrimSpace(text) != "" && !strings.ContainsFunc(text, needsEscape)
}

func emitBlock(out *strings.Builder, text, margin string) {
	body, endsInBreak := strings.CutSuffix(text, "\n")
	if endsInBreak {
		out.WriteString(" |2+\n")
	} else {
		out.WriteString(" |2-\n")
	}
	for line := range strings.SplitSeq(body, "\n") {
		out.WriteString(margin + line + "\n")
	}
}

var word = lazy.Regexp(`^[A-Za-z][\w./-]*$`)

func scalar(text string) string {
	if word().MatchString(text) && syntax.Resolve(text) == syntax.String {
		return text
	}
	return syntax.Quote(text)
}
