package helm

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Secrets gives what a Secret's data is made of, and all that is named or written as if it were.
func (r *Rendering) Secrets() render.Secrets {
	c := secretCollector{Rendering: r, seen: map[*Value]bool{}, names: map[string]bool{}}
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
	c.addWritten()
	c.addShared()
	c.account()
	for _, p := range r.parts {
		if !secret.MayBeNear(p.text) {
			continue
		}
		doc := new(syntax.Parser).YAML(p.text)
		if doc.Root.Get("kind").Str() == "CustomResourceDefinition" || secret.Suspect(doc, "", true) != secret.Likely {
			continue
		}
		for _, payload := range secret.Payload(doc) {
			c.addRange(p.output, r.spansOf(p.output), p.offset+payload.Start, p.offset+payload.End)
			c.addCopies(p.text[payload.Start:payload.End], values)
		}
	}
	c.addMisplaced(r.Values())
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
	// names has the keys under which the templates look for what they put into a Secret.
	names map[string]bool
}

// account names the files of which all is known. A render that has failed, or lacks a chart, leaves the values out.
func (c *secretCollector) account() {
	for _, chart := range c.Chart().Tree() {
		c.found.Accounted = append(c.found.Accounted, chart.Files[ChartFile].Path)
	}
	for root := range c.Sources() {
		if c.HasFailed() || c.missing != nil {
			c.found.AddUnknown(root)
			continue
		}
		for _, spot := range root.Whole() {
			c.found.Accounted = append(c.found.Accounted, spot.File.Path)
			if c.secretTemplates() != nil {
				c.found.Doubtful = append(c.found.Doubtful, spot.File.Path)
			}
		}
	}
}

// addWritten takes the values and the defines that a template may put into a Secret, in any branch.
func (c *secretCollector) addWritten() {
	payloads := map[execute.FileID]secret.Ranges{}
	for _, template := range c.secretTemplates() {
		payloads[c.bundle.ids[template]] = secret.WrittenPayloads(template.Text)
	}
	if len(payloads) == 0 {
		return
	}
	for u := range c.allUses() {
		isPrinted := u.How == flow.Printed || u.How == flow.Computed
		switch {
		case !payloads[u.Site.File].Touch(int(u.Site.Start), int(u.Site.End)):
		case u.How == flow.Called:
			for _, define := range c.Flow().Defines(u.steps[0]) {
				c.found.Spots = append(c.found.Spots, c.Spot(define.Body))
			}
		case isPrinted && len(u.steps) > 1 && u.steps[0] == "Values":
			keys := slices.DeleteFunc(slices.Clone(u.steps), func(step string) bool { return step == flow.Any })
			c.names[keys[len(keys)-1]] = true
			for _, value := range c.Values().matching(u.steps[1:]) {
				c.addValue(value)
			}
		}
	}
}

// addMisplaced takes a given value that the chart lacks, and has under the same key elsewhere. A repair may move it into the Secret.
func (c *secretCollector) addMisplaced(v *Value) {
	for _, key := range v.Steps() {
		switch entry := v.Child(key); {
		case !entry.Given:
		case c.names[key] && entry.Default() == nil:
			c.addValue(entry)
		case entry.Kind == syntax.Map:
			c.addMisplaced(entry)
		}
	}
}

// addShared takes the strings that the templates read, and that a chart which is not here gets too.
func (c *secretCollector) addShared() {
	if c.missing == nil || c.HasFailed() {
		return
	}
	theirs := c.valuesForMissing()
	isTheirs := func(spot render.Spot) bool { return slices.ContainsFunc(theirs, spot.Meets) }
	for u := range c.allUses() {
		if u.How >= flow.Called || u.steps[0] != "Values" {
			continue
		}
		for _, value := range c.Values().matching(u.steps[1:]) {
			if value.Kind == syntax.String && value.Doc != nil && slices.ContainsFunc(value.Whole(), isTheirs) {
				c.addValue(value)
			}
		}
	}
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
		c.names[v.Name()] = c.names[v.Name()] || !v.Given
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
