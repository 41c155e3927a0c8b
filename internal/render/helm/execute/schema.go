package execute

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// schemas has each compiled values.schema.json by its text. One that does not compile is nil.
type schemas map[string]*jsonschema.Schema

// errElsewhere is the answer for a schema in another file or at a URL.
var errElsewhere = errors.New("not loaded")

type offline struct{}

func (offline) Load(string) (any, error) { return nil, errElsewhere }

func (s schemas) compile(text []byte) *jsonschema.Schema {
	compiled, known := s[string(text)]
	if known {
		return compiled
	}
	const name = "file:///values.schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(offline{})
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	dropRemoteRefs(document)
	if err == nil && compiler.AddResource(name, document) == nil {
		compiled, _ = compiler.Compile(name) // the objects are still checked
	}
	s[string(text)] = compiled
	return compiled
}

// dropRemoteRefs lets any value pass where a schema would have to be downloaded.
func dropRemoteRefs(schema any) {
	switch schema := schema.(type) {
	case map[string]any:
		if ref, isText := schema["$ref"].(string); isText && !strings.HasPrefix(ref, "#") {
			delete(schema, "$ref")
		}
		for _, part := range schema {
			dropRemoteRefs(part)
		}
	case []any:
		for _, part := range schema {
			dropRemoteRefs(part)
		}
	}
}

func (s schemas) validate(c *chart.Chart, values map[string]any, at []string) (faults []SchemaFault) {
	if c.Schema != nil && s.compile(c.Schema) != nil {
		if refusal, refused := errors.AsType[*jsonschema.ValidationError](s.compile(c.Schema).Validate(values)); refused {
			faults = faultsOf(refusal, at)
		}
	}
	for _, sub := range c.Dependencies() {
		if own, isMap := values[sub.Name()].(map[string]any); isMap {
			faults = append(faults, s.validate(sub, own, append(slices.Clip(at), sub.Name()))...)
		}
	}
	slices.SortFunc(faults, func(a, b SchemaFault) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
	})
	return faults
}

func faultsOf(e *jsonschema.ValidationError, at []string) (faults []SchemaFault) {
	path := slices.Concat(at, e.InstanceLocation)
	switch k := e.ErrorKind.(type) {
	case *kind.Required:
		for _, name := range k.Missing {
			faults = append(faults, SchemaFault{Path: append(slices.Clip(path), name), Message: "is required", Absent: true})
		}
	case *kind.AdditionalProperties:
		for _, name := range k.Properties {
			faults = append(faults, SchemaFault{Path: append(slices.Clip(path), name), Message: "is not allowed"})
		}
	case *kind.Type:
		message := "must be of type " + strings.Join(k.Want, " or ")
		faults = append(faults, SchemaFault{Path: path, Message: message, Absent: k.Got == "null", Wanted: k.Want})
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range e.Causes {
			faults = append(faults, faultsOf(cause, at)...)
		}
	default:
		faults = append(faults, SchemaFault{Path: path, Message: "does not fit: " + k.LocalizedString(message.NewPrinter(language.English))})
	}
	return faults
}
