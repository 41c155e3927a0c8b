package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

func isSecretKind(kind string) bool { return strings.EqualFold(kind, "Secret") }

// declaresSecret reports whether a text may hold a Secret, however broken it is.
func declaresSecret(text string) bool {
	for rest := text; ; {
		before, after, found := strings.Cut(rest, "Secret")
		if !found {
			return false
		}
		if strings.HasSuffix(strings.TrimRight(before, " \t\r\n:\"'"), "ind") {
			return true
		}
		rest = after
	}
}

// hideSecrets marks the values that must never be printed, and reports whether there are any.
func hideSecrets(doc *syntax.Document, objects []Object) (found bool) {
	if doc.Root == nil {
		return declaresSecret(doc.Text) || strings.Contains(doc.Text, "stringData") || strings.Contains(doc.Text, "\ndata:") && !strings.Contains(doc.Text, "ConfigMap") ||
			strings.Contains(doc.Text, "\x00")
	}
	for _, o := range objects {
		if isSecretKind(o.Kind) || o.Kind == "" {
			hideValues(o.Node)
			found = true
		}
	}
	if declaresSecret(doc.Text) {
		found = hideEmbedded(doc.Root) || found
		// A Secret that another object overrides may have left its data in that one.
		if len(doc.Overrides) > 0 || doc.Dropped > 0 {
			hideValues(doc.Root)
			found = true
		}
	}
	if found && len(doc.Aliases) > 0 {
		hideShared(doc.Root)
	}
	return found
}

func hideValues(secret *syntax.Node) {
	for entry := range secret.Children() {
		switch entry.Name() {
		case "apiVersion", "kind", "type", "immutable":
		case "metadata":
			if applied := entry.At("annotations", "kubectl.kubernetes.io/last-applied-configuration"); applied != nil {
				applied.MarkSecret()
			}
		default:
			entry.MarkSecret()
		}
	}
}

// hideEmbedded finds the Secrets that another object carries. A mere reference has no data.
func hideEmbedded(n *syntax.Node) (found bool) {
	if isSecretKind(n.Get("kind").Str()) && (n.Get("data") != nil || n.Get("stringData") != nil) {
		hideValues(n)
		return true
	}
	for child := range n.Children() {
		found = hideEmbedded(child) || found
	}
	return found
}

// hideShared marks all that an alias may have taken into a Secret, or out of one.
func hideShared(n *syntax.Node) {
	if n.IsAnchored() || n.IsCopy() || n.Style == syntax.Alias {
		n.MarkSecret()
		return
	}
	for child := range n.Children() {
		hideShared(child)
	}
}

const hidden = "(hidden)"

// Mask returns a text with every Secret value hidden, line for line, for printing a diff.
func Mask(in Input, text string) string {
	w := &worker{in: in, parsers: new([2]syntax.Parser)}
	var out strings.Builder
	c, _ := cut(new(syntax.Splitter), text, true)
	for _, piece := range c.pieces {
		doc := w.parse(text[:piece.Size], piece.JSON)
		if hideSecrets(doc, w.objectsOf(doc)) {
			maskDocument(&out, doc)
		} else {
			out.WriteString(doc.Text)
		}
		if piece.BadSeparator {
			maskLines(&out, text[piece.Size:piece.Whole], " -")
		} else {
			out.WriteString(text[piece.Size:piece.Whole])
		}
		text = text[piece.Whole:]
	}
	return out.String()
}

// maskDocument shows only what is known to be harmless, so that comments and overridden values are hidden too.
func maskDocument(out *strings.Builder, doc *syntax.Document) {
	leaves := appendLeaves(nil, doc.Root)
	slices.SortFunc(leaves, func(a, b *syntax.Node) int { return cmp.Compare(a.Start, b.Start) })
	const punctuation = " \t:,-{}[]"
	done := int32(0)
	for _, n := range leaves {
		if n.Start < done {
			continue
		}
		maskLines(out, doc.Text[done:n.Start], punctuation)
		if done = n.End; n.IsSecret() && n.IsSet() {
			maskLines(out, doc.Source(n), " ")
		} else {
			out.WriteString(doc.Source(n))
		}
	}
	maskLines(out, doc.Text[done:], punctuation)
}

func appendLeaves(leaves []*syntax.Node, n *syntax.Node) []*syntax.Node {
	if n == nil || n.IsCopy() {
		return leaves
	}
	if leaves = appendLeaves(leaves, n.Key); n.Kind < syntax.Map {
		return append(leaves, n)
	}
	for child := range n.Children() {
		leaves = appendLeaves(leaves, child)
	}
	return leaves
}

// maskLines keeps of each line only the harmless characters that it starts with.
func maskLines(out *strings.Builder, text, harmless string) {
	for line := range strings.Lines(text) {
		body := strings.TrimRight(line, "\r\n")
		rest := strings.TrimLeft(body, harmless)
		if out.WriteString(body[:len(body)-len(rest)]); rest != "" {
			out.WriteString(hidden)
		}
		out.WriteString(line[len(body):])
	}
}
