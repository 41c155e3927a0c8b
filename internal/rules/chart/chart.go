// Package chart finds what only the sources of a Helm chart show: the server takes
// the objects, but they are not what the values say. Each rule first looks for a cheap
// sign of its fault, so that a clean chart need not be rendered a second time.
package chart

import (
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Rules lists the rules of this package.
func Rules() []*rule.Rule {
	return []*rule.Rule{retyped, swallowed, quotedFalse, unread, unused, misspelt, GoValue, doubleEncoding, versionInSelector, unknownHook, chartVersion, valuesSchema}
}

// Judge gives the remarks on a chart. Where it has not rendered, only its schema can tell any.
func Judge(r *helm.Rendering) []render.Remark {
	j := &judge{Rendering: r}
	j.textsForTpl = sync.OnceValue(j.findTextsForTpl)
	j.usage = sync.OnceValue(j.findUsage)
	j.schemaFaults()
	if r.HasFailed() {
		return j.Remarks
	}
	for index, text := range r.Texts() {
		// A CRD is large, and takes nothing from the values that could matter here.
		if !strings.Contains(text[:min(len(text), 500)], "kind: CustomResourceDefinition") {
			j.objects = append(j.objects, &object{rendering: r, index: index, text: text})
		}
	}
	j.duplicateKeys()
	j.unreadKeys()
	j.ownValues()
	j.chartVersions()
	j.retypedValues()
	j.swallowedValues()
	j.quotedSwitches()
	j.goValues()
	j.doubleEncodings()
	j.versionsInSelectors()
	j.unknownHooks()
	return j.Remarks
}

type judge struct {
	*helm.Rendering
	objects     []*object
	textsForTpl func() []string
	usage       func() *usage
	render.Remarks
}

// object is a rendered document. It is parsed and traced on demand.
type object struct {
	rendering *helm.Rendering
	index     int
	text      string
	parsed    *syntax.Document
	prints    []helm.Print
}

func (o *object) document() *syntax.Document {
	if o.parsed == nil {
		o.parsed = new(syntax.Parser).YAML(o.text)
	}
	return o.parsed
}

func (o *object) actions() []helm.Print {
	if o.prints == nil {
		o.prints = o.rendering.Prints(o.index)
	}
	return o.prints
}

// nodeOf gives the innermost value that has the start of what an action printed, or nil for a key or a comment.
func (o *object) nodeOf(p helm.Print) *syntax.Node {
	offset, n := int32(p.Offset), o.document().Root
	for inner := n; inner != nil; {
		n, inner = inner, nil
		for child := range n.Children() {
			if child.Start <= offset && offset < child.End {
				inner = child
			}
		}
	}
	isBetweenValues := n.Type() >= syntax.Map && n.Style == syntax.Block
	if isBetweenValues {
		return nil
	}
	return n
}

// objectsWith gives those whose text has any of some words.
func (j *judge) objectsWith(words ...string) (objects []*object) {
	for _, o := range j.objects {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(o.text, word) }) {
			objects = append(objects, o)
		}
	}
	return objects
}

// about says which field of which object a remark concerns.
func (o *object) about(remark *render.Remark, n *syntax.Node) {
	doc := o.document()
	remark.Kind = doc.Root.Get("kind").Str()
	remark.Name = doc.Root.At("metadata", "name").Str()
	remark.Path = doc.Path(doc.Root, n)
}

func relate(remark *render.Remark, at render.Spot, message string) {
	remark.Related = append(remark.Related, render.Related{Spot: at, Message: message})
}

// isWritten reports whether a value is there, and comes from a file.
func isWritten(v *helm.Value) bool { return v != nil && v.Doc != nil }

// pathOf gives a value's path in its file.
func pathOf(v render.Value) string { return v.Doc.Path(v.Doc.Root, v.Node) }

// example gives a chart with one template, in which the values are at fault.
func example(before, after, template string, more ...rule.File) rule.Example {
	beside := append([]rule.File{{Name: "Chart.yaml", Text: chartFile}, {Name: "templates/web.yaml", Text: template}}, more...)
	return rule.Example{File: "values.yaml", Before: before + "\n", After: after + "\n", Beside: beside}
}

// templateExample gives a chart whose template is at fault.
func templateExample(before, after, values string) rule.Example {
	beside := []rule.File{{Name: "Chart.yaml", Text: chartFile}, {Name: "values.yaml", Text: values + "\n"}}
	return rule.Example{File: "templates/web.yaml", Before: before, After: after, Beside: beside}
}

const chartFile = "apiVersion: v2\nname: web\nversion: 1.0.0\n"
