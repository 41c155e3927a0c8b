package engine

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

const yttMark = "#@"

func hasTemplateMark(text string) bool {
	return syntax.HasAction(text) || strings.IndexByte(text, '@') >= 0 && strings.Contains(text, yttMark)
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
	if s.parse(text, json).IsTemplate() {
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
