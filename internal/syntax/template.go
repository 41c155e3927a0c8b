package syntax

import (
	"slices"
	"strings"
)

// actions are how the template languages open one: Go and Jinja, ERB, Terraform, and shells.
var actions = []string{"{{", "{%", "<%", "%{", "${"}

// HasAction is a quick test that the text of each template passes.
func HasAction(text string) bool {
	if strings.Contains(text, "{{") || strings.Contains(text, "${") {
		return true
	}
	// A search for one rare byte is much faster, and spares most texts the others.
	return strings.IndexByte(text, '%') >= 0 && hasPercentMark(text)
}

func hasPercentMark(text string) bool {
	return strings.Contains(text, "%{") || strings.Contains(text, "<%") || strings.Contains(text, "{%")
}

// IsTemplate reports whether it is an action that keeps the document from being read. One in a string or a comment does not.
func (d *Document) IsTemplate() bool {
	isBroken := d.Err != nil && !d.Err.Limit && brokenByAction(d)
	endsInStatement := d.Dropped > 0 && hasStatement(d.Text[d.Dropped:])
	return isBroken || endsInStatement
}

func brokenByAction(doc *Document) bool {
	at := doc.Err.Offset
	if doc.JSON {
		return startsWithAction(doc.Text[max(at-1, 0):]) || startsWithAction(doc.Text[at:])
	}
	lineStart := strings.LastIndexByte(doc.Text[:at], '\n') + 1
	line, _, _ := strings.Cut(doc.Text[lineStart:], "\n")
	hasAction := strings.Contains(line, "{{") || strings.Contains(line, "{%") || strings.Contains(line, "<%")
	return hasAction || hasStatement(doc.Text[:lineStart+len(line)])
}

// hasStatement finds a line that is an action and no YAML. An indented "{{" or "${" may be in a block scalar.
func hasStatement(text string) bool {
	for line := range strings.Lines(strings.TrimLeft(text, "\ufeff \t\r\n")) {
		body := strings.TrimSpace(line)
		isControl := strings.HasPrefix(body, "{{-") || strings.HasPrefix(body, "{%") || strings.HasPrefix(body, "%{")
		if isControl || startsWithAction(line) {
			return true
		}
	}
	return false
}

func startsWithAction(text string) bool {
	return slices.ContainsFunc(actions, func(action string) bool { return strings.HasPrefix(text, action) })
}
