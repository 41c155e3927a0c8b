package report

import (
	"cmp"
	"strings"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// row is one line of a block, with a note in the right column. A heading has the depth 0.
type row struct {
	depth            int
	mark, text, note string
	style, noteStyle string
	// isFlush puts the mark before the indent, where a highlighter of diffs looks for it.
	isFlush bool
}

// indentOf is the column where the text of a row starts.
func indentOf(depth int) int { return 2*depth + 2 }

func (w row) left() string {
	mark := cmp.Or(w.mark, " ")
	indent := strings.Repeat("  ", w.depth)
	text := strings.TrimRight(w.text, " ")
	if w.isFlush {
		return mark + indent + " " + text
	}
	return indent + mark + " " + text
}

// textRows gives a block with its heading.
func (b block) textRows() []row {
	marks := map[change.Action]string{change.Added: "+", change.Removed: "-", change.Changed: "~"}
	heading := marked(0, marks[b.action], b.objects+b.words)
	heading.style = cmp.Or(heading.style, bold)
	if b.targets != "" {
		heading.text += " in " + b.targets
	}
	cause := row{note: b.cause, noteStyle: faint}
	if b.outcome == "" {
		heading.note, heading.noteStyle = cause.note, cause.noteStyle
		return append([]row{heading}, b.rows...)
	}
	heading.note, heading.noteStyle = b.outcome, yellow
	if b.rank < rankRemoved {
		heading.noteStyle = red
	}
	return append([]row{heading}, b.rowsWithCause()...)
}

// rowsWithCause is for a heading that has no room for the cause.
func (b block) rowsWithCause() []row {
	if b.cause == "" {
		return b.rows
	}
	return append([]row{{depth: 1, text: "by " + b.cause, style: faint}}, b.rows...)
}

const gap = 3

// align sets the notes in one column. One that has no room there follows its text, or goes on the next line.
func (r *Report) align(rows []row, width int) (lines []string) {
	column := noteColumn(rows, width)
	for i, w := range rows {
		left := w.left()
		if strings.HasPrefix(strings.TrimSpace(left), "::") {
			left = rule.Printable(left)
		}
		text := r.paint(w.style, left)
		note := w.note
		fits := func() bool { return cells(left)+gap+cells(note) <= width }
		if !fits() && i > 0 && w.depth > 0 && note == lastNote(rows[:i]) {
			note = "as above"
		}
		start := min(column, width-cells(note))
		switch {
		case w.note == "":
			lines = append(lines, text)
		case fits():
			lines = append(lines, text+spaces(max(start-cells(left), gap))+r.paint(w.noteStyle, note))
		default:
			lines = append(lines, text, spaces(max(start, indentOf(2)))+r.paint(w.noteStyle, note))
		}
	}
	return lines
}

func lastNote(rows []row) string {
	for i := len(rows) - 1; i >= 0; i-- {
		if rows[i].depth < 2 {
			return rows[i].note
		}
	}
	return ""
}

// noteColumn is the first that lies after all short texts, if the notes then have room.
func noteColumn(rows []row, width int) int {
	widestText, widestNote := 0, 0
	for _, w := range rows {
		text, note := cells(w.left())+gap, cells(w.note)
		if note > 0 && text+note <= width {
			widestText = max(widestText, text)
		}
		widestNote = max(widestNote, note)
	}
	if widestText == 0 {
		widestText = width
	}
	return min(widestText, max(width-widestNote, width/2))
}

func spaces(count int) string { return strings.Repeat(" ", count) }
