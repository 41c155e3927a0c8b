package server_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/test/apiserver"
)

type openAPISchema struct {
	Ref                  string `json:"$ref"`
	Type, Format         string
	AllOf, OneOf         []*openAPISchema
	Properties           map[string]*openAPISchema
	Items                *openAPISchema
	AdditionalProperties *openAPISchema
	Kinds                []struct{ Group, Version, Kind string } `json:"x-kubernetes-group-version-kind"`
}

type comparison struct {
	*testing.T
	schemas map[string]*openAPISchema
	seen    map[*schema.Type]bool
}

func (c comparison) same(path string, ours *schema.Type, theirs *openAPISchema) {
	if len(theirs.AllOf) == 1 {
		theirs = theirs.AllOf[0]
	}
	name := theirs.Ref[strings.LastIndexByte(theirs.Ref, '.')+1:]
	if theirs.Ref != "" {
		theirs = c.schemas[strings.TrimPrefix(theirs.Ref, "#/components/schemas/")]
	}
	want, special := map[string]schema.Kind{
		"Quantity": schema.Quantity, "IntOrString": schema.IntOrString, "Time": schema.Time, "MicroTime": schema.MicroTime,
		"RawExtension": schema.Any, "JSON": schema.Any, "FieldsV1": schema.Any,
		"JSONSchemaPropsOrArray": schema.Union, "JSONSchemaPropsOrBool": schema.Union, "JSONSchemaPropsOrStringArray": schema.Union,
	}[name]
	if !special {
		want = map[string]schema.Kind{
			"string": schema.String, "stringbyte": schema.Bytes, "boolean": schema.Bool, "integerint32": schema.Int32, "integerint64": schema.Int64,
			"numberdouble": schema.Float, "array": schema.List, "object": schema.Object,
		}[theirs.Type+theirs.Format]
	}
	switch {
	case theirs.AdditionalProperties != nil && ours.Kind == schema.Map:
		c.same(path+".*", ours.Elem, theirs.AdditionalProperties)
	case ours.Kind != want:
		c.Errorf("%s has kind %d, and the server says %d", path, ours.Kind, want)
	case want == schema.List:
		c.same(path+"[]", ours.Elem, theirs.Items)
	case want == schema.Object && !c.seen[ours]:
		c.seen[ours] = true
		if len(ours.Fields) != len(theirs.Properties) {
			c.Errorf("%s has %d fields, and the server says %d", path, len(ours.Fields), len(theirs.Properties))
		}
		for key, property := range theirs.Properties {
			if field := ours.Field(key); field == nil {
				c.Errorf("%s lacks %s", path, key)
			} else {
				c.same(path+"."+key, field.Type, property)
			}
		}
	}
}

func TestTableAgreesWithOpenAPI(t *testing.T) {
	for _, version := range versions() {
		if version == "1.23" {
			continue // it has no OpenAPI v3
		}
		s, kinds := apiserver.Shared(t, version), 0
		for _, resource := range newEngine(t, version).Release.Resources() {
			if resource.Plural == "" {
				continue
			}
			if _, served := s.Path(t, resource.APIVersion(), resource.Kind, ""); served == resource.Optional {
				t.Errorf("%s: %s %s is served: %v", version, resource.APIVersion(), resource.Kind, served)
			}
			path := "/openapi/v3/apis/" + resource.APIVersion()
			if resource.Group == "" {
				path = "/openapi/v3/api/v1"
			}
			var document struct {
				Components struct{ Schemas map[string]*openAPISchema }
			}
			if r := s.Get(t, path); !r.OK() || json.Unmarshal(r.Body, &document) != nil {
				continue // an old server has none for the aggregator's own group
			}
			for _, theirs := range document.Components.Schemas {
				if len(theirs.Kinds) == 1 && theirs.Kinds[0].Kind == resource.Kind && theirs.Kinds[0].Version == resource.Version {
					comparison{t, document.Components.Schemas, map[*schema.Type]bool{}}.same(version+" "+resource.Kind, resource.Type, theirs)
					kinds++
				}
			}
		}
		t.Logf("%s: %d kinds compared", version, kinds)
		if kinds < 50 {
			t.Errorf("%s: too few kinds were compared", version)
		}
	}
}
