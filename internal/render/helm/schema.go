package helm

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// SchemasAt gives the parts of the chart's values.schema.json that describe a value. The last step has to be named there, unless it is flow.Any.
func (c *Chart) SchemasAt(path []string) []*syntax.Node {
	file := c.Files["values.schema.json"]
	if file == nil {
		return nil
	}
	root := file.Root().Node
	parts := withLinked([]*syntax.Node{root}, root)
	for i, step := range path {
		var below []*syntax.Node
		for _, part := range parts {
			below = append(below, part.At("properties", step))
			if i < len(path)-1 || step == flow.Any {
				below = slices.AppendSeq(append(below, part.Get("items"), part.Get("additionalProperties")), part.Get("patternProperties").Children())
			}
		}
		parts = withLinked(below, root)
	}
	return parts
}

// withLinked adds the parts that describe the same value, and takes only the references within the file.
func withLinked(waiting []*syntax.Node, root *syntax.Node) (parts []*syntax.Node) {
	for ; len(waiting) > 0; waiting = waiting[1:] {
		part := waiting[0]
		if part == nil || slices.Contains(parts, part) {
			continue
		}
		parts = append(parts, part)
		if pointer, isLocal := strings.CutPrefix(part.Get("$ref").Str(), "#"); isLocal {
			waiting = append(waiting, root.Follow(syntax.SplitPointer(pointer)))
		}
		waiting = append(waiting, part.Get("then"), part.Get("else"))
		for _, key := range []string{"allOf", "anyOf", "oneOf"} {
			waiting = slices.AppendSeq(waiting, part.Get(key).Children())
		}
	}
	return parts
}

// HasPartialSchema reports whether a values.schema.json takes a part from elsewhere, against which nothing was checked.
func (r *Rendering) HasPartialSchema() bool { return r.response.HasPartialSchema }
