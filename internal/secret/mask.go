package secret

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Mask writes a concealed document line for line, for a diff. Comments and
// overridden values are hidden too, since only the harmless nodes are shown.
func Mask(out *strings.Builder, doc *syntax.Document) {
	leaves := appendLeaves(nil, doc.Root)
	slices.SortFunc(leaves, func(a, b *syntax.Node) int { return cmp.Compare(a.Start, b.Start) })
	const punctuation = " \t:,-{}[]"
	done := int32(0)
	for _, n := range leaves {
		if n.Start < done {
			continue
		}
		MaskLines(out, doc.Text[done:n.Start], punctuation)
		if n.IsSecret() {
			MaskLines(out, doc.Source(n), " ")
		} else {
			out.WriteString(doc.Source(n))
		}
		done = n.End
	}
	MaskLines(out, doc.Text[done:], punctuation)
}

func appendLeaves(leaves []*syntax.Node, n *syntax.Node) []*syntax.Node {
	if n == nil || n.IsCopy() {
		return leaves
	}
	leaves = appendLeaves(leaves, n.Key)
	if n.Kind < syntax.Map {
		return append(leaves, n)
	}
	for child := range n.Children() {
		leaves = appendLeaves(leaves, child)
	}
	return leaves
}

// MaskLines keeps of each line only the harmless characters that it starts with.
func MaskLines(out *strings.Builder, text, harmless string) {
	for line := range strings.Lines(text) {
		body := strings.TrimRight(line, "\r\n")
		rest := strings.TrimLeft(body, harmless)
		out.WriteString(body[:len(body)-len(rest)])
		if rest != "" {
			out.WriteString(syntax.Hidden)
		}
		out.WriteString(line[len(body):])
	}
}
