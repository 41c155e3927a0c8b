package chart

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var valuesSchema = &rule.Rule{
	Name:    "values-schema",
	Summary: "A value does not fit the chart's values.schema.json",
	Problem: "Helm holds the merged values against the schema before it renders. What the schema takes from a URL is not downloaded, and passes.",
	Server:  "Never sees the release.",
	Example: example(`port: "80"`, "port: 80", rule.Service("ports: [{port: {{ .Values.port }}}]"),
		rule.File{Name: "values.schema.json", Text: `{"properties": {"port": {"type": "integer"}}}` + "\n"}),
}

func (j *judge) schemaFaults() {
	for _, fault := range j.SchemaFaults() {
		at := j.Chart().Metadata().Spot()
		hasLayers := len(j.Layers) > 0
		if hasLayers {
			at = j.Layers[len(j.Layers)-1].At
		}
		// A value that is missing is reported at the nearest map that is there. If the user has given values, that must be one of theirs.
		mustBeGiven := fault.Absent && hasLayers
		v := j.Values()
		for _, step := range fault.Path {
			v = v.Child(step)
			if isWritten(v) && (v.Given || !mustBeGiven) {
				at = v.Spot()
			}
		}
		path := strings.Join(fault.Path, ".")
		remark := j.Warn(valuesSchema, at, "%s %s, says values.schema.json", cmp.Or(path, "the values"), fault.Message)
		remark.Severity, remark.Path, remark.IsHarmless = rule.Error, path, true
		if isWritten(v) {
			remark.Repairs = retyping(v, fault.Wanted)
		} else {
			remark.Lacks = path
		}
	}
}

var schemaTypes = map[syntax.Kind]string{syntax.Int: "integer", syntax.Float: "number", syntax.Bool: "boolean"}

// retyping adds the quotes that a schema wants, or takes them away.
func retyping(v *helm.Value, wanted []string) []render.Repair {
	unquoted := schemaTypes[syntax.Resolve(v.Str())]
	fitsUnquoted := slices.Contains(wanted, unquoted) || unquoted == "integer" && slices.Contains(wanted, "number")
	var repair render.Repair
	switch {
	case v.Kind == syntax.String && fitsUnquoted && json.Valid([]byte(v.Str())):
		repair = render.Repair{Description: v.Text, Edits: v.Doc.Edits(edit.Set(v.Node, v.Text))}
	case v.IsScalar() && slices.Contains(wanted, "string"):
		repair = helm.Quoting(v)
	default:
		return nil
	}
	repair.At = v.Spot()
	return []render.Repair{repair}
}
