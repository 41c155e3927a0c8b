package engine

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// isTemplate reports whether a document has yet to be rendered. Many real
// manifests carry templates as text, for Prometheus or Argo, and are none.
func isTemplate(doc *syntax.Document, inChart bool) bool {
	if doc.Err != nil {
		return !doc.Err.Limit && (brokenByAction(doc) || inChart && hasAction(doc.Text))
	}
	if doc.JSON || !strings.Contains(doc.Text, "{{") || helmSource(doc.Text) != "" {
		return false
	}
	return inChart || doc.Dropped > 0 && hasAction(doc.Text[doc.Dropped:]) || usesHelmValues(doc.Root)
}

func hasAction(text string) bool { return strings.Contains(text, "{{") || strings.Contains(text, "{%") }

func brokenByAction(doc *syntax.Document) bool {
	before := doc.Text[:doc.Err.Offset]
	line, _, _ := strings.Cut(doc.Text[strings.LastIndexByte(before, '\n')+1:], "\n")
	if doc.JSON {
		return strings.HasPrefix(doc.Text[max(doc.Err.Offset-1, 0):], "{{") || strings.HasPrefix(doc.Text[doc.Err.Offset:], "{{")
	}
	return hasAction(line) && helmSource(doc.Text) == "" || strings.HasPrefix(strings.TrimSpace(before), "{{") ||
		strings.Contains(before, "\n{{") || strings.Contains(before, " {{-") && helmSource(doc.Text) == ""
}

func usesHelmValues(n *syntax.Node) bool {
	for child := range n.Children() {
		if usesHelmValues(child) || usesHelmValues(child.Key) {
			return true
		}
	}
	_, action, found := strings.Cut(n.Str(), "{{")
	return found && n.Style != syntax.Block && !strings.Contains(n.Text, "\n") &&
		slices.ContainsFunc([]string{".Values.", ".Release.", ".Chart.", `include "`}, func(word string) bool { return strings.Contains(action, word) })
}

// helmSource gives the template that Helm names in a comment at the top of a document.
func helmSource(text string) string {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if source, ok := strings.CutPrefix(line, "# Source: "); ok {
			return source
		}
		if line != "" && line[0] != '#' {
			break
		}
	}
	return ""
}
