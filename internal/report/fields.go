package report

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/rule"
)

const (
	// A block starts no further field after this many rows.
	maxRows  = 20
	maxLines = 16
	// leadIn is how much of two long texts is kept before they differ.
	leadIn = 24
)

func (v *view) fields(fields []change.Field) (rows []row) {
	for i, f := range fields {
		if len(rows) >= v.limit(maxRows) {
			return append(rows, more(1, len(fields)-i, "field"))
		}
		rows = append(rows, v.field(f)...)
	}
	return rows
}

func more(depth, count int, noun string) row {
	return row{depth: depth, text: "and " + rule.Plural(count, "more "+noun), style: faint}
}

func (v *view) firstRows(rows []row) []row {
	if len(rows) <= v.limit(maxRows) {
		return rows
	}
	return append(rows[:maxRows], more(1, len(rows)-maxRows, "line"))
}

// field has the values beside the path if there is room, and else below it.
func (v *view) field(f change.Field) []row {
	head := row{depth: 1, text: v.text(f.Path) + ":", cause: v.cause(f.Cause)}
	summary := v.text(f.Summary)
	switch {
	case summary != "" && indentOf(1)+cells(head.text+" "+summary) > v.width:
		return append([]row{head}, v.wrapped(2, summary)...)
	case summary != "", f.Old == "" && f.New == "" && len(f.Lines) == 0:
		head.text += " " + cmp.Or(summary, "differs")
		return []row{head}
	case f.Old == "" && f.New == "":
		return append([]row{head}, v.lines(f.Lines)...)
	}

	room := v.limit(v.width - indentOf(2))
	if f.Old != "" && f.New != "" {
		room = math.MaxInt // they may differ only at their ends
	}
	before, after := v.apart(compact(f.Old, room), compact(f.New, room))
	beside, below := head, []row{marked(2, "-", before), marked(2, "+", after)}
	switch {
	case f.Old == "":
		beside.mark, beside.style, below = "+", green, below[1:]
		beside.text += " " + after
	case f.New == "":
		beside.mark, beside.style, below = "-", lightRed, below[:1]
		beside.text += " " + before
	default:
		beside.text += " " + before + " -> " + after
	}
	if indentOf(1)+cells(beside.text) <= v.width {
		return []row{beside}
	}
	head.mark, head.style = beside.mark, beside.style
	return append([]row{head}, below...)
}

// lines shows the diff of a text.
func (v *view) lines(lines []string) (rows []row) {
	shown := lines[:min(len(lines), v.limit(maxLines))]
	for _, text := range shown {
		rows = append(rows, lineRow(text))
	}
	for i := range rows {
		if i+1 < len(rows) && rows[i].mark == "-" && rows[i+1].mark == "+" {
			rows[i].text, rows[i+1].text = v.apart(rows[i].text, rows[i+1].text)
		}
		rows[i].text = v.text(rows[i].text)
	}
	if len(shown) < len(lines) {
		rows = append(rows, more(2, len(lines)-len(shown), "line"))
	}
	return rows
}

func lineRow(text string) row {
	for _, mark := range []string{"-", "+", " "} {
		if rest, found := strings.CutPrefix(text, mark); found {
			return marked(2, mark, sourceText(rest))
		}
	}
	return row{depth: 2, text: change.Gap, style: faint}
}

// apart clips two texts so that the place where they differ still shows.
func (v *view) apart(before, after string) (string, string) {
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	if same > v.limit(maxText-2*leadIn) {
		start := same - leadIn
		for start > 0 && !utf8.RuneStart(before[start]) {
			start--
		}
		before, after = "…"+before[start:], "…"+after[start:]
	}
	return v.text(before), v.text(after)
}

// wrapped breaks a list into rows, at its commas.
func (v *view) wrapped(depth int, list string) (rows []row) {
	for item := range strings.SplitSeq(list, ", ") {
		last := len(rows) - 1
		if last >= 0 && indentOf(depth)+cells(rows[last].text+", "+item) <= v.width {
			rows[last].text += ", " + item
		} else {
			rows = append(rows, row{depth: depth, text: item})
		}
	}
	return v.firstRows(rows)
}
