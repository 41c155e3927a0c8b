package schema_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

const twoVersions = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: &text |
          served: false

          name: v3
        maxProperties: 16
    served: true
  - schema:
      openAPIV3Schema:
       type: object
    name: v2
    served: true
  group: example.com
  names: {kind: Widget}
`

func TestTheHeadAloneDefinesTheSame(t *testing.T) {
	for name, text := range map[string]string{
		"as it is":             twoVersions,
		"CRLF":                 strings.ReplaceAll(twoVersions, "\n", "\r\n"),
		"JSON":                 new(syntax.Parser).YAML(twoVersions).Root.JSON(),
		"the key in a comment": strings.Replace(twoVersions, "  - name: v1", "# openAPIV3Schema:\n  - name: v1", 1),
		"a comment":            strings.Replace(twoVersions, "        maxProperties", "# limits\n        maxProperties", 1),
	} {
		doc := new(syntax.Parser).YAML(text)
		want, _ := schema.Define(doc, doc.Root)
		if got, ok := schema.DefineByHead(text); !ok || !reflect.DeepEqual(got, want) || len(got.Versions) != 2 {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
	if _, ok := schema.DefineByHead(twoVersions + "metadata: {annotations: {text: *text}}\n"); ok {
		t.Error("an alias into a schema needs the whole text")
	}
}

func TestEssenceGoesByWhatIsDemanded(t *testing.T) {
	essence := schema.Essence(twoVersions)
	for _, same := range []string{
		new(syntax.Parser).YAML(twoVersions).Root.JSON(), strings.Replace(twoVersions, "16", "0x10", 1), strings.Replace(twoVersions, "v3", "v4", 1),
	} {
		if schema.Essence(same) != essence {
			t.Errorf("this demands the same:\n%s", same)
		}
	}
	if schema.Essence(strings.Replace(twoVersions, "16", "17", 1)) == essence {
		t.Error("another limit is another demand")
	}
}
