package engine

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// actions are how the template languages open one: Go and Jinja, ERB, Terraform, and shells.
var actions = []string{"{{", "{%", "<%", "%{", "${"}

const yttMark = "#@"

func hasTemplateMark(text string) bool {
	// A search for one rare byte is much faster, and spares most texts the others.
	switch {
	case strings.Contains(text, "{{"), strings.Contains(text, "${"):
		return true
	case strings.IndexByte(text, '%') >= 0 && hasPercentMark(text):
		return true
	}
	return strings.IndexByte(text, '@') >= 0 && strings.Contains(text, yttMark)
}

func hasPercentMark(text string) bool {
	return strings.Contains(text, "%{") || strings.Contains(text, "<%") || strings.Contains(text, "{%")
}

// whyTemplate gives "" for a document that can be judged as it is. Many real manifests
// carry templates as text, for Prometheus or a chart's tpl, so what parses as YAML is none.
func (s *surveyor) whyTemplate(text string, json bool) string {
	if s.in.InChart && strings.Contains(text, "{{") {
		return "it is a template of a Helm chart"
	}
	if !json && hasYttAnnotation(text) {
		return "it is a ytt template"
	}
	doc := s.parse(text, json)
	isBroken := doc.Err != nil && !doc.Err.Limit && brokenByAction(doc)
	endsInStatement := doc.Dropped > 0 && hasStatement(text[doc.Dropped:])
	if isBroken || endsInStatement {
		return "it is a template, and no YAML until it is rendered"
	}
	return ""
}

// hasYttAnnotation finds such as "#@ load(…)" and "#@overlay/match" outside of block scalars, or "key: #@ value".
func hasYttAnnotation(text string) bool {
	if !strings.Contains(text, yttMark) {
		return false
	}
	for line := range strings.Lines(text) {
		before, after, found := strings.Cut(line, yttMark)
		word, _, _ := strings.Cut(after, " ")
		isAnnotation := found && (word == "" || strings.Contains(word, "/"))
		startsLineOrValue := before == "" || strings.HasSuffix(before, ": ") || strings.TrimSpace(before) == "-"
		if isAnnotation && startsLineOrValue {
			return true
		}
		if strings.HasSuffix(strings.TrimRight(line, "-+\r\n"), "|") {
			return false // the rest may be a template that the object only carries
		}
	}
	return false
}

func brokenByAction(doc *syntax.Document) bool {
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

const helmSourceMark = "# Source: "

func hasHelmSource(c chunk) bool {
	for text := range c.documents() {
		if strings.Contains(helmSource(text), "/templates/") {
			return true
		}
	}
	return false
}

// helmSource gives the template that Helm names in a comment at the top of a document.
func helmSource(text string) string {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if source, ok := strings.CutPrefix(line, helmSourceMark); ok {
			return source
		}
		if line != "" && line[0] != '#' {
			break
		}
	}
	return ""
}
