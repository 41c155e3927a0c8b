package secret

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Range is a part of a text.
type Range struct{ Start, End int }

// Ranges are in order and apart.
type Ranges []Range

// Merge makes them so.
func Merge(ranges ...Range) (merged Ranges) {
	slices.SortFunc(ranges, func(a, b Range) int { return a.Start - b.Start })
	for _, r := range ranges {
		if last := len(merged) - 1; last >= 0 && r.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, r.End)
		} else if r.Start < r.End {
			merged = append(merged, r)
		}
	}
	return merged
}

// Touch reports whether any has a part of a range, or lies around an empty one.
func (all Ranges) Touch(start, end int) bool {
	i, _ := slices.BinarySearchFunc(all, start, func(r Range, start int) int { return r.End - 1 - start })
	return i < len(all) && all[i].Start < end
}

// Mask hides them in their text, line for line.
func (all Ranges) Mask(text string) string {
	var out strings.Builder
	done := 0
	for _, r := range all {
		out.WriteString(text[done:r.Start])
		MaskLines(&out, text[r.Start:r.End], " -")
		done = r.End
	}
	return out.String() + text[done:]
}

// LinesAround widens a range to whole lines, without the last line break.
func LinesAround(text string, start, end int) Range {
	rest, _, _ := strings.Cut(text[end:], "\n")
	return Range{strings.LastIndexByte(text[:start], '\n') + 1, end + len(rest)}
}

// ValuesIn gives the text of a value up to the end of its line, without the keys that are plainly such.
// It has the anchors that the value repeats too.
func ValuesIn(doc *syntax.Document, value *syntax.Node) (ranges []Range) {
	whole := Range{int(value.Start), LinesAround(doc.Text, int(value.End), int(value.End)).End}
	c := concealer{doc: doc}
	for n := range value.All() {
		isOwnKey := n != value && n.Key != nil && !n.IsCopy() && !n.IsMerged() && int(n.Key.Start) >= whole.Start
		if isOwnKey && c.isHarmlessKey(n.Key, 0) && n.Key.Style == syntax.Plain {
			ranges = append(ranges, Range{whole.Start, int(n.Key.Start)})
			whole.Start = int(n.Key.End) + len(":")
		}
	}
	for _, use := range doc.Aliases {
		if use.Alias.Start >= value.Start && use.Alias.End <= value.End {
			ranges = append(ranges, Range{int(use.Anchor.Start), int(use.Anchor.End)})
		}
	}
	return append(ranges, whole)
}

// Unvouched gives the parts of a document whose own look does not show them to be harmless.
func Unvouched(doc *syntax.Document) (ranges []Range) {
	isOther := Suspect(doc, "", true) == Cleared && !strings.Contains(doc.Text, "define ")
	switch {
	case doc.Root != nil && !isOther:
		return append(ValuesIn(doc, doc.Root), Range{0, int(doc.Root.Start)}, Range{int(doc.Root.End), len(doc.Text)})
	case !isOther:
		return []Range{{0, len(doc.Text)}}
	}
	offset := 0
	for line := range strings.Lines(doc.Text) {
		key, _, _ := strings.Cut(line, ":")
		if endsAsSecret(strings.TrimSuffix(key, `"`)) {
			for _, match := range secretLine().FindAllStringSubmatchIndex(line, 1) {
				ranges = append(ranges, Range{offset + match[2], offset + match[3]})
			}
		}
		offset += len(line)
	}
	return append(ranges, CarriedRanges(doc)...)
}

var login = lazy.Regexp(`://([^/\s@]*:[^/\s@]+|[^/\s@]{16,})@|(?i)[?&][\w-]*(?:token|key|sig|signature|password)=([^&\s"']+)`)

// Logins gives the passwords and tokens in the URLs of a text.
func Logins(text string) (ranges []Range) {
	if !strings.Contains(text, "://") {
		return nil
	}
	offset := 0
	for line := range strings.Lines(text) {
		// The pattern is slow, and few lines can match.
		if strings.Contains(line, "@") || strings.Contains(line, "=") && strings.ContainsAny(line, "?&") {
			for _, match := range login().FindAllStringSubmatchIndex(line, -1) {
				ranges = append(ranges, Range{offset + max(match[2], match[4]), offset + max(match[3], match[5])})
			}
		}
		offset += len(line)
	}
	return ranges
}
