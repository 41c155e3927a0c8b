package execute

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// schemas has each values.schema.json by its ID.
type schemas map[FileID]compiled

// compiled has a schema or a failure. It has neither where a part that it needs lies elsewhere.
type compiled struct {
	*jsonschema.Schema
	failure *Failure
	// isPartial is set where some or all of it lies elsewhere.
	isPartial bool
}

// errElsewhere is the answer for a schema in another file or at a URL.
var errElsewhere = errors.New("not loaded")

type offline struct{}

func (offline) Load(string) (any, error) { return nil, errElsewhere }

func (s schemas) compile(id FileID, text []byte) compiled {
	if _, known := s[id]; !known {
		schema, hasRemoteRefs, err := compile(text)
		s[id] = compiled{schema, schemaFailure(id, err), hasRemoteRefs || schema == nil}
	}
	return s[id]
}

// errNoJSON takes the place of the decoder's error.
var errNoJSON = errors.New("it is no JSON")

func compile(text []byte) (schema *jsonschema.Schema, hasRemoteRefs bool, err error) {
	const name = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, false, errNoJSON
	}
	hasRemoteRefs = dropRemoteRefs(document)
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(offline{})
	if err := compiler.AddResource(name, document); err != nil {
		return nil, false, err
	}
	schema, err = compiler.Compile(name)
	return schema, hasRemoteRefs, err
}

// schemaFailure gives nil unless Helm would fail too.
func schemaFailure(id FileID, err error) *Failure {
	_, isElsewhere := errors.AsType[*jsonschema.LoadURLError](err)
	if err == nil || isElsewhere {
		return nil
	}
	failure := &Failure{Step: ReadingSchema, File: id, Message: strings.ReplaceAll(err.Error(), "file:///values.schema.json", "")}
	invalid, isInvalid := errors.AsType[*jsonschema.SchemaValidationError](err)
	if !isInvalid {
		return failure
	}
	if cause, hasCause := errors.AsType[*jsonschema.ValidationError](invalid.Err); hasCause {
		for len(cause.Causes) > 0 {
			cause = cause.Causes[0]
		}
		failure.Pointer, failure.Message = cause.InstanceLocation, inWords(cause.ErrorKind)
	}
	return failure
}

func inWords(k jsonschema.ErrorKind) string {
	return k.LocalizedString(message.NewPrinter(language.English))
}

// dropRemoteRefs lets any value pass where a schema would have to be downloaded.
func dropRemoteRefs(schema any) (hadAny bool) {
	switch schema := schema.(type) {
	case map[string]any:
		if ref, isText := schema["$ref"].(string); isText && !strings.HasPrefix(ref, "#") {
			delete(schema, "$ref")
			hadAny = true
		}
		for _, part := range schema {
			hadAny = dropRemoteRefs(part) || hadAny
		}
	case []any:
		for _, part := range schema {
			hadAny = dropRemoteRefs(part) || hadAny
		}
	}
	return hadAny
}

func (r *Renderer) validate(c *chart.Chart, values map[string]any, at []string) (faults []SchemaFault, failure *Failure) {
	var schema compiled
	if c.Schema != nil {
		schema = r.schemas.compile(r.schemaIDs[c.Raw[0]], c.Schema)
	}
	if schema.Schema != nil {
		if refusal, refused := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); refused {
			faults = faultsOf(refusal, at)
		}
	}
	failure = schema.failure
	for _, sub := range c.Dependencies() {
		if own, isMap := values[sub.Name()].(map[string]any); isMap {
			more, subFailure := r.validate(sub, own, append(slices.Clip(at), sub.Name()))
			faults, failure = append(faults, more...), cmp.Or(failure, subFailure)
		}
	}
	slices.SortFunc(faults, func(a, b SchemaFault) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
	})
	return faults, failure
}

// hasPartialSchema takes a chart that has been validated.
func (r *Renderer) hasPartialSchema(root *chart.Chart) bool {
	for c := range chartsIn(root) {
		if r.schemas[r.schemaIDs[c.Raw[0]]].isPartial {
			return true
		}
	}
	return false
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
		faults = append(faults, SchemaFault{Path: path, Message: demandOf(k)})
	}
	return faults
}

// demandOf says what the schema wants. The library's own words would quote the value.
func demandOf(k jsonschema.ErrorKind) string {
	switch k := k.(type) {
	case *kind.Enum, *kind.Const:
		return "does not fit: " + inWords(k)
	case *kind.Pattern:
		return "must match " + k.Want
	case *kind.Format:
		return "must have the format " + k.Want
	case *kind.Minimum:
		return "must be at least " + k.Want.RatString()
	case *kind.Maximum:
		return "must be at most " + k.Want.RatString()
	case *kind.MinLength:
		return fmt.Sprintf("must have a length of at least %d", k.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("must have a length of at most %d", k.Want)
	}
	return strings.TrimSpace("does not fit " + strings.Join(k.KeywordPath(), "/"))
}
