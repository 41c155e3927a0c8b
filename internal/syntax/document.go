package syntax

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Limits on one document. None lies below what the API server takes.
const (
	// MaxDocumentSize leaves room for a List of many objects of 3 MiB each.
	MaxDocumentSize = 128 << 20
	// MaxNodes bounds memory, for written values and those that aliases repeat.
	MaxNodes = 6_000_000
	// MaxDepth is the server's own limit. It counts block and flow nesting apart.
	MaxDepth = 10_000
)

// ErrTooLarge is the error of a document past MaxDocumentSize.
var ErrTooLarge = &Error{Cause: "the document is larger than the limit of 128 MiB", Limit: true}

// Document is one parsed document. It and its nodes belong to the Parser that made it,
// and are valid until that parser's next use. Its strings are views of its text. See Own.
type Document struct {
	Text string
	JSON bool
	// Root is nil if the document is empty or Err is set.
	Root *Node
	Err  *Error
	// Overrides lists the entries that lost to a later one with the same key.
	Overrides []Override
	// Aliases lists each `*name` in the text.
	Aliases []AliasUse
	// Dropped is the offset of text after the root that kubectl ignores, or 0.
	Dropped int
	// InvalidByte is the offset of the first byte that is no UTF-8, or 0.
	InvalidByte int
	// HasForeignTags is set where any node has one.
	HasForeignTags bool
}

// Own gives the same document, with a text and nodes that nothing else uses. It has no marks of secrets.
func (d *Document) Own() *Document {
	return (&Parser{FinalBreak: true}).Read(strings.Clone(d.Text), d.JSON)
}

// Override is two entries of one map with the same key.
type Override struct{ Loser, Winner *Node }

// AliasUse is an alias and the node that it repeats.
type AliasUse struct{ Alias, Anchor *Node }

// Error is a syntax error.
type Error struct {
	Offset int
	Cause  string
	// Limit is set where the text may be valid but is past one of the limits.
	Limit bool
}

func (e *Error) Error() string { return e.Cause }

// Source is the text that a node is written as, without anchor or tag.
func (d *Document) Source(n *Node) string { return d.Text[n.Start:n.End] }

// Extent is the text to point at. For a large value, or one that is not written, that is its key.
func (d *Document) Extent(n *Node) (start, end int) {
	isCollection := n.First != nil && n.Style != Alias
	if n.Start == n.End || isCollection {
		switch {
		case n.Key != nil:
			n = n.Key
		case n.Kind == Map && n.First.Key.Start >= n.Start:
			n = n.First.Key
		default:
			return int(n.Start), min(int(n.Start)+min(1, n.Len()), len(d.Text))
		}
	}
	// A mark is one byte, which may be the first of a character.
	end = min(int(n.End), len(d.Text))
	for end < len(d.Text) && !utf8.RuneStart(d.Text[end]) && end < int(n.End)+utf8.UTFMax {
		end++
	}
	return int(n.Start), end
}

// Spelling is a key as its author wrote it, without quotes.
func (d *Document) Spelling(key *Node) string {
	if key.Kind != String && key.Style == Plain {
		return d.Source(key)
	}
	return key.Text
}

// Real paths are far below these limits. Without them, each finding could repeat most of its document.
const (
	maxPathSteps = 100
	maxPathKey   = 320
)

// Path leads from root down to n, such as `spec.ports[0].name`. It hides secret keys.
func (d *Document) Path(root, n *Node) string {
	if n.IsKey() {
		n = n.Parent
	}
	var steps []*Node
	for ; n != root && n.Parent != nil && len(steps) < maxPathSteps; n = n.Parent {
		steps = append(steps, n)
	}
	var path []byte
	if n != root && n.Parent != nil {
		path = append(path, "…"...)
	}
	for _, step := range slices.Backward(steps) {
		switch {
		case step.Key == nil:
			path = fmt.Appendf(path, "[%d]", step.Index)
		case step.Key.IsSecret():
			path = AppendKey(path, Hidden)
		default:
			path = AppendKey(path, Clip(d.Spelling(step.Key), maxPathKey))
		}
	}
	return string(path)
}

// Clip cuts text to a count of bytes, between two characters, and marks the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// AppendKey adds a key to a path.
func AppendKey(path []byte, key string) []byte {
	if key == "" || isDigit(key[0]) || strings.ContainsFunc(key, needsBrackets) {
		return append(AppendQuoted(append(path, '['), key), ']')
	}
	if len(path) > 0 {
		path = append(path, '.')
	}
	return append(path, key...)
}

func needsBrackets(r rune) bool {
	if r >= utf8.RuneSelf {
		return true
	}
	c := byte(r)
	return !isLetter(c) && !isDigit(c) && c != '_'
}

// SplitPointer gives the steps of a JSON Pointer such as "/a/b~1c".
func SplitPointer(pointer string) []string {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return steps
}
