package diff

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file compares texts by their lines.

func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

// hunks gives the runs of lines that differ. The library leaves the middle of a long diff in one piece, so that is compared again.
func hunks(before, after []string) (all []lcs.Diff) {
	const mostRounds = 64
	all = []lcs.Diff{{End: len(before), ReplEnd: len(after)}}
	for round, isFiner := 0, true; isFiner && round < mostRounds; round++ {
		var finer []lcs.Diff
		for _, h := range all {
			for _, part := range lcs.DiffLines(before[h.Start:h.End], after[h.ReplStart:h.ReplEnd]) {
				finer = append(finer, lcs.Diff{Start: h.Start + part.Start, End: h.Start + part.End, ReplStart: h.ReplStart + part.ReplStart, ReplEnd: h.ReplStart + part.ReplEnd})
			}
		}
		all, isFiner = finer, !slices.Equal(all, finer)
	}
	return all
}

// isLongText reports whether a difference is better shown by its lines.
func (x difference) isLongText() bool {
	isText := func(n *syntax.Node) bool { return n == nil || n.Kind == syntax.String }
	isLong := func(n *syntax.Node) bool { return len(linesOf(unfolded(n.Str()))) > 1 }
	return isText(x.before) && isText(x.after) && (isLong(x.before) || isLong(x.after))
}

// isOnlySpacing is true of two long texts whose lines would look the same.
func (x difference) isOnlySpacing() bool {
	settled := func(n *syntax.Node) string { return strings.TrimRight(unfolded(n.Str()), "\n") }
	return x.before != nil && x.after != nil && x.isLongText() && settled(x.before) == settled(x.after)
}

// unfolded gives lines to JSON that stands on one long one.
func unfolded(text string) string {
	const longest = 120
	var out bytes.Buffer
	if len(text) <= longest || len(linesOf(text)) > 1 || json.Indent(&out, []byte(text), "", "  ") != nil {
		return text
	}
	return out.String()
}

// comparedLines works on the real texts, and shows the lines of the masked ones.
func comparedLines(before, after, shownBefore, shownAfter []string, context int) (lines []string) {
	add := func(sign string, shown []string) {
		for _, line := range shown {
			lines = append(lines, sign+strings.TrimSuffix(line, "\n"))
		}
	}
	all, done := hunks(before, after), 0
	for i, h := range all {
		start := max(h.ReplStart-context, done)
		if start > done {
			lines = append(lines, change.Gap)
		}
		add(" ", shownAfter[start:h.ReplStart])
		add("-", shownBefore[h.Start:h.End])
		add("+", shownAfter[h.ReplStart:h.ReplEnd])
		done = min(h.ReplEnd+context, len(after))
		if i+1 < len(all) {
			done = min(done, all[i+1].ReplStart)
		}
		add(" ", shownAfter[h.ReplEnd:done])
	}
	if done < len(after) {
		lines = append(lines, change.Gap)
	}
	return lines
}
