package chart

import (
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
)

// mentions is the references such as .Values.a.b in the text of one chart's templates. It is far cheaper than their usage.
type mentions struct {
	// isWhole is set where a reference ends here.
	isWhole bool
	// hasSubcharts is set on the root where a template may take the values of another chart for its own.
	hasSubcharts bool
	children     map[string]*mentions
	// places has the references that lead here or further.
	places []render.Spot
}

func (j *judge) mentionsIn(c *helm.Chart) *mentions {
	return helm.Memo(j.Rendering, "mentions "+c.Files[helm.ChartFile].Path, func() *mentions {
		root := new(mentions)
		for _, template := range templatesFor(c) {
			root.addAll(template)
			root.hasSubcharts = root.hasSubcharts || strings.Contains(template.Text, ".Subcharts")
		}
		return root
	})
}

// templatesFor gives those of a chart, and the helpers below it, which it may hand its own values.
func templatesFor(c *helm.Chart) (templates []*render.File) {
	for _, inner := range c.Tree() {
		for template := range inner.Templates() {
			if inner == c || strings.HasPrefix(filepath.Base(template.Path), "_") {
				templates = append(templates, template)
			}
		}
	}
	return templates
}

func (m *mentions) addAll(template *render.File) {
	for text := template.Text; ; {
		before, rest, isFound := strings.Cut(text, "Values")
		if !isFound {
			return
		}
		text = strings.TrimLeftFunc(rest, func(r rune) bool { return r == '.' || isInName(r) })
		isReference := strings.HasSuffix(before, ".") || strings.HasSuffix(before, `"`)
		if chain := rest[:len(rest)-len(text)]; isReference && (chain == "" || chain[0] == '.') {
			at := render.Spot{File: template, Start: len(template.Text) - len(rest) - len(".Values"), End: len(template.Text) - len(text)}
			m.add(gotemplate.Keys(strings.Split("Values"+strings.TrimRight(chain, "."), "."))[1:], at)
		}
	}
}

func isInName(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func (m *mentions) add(path []string, at render.Spot) {
	for _, key := range path {
		if m.children == nil {
			m.children = map[string]*mentions{}
		}
		if m.children[key] == nil {
			m.children[key] = new(mentions)
		}
		m = m.children[key]
		m.places = append(m.places, at)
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

// isInAction is false in a comment, and in a template's text.
func isInAction(at render.Spot) bool {
	before := at.File.Text[:at.Start]
	start := strings.LastIndex(before, "{{")
	return start > strings.LastIndex(before, "}}") && !strings.HasPrefix(strings.TrimLeft(before[start:], "{- "), "/*")
}
