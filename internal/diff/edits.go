package diff

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/kubetrue/kubetrue/internal/render"
)

// This file cuts the changed files into edits.

// edit is some whole lines of the commit, with those that stand in their place. A spot has no file where that is new or deleted.
type edit struct{ before, after render.Spot }

// filePair has two paths, which differ after a rename. Either may be "".
type filePair struct{ before, after string }

// editsOf gives those in the files that some versions read.
func (c *Comparison) editsOf(versions ...*version) (edits []edit) {
	var gone, fresh []string
	var pairs []filePair
	for _, path := range c.past.Changed {
		isRead := false
		for _, v := range versions {
			isRead = isRead || v.MayRead(path)
		}
		switch {
		case !isRead:
		case !c.today.has(path):
			gone = append(gone, path)
		case !c.then.has(path):
			fresh = append(fresh, path)
		default:
			pairs = append(pairs, filePair{path, path})
		}
	}
	for _, pair := range append(pairs, c.renames(gone, fresh)...) {
		edits = append(edits, c.editsIn(pair)...)
	}
	return edits
}

// editsOfSettings gives those in the file that may have told how to render a version.
func (c *Comparison) editsOfSettings(v *version) []edit {
	path := v.side.Inventory.Settings.At(v.Home()).File.Path
	if path = v.side.Inventory.Settings.Absolute(path); !c.past.IsChanged(path) {
		return nil
	}
	return c.editsIn(filePair{path, path})
}

// editsIn gives a list that others have too.
func (c *Comparison) editsIn(pair filePair) []edit {
	return c.edits.Value(pair, func() []edit { return editsBetween(c.then.file(pair.before), c.today.file(pair.after)) })
}

// file gives nil for one that cannot be read.
func (s *side) file(path string) *render.File {
	if path == "" {
		return nil
	}
	file, _ := s.Outputs.Files.Read(path) // a render that needs it has failed on that
	return file
}

// renames pairs each new file with a deleted one that has most of its lines, if there is one.
func (c *Comparison) renames(gone, fresh []string) (pairs []filePair) {
	const mostComparisons = 2500
	isTaken := map[string]bool{}
	for _, path := range fresh {
		pair, most := filePair{after: path}, 0.5
		for _, old := range gone {
			if isTaken[old] || len(gone)*len(fresh) > mostComparisons && filepath.Base(old) != filepath.Base(path) {
				continue
			}
			if share := sharedLines(c.then.file(old), c.today.file(path)); share > most {
				pair.before, most = old, share
			}
		}
		pairs, isTaken[pair.before] = append(pairs, pair), true
	}
	for _, old := range gone {
		if !isTaken[old] {
			pairs = append(pairs, filePair{before: old})
		}
	}
	return pairs
}

func sharedLines(a, b *render.File) (share float64) {
	if a == nil || b == nil {
		return 0
	}
	left, shared := map[string]int{}, 0
	for line := range strings.Lines(a.Text) {
		left[line]++
	}
	for line := range strings.Lines(b.Text) {
		if left[line]--; left[line] >= 0 {
			shared += len(line)
		}
	}
	return float64(shared) / float64(max(len(a.Text), len(b.Text), 1))
}

func editsBetween(before, after *render.File) (edits []edit) {
	switch {
	case before == nil && after == nil:
		return nil
	case before == nil:
		return []edit{{after: after.All()}}
	case after == nil:
		return []edit{{before: before.All()}}
	}
	old, now := indexLines(before), indexLines(after)
	for _, h := range hunks(old.lines, now.lines) {
		for _, part := range partsOf(h, old.lines, now.lines) {
			edits = append(edits, edit{old.spot(part.Start, part.End), now.spot(part.ReplStart, part.ReplEnd)})
		}
	}
	return edits
}

// partsOf cuts a hunk into single lines where it can, since each of two neighbours may cause something else.
func partsOf(h lcs.Diff, old, now []string) (parts []lcs.Diff) {
	const mostAdded = 8
	gone, added := h.End-h.Start, h.ReplEnd-h.ReplStart
	if i, j, isFound := likestLines(old[h.Start:h.End], now[h.ReplStart:h.ReplEnd]); isFound {
		line := lcs.Diff{Start: h.Start + i, End: h.Start + i + 1, ReplStart: h.ReplStart + j, ReplEnd: h.ReplStart + j + 1}
		above := lcs.Diff{Start: h.Start, End: line.Start, ReplStart: h.ReplStart, ReplEnd: line.ReplStart}
		below := lcs.Diff{Start: line.End, End: h.End, ReplStart: line.ReplEnd, ReplEnd: h.ReplEnd}
		return slices.Concat(partsOf(above, old, now), []lcs.Diff{line}, partsOf(below, old, now))
	}
	hasAction := slices.ContainsFunc(now[h.ReplStart:h.ReplEnd], func(line string) bool { return strings.Contains(line, "{{") })
	if gone != added && (gone > 0 || added > mostAdded || hasAction) {
		return []lcs.Diff{h}
	}
	for i := range added {
		parts = append(parts, lcs.Diff{Start: min(h.Start+i, h.End), End: min(h.Start+i+1, h.End), ReplStart: h.ReplStart + i, ReplEnd: h.ReplStart + i + 1})
	}
	return parts
}

// likestLines finds a line and its edited self, which have most of their two ends in common. It leaves long hunks alone.
func likestLines(old, now []string) (i, j int, isFound bool) {
	const mostPairs = 400
	if len(old)*len(now) > mostPairs {
		return 0, 0, false
	}
	most := 0.5
	for a := range old {
		for b := range now {
			if share := sharedEnds(strings.TrimSpace(old[a]), strings.TrimSpace(now[b])); share > most {
				i, j, isFound, most = a, b, true, share
			}
		}
	}
	return i, j, isFound
}

func sharedEnds(a, b string) (share float64) {
	start, end, shortest := 0, 0, min(len(a), len(b))
	for start < shortest && a[start] == b[start] {
		start++
	}
	for start+end < shortest && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return float64(2*(start+end)) / float64(max(len(a)+len(b), 1))
}

// lineIndex has a file's lines without their ends, and where each starts.
type lineIndex struct {
	file   *render.File
	lines  []string
	starts []int
}

func indexLines(file *render.File) lineIndex {
	x := lineIndex{file: file, starts: []int{0}}
	for line := range strings.Lines(file.Text) {
		x.lines = append(x.lines, strings.Trim(line, "\ufeff\r\n"))
		x.starts = append(x.starts, x.starts[len(x.starts)-1]+len(line))
	}
	return x
}

func (x lineIndex) spot(first, end int) render.Spot {
	return render.Spot{File: x.file, Start: x.starts[first], End: x.starts[end]}
}

// isComment reports whether an edit has nothing but comments and blank lines.
func (e edit) isComment() bool { return firstCode(e.before) < 0 && firstCode(e.after) < 0 }

// firstCode gives the offset of the first line of a spot that is neither, or -1.
func firstCode(spot render.Spot) int {
	if spot.File == nil {
		return -1
	}
	offset := spot.Start
	for line := range strings.Lines(spot.Text()) {
		if body := strings.TrimSpace(line); body != "" && body[0] != '#' && body != "---" {
			return offset
		}
		offset += len(line)
	}
	return -1
}
