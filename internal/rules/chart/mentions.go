package chart

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render/helm"
)

// mentions is the references such as .Values.a.b in the text of one chart's templates. It is far cheaper than their usage.
type mentions struct {
	// isWhole is set where a reference ends here.
	isWhole  bool
	children map[string]*mentions
}

func (j *judge) mentionsIn(c *helm.Chart) *mentions {
	return helm.Memo(j.Rendering, "mentions "+c.Files[helm.ChartFile].Path, func() *mentions {
		root := new(mentions)
		for _, text := range textsFor(c) {
			root.addAll(text)
		}
		return root
	})
}

// textsFor gives a chart's templates, and the helpers below it, which it may hand its own values.
func textsFor(c *helm.Chart) (texts []string) {
	for _, inner := range c.Tree() {
		for template := range inner.Templates() {
			if inner == c || inner.IsLibrary() {
				texts = append(texts, template.Text)
			}
		}
	}
	return texts
}

func (m *mentions) addAll(text string) {
	for {
		before, rest, isFound := strings.Cut(text, "Values")
		if !isFound {
			return
		}
		end := len(rest) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return r == '.' || isInName(r) }))
		isReference := strings.HasSuffix(before, ".") || strings.HasSuffix(before, `"`)
		if chain := rest[:end]; isReference && (chain == "" || chain[0] == '.') {
			m.add(strings.FieldsFunc(chain, func(r rune) bool { return r == '.' }))
		}
		text = rest[end:]
	}
}

func isInName(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func (m *mentions) add(path []string) {
	for _, key := range path {
		if m.children == nil {
			m.children = map[string]*mentions{}
		}
		if m.children[key] == nil {
			m.children[key] = new(mentions)
		}
		m = m.children[key]
	}
	m.isWhole = true
}

// covers reports whether a reference leads to a value, into it, or to a map around it other than all values.
func (m *mentions) covers(path []string) bool {
	for _, key := range path {
		if m = m.children[key]; m == nil || m.isWhole {
			break
		}
	}
	return m != nil
}

func (m *mentions) takesWhole(path []string) bool {
	for _, key := range path {
		if m = m.children[key]; m == nil {
			return false
		}
	}
	return m.isWhole
}

// mayBeUnread is the cheap sign of a value that a chart has, and does not read.
func (j *judge) mayBeUnread(c *helm.Chart, path []string) bool {
	m := j.mentionsIn(c)
	if m.covers(path) {
		return false
	}
	hasName := func(text string) bool { return strings.Contains(text, path[len(path)-1]) }
	return !m.isWhole || !slices.ContainsFunc(textsFor(c), hasName)
}
