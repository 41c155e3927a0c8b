package helm

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Secrets gives what a Secret's data is made of, and all that is named or written as if it were.
func (r *Rendering) Secrets() render.Secrets {
	c := secretCollector{Rendering: r, seen: map[*Value]bool{}}
	values := r.Values().Tree()
	for _, value := range values {
		if secret.IsNamedSo(value.Node) {
			c.addValue(value)
		}
	}
	for _, template := range r.secretTemplates() {
		c.found.Spots = append(c.found.Spots, render.Spot{File: template, End: len(template.Text)})
	}
	c.addGiven()
	for root := range r.Sources() {
		if r.secretTemplates() != nil && root.Doc != nil {
			c.found.Doubtful = append(c.found.Doubtful, root.Doc.File.Path)
		}
	}
	for _, p := range r.parts {
		if !secret.MayBeNear(p.text) {
			continue
		}
		doc := new(syntax.Parser).YAML(p.text)
		if doc.Root.Get("kind").Str() == "CustomResourceDefinition" || secret.Suspect(doc, "", true) != secret.Likely {
			continue
		}
		for _, payload := range secret.Payload(doc) {
			c.addRange(p.output, r.spansOf(p.output), p.offset+payload[0], p.offset+payload[1])
			c.addCopies(p.text[payload[0]:payload[1]], values)
		}
	}
	return c.found
}

func (r *Rendering) secretTemplates() []*render.File {
	return Memo(r, "secret templates", func() (templates []*render.File) {
		for _, c := range r.bundle.root.Tree() {
			for template := range c.Templates() {
				if secret.IsWrittenIn(template.Text) && !strings.Contains(template.Text, "kind: CustomResourceDefinition") {
					templates = append(templates, template)
				}
			}
		}
		return templates
	})
}

type secretCollector struct {
	*Rendering
	found render.Secrets
	seen  map[*Value]bool
}

// addGiven takes the values that come out of a Secret.
func (c *secretCollector) addGiven() {
	for _, layer := range c.Layers {
		if !layer.IsSecret {
			continue
		}
		for _, root := range layer.Documents() {
			if root.Node != nil {
				c.found.Add(root)
			}
		}
	}
	for _, parameter := range c.Parameters {
		if parameter.IsSecret {
			c.found.Add(parameter.values())
		}
	}
}

// addValue takes all that the value overrides too.
func (c *secretCollector) addValue(v *Value) {
	for ; v != nil && !c.seen[v]; v = v.Under {
		c.seen[v] = true
		c.found.Add(v.Value)
		if v.IsNumber() {
			c.found.Texts = append(c.found.Texts, v.Printed())
		}
	}
}

func (c *secretCollector) addRange(output int, spans []span, start, end int) {
	spans = overlapping(spans, start, end)
	for i := range spans {
		s := &spans[i]
		c.found.Spots = append(c.found.Spots, c.spotOf(s, start, end))
		isPartly := s.start < start || s.end > end
		if inner := c.expand(output, s); inner != nil && isPartly {
			c.addRange(output, inner, start, end)
			continue
		}
		c.addSites(s.piece.Inner)
		for _, value := range c.readsOf(s.piece) {
			// A helper that is handed all values does not print them all.
			if value != c.Values() {
				c.addValue(value)
			}
		}
	}
}

func (c *secretCollector) addSites(inner [][]execute.Piece) {
	for _, piece := range slices.Concat(inner...) {
		c.found.Spots = append(c.found.Spots, c.Spot(piece.Site))
		c.addSites(piece.Inner)
	}
}

// addCopies finds the values that came into a payload on a way that the record does not show, such as through tpl.
func (c *secretCollector) addCopies(payload string, values []*Value) {
	var decoded strings.Builder
	for word := range strings.FieldsSeq(payload) {
		plain, _ := base64.StdEncoding.DecodeString(strings.Trim(word, `"',`)) // as much as decodes is enough
		decoded.Write(append(plain, '\n'))
	}
	payload += decoded.String()
	for _, value := range values {
		text := value.Printed()
		if len(text) >= render.ShortestSecret && value.Kind != syntax.Bool && strings.Contains(payload, text) {
			c.addValue(value)
		}
	}
}

// withoutSecrets is for the message of a render that failed, and so has left no record.
func (r *Rendering) withoutSecrets(message string) string {
	given := secretCollector{Rendering: r}
	given.addGiven()
	for _, text := range given.found.Texts {
		if len(text) >= render.ShortestSecret {
			message = strings.ReplaceAll(message, text, syntax.Hidden)
		}
	}
	var templates strings.Builder
	for _, template := range r.secretTemplates() {
		templates.WriteString(template.Text)
	}
	for _, value := range r.Values().Tree() {
		text := value.Printed()
		if text == "" || value.Kind == syntax.Bool || !strings.Contains(message, text) {
			continue
		}
		mayFeedOne := strings.Contains(templates.String(), "."+value.Name()) || strings.Contains(templates.String(), "."+value.Parent.Name()+" ")
		if secret.IsNamedSo(value.Node) || mayFeedOne && len(text) >= render.ShortestSecret {
			message = strings.ReplaceAll(message, text, syntax.Hidden)
		}
	}
	return message
}
