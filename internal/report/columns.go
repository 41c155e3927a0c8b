package report

import (
	"cmp"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

// row is one line of a block. A heading has the depth 0.
type row struct {
	depth             int
	mark, text, style string
	// isFlush puts the mark before the indent, where a highlighter of diffs looks for it.
	isFlush bool
	// The right column has an outcome or a cause.
	outcome, outcomeStyle, cause string
}

func marked(depth int, mark, text string) row {
	styles := map[string]string{"+": green, "-": lightRed}
	return row{depth: depth, mark: mark, text: text, style: styles[mark]}
}

// indentOf is the column where the text of a row starts.
func indentOf(depth int) int { return 2*depth + 2 }

func (w row) left() string {
	mark := cmp.Or(w.mark, " ")
	indent := strings.Repeat("  ", w.depth)
	text := rule.Printable(w.text) // printable parts may still join into a command
	if w.isFlush {
		return mark + indent + " " + text
	}
	return indent + mark + " " + text
}

func (w row) right() (text, style string) {
	if w.outcome != "" {
		return w.outcome, w.outcomeStyle
	}
	return rule.Printable(w.cause), faint
}

const (
	// margin is the least space between the columns.
	margin = 3
	// sameCause saves a line where the last cause would have to be repeated on one.
	sameCause = "same cause"
)

// align sets rows in two columns. A right side that has no room in its column follows the left one, or goes on the next line.
func (r *Report) align(rows []row, width int) (lines []string) {
	column := rightColumn(rows, width)
	lastCause := ""
	for _, w := range rows {
		left := w.left()
		right, style := w.right()
		room := width - cells(left) - margin
		if cells(right) > room && w.cause != "" && w.cause == lastCause && len(sameCause) <= room {
			right = sameCause
		}
		lastCause = cmp.Or(w.cause, lastCause)

		start := min(column, width-cells(right))
		switch {
		case right == "":
			lines = append(lines, r.paint(w.style, left))
		case cells(right) <= room || w.text == "":
			lines = append(lines, r.paint(w.style, left)+spaces(max(start-cells(left), margin))+r.paint(style, right))
		default:
			lines = append(lines, r.paint(w.style, left), spaces(max(start, indentOf(2)))+r.paint(style, right))
		}
	}
	return lines
}

// rightColumn is the first after all left sides that share their line, unless the right sides then lack room.
func rightColumn(rows []row, width int) int {
	widestLeft, widestRight := width/2, 0
	for _, w := range rows {
		text, _ := w.right()
		left, right := cells(w.left())+margin, cells(text)
		if right > 0 && left+right <= width {
			widestLeft = max(widestLeft, left)
		}
		widestRight = max(widestRight, right)
	}
	return min(widestLeft, max(width-widestRight, width/2))
}

func spaces(count int) string { return strings.Repeat(" ", count) }
