package schema_test

import (
	"encoding/json"
	"testing"

	"github.com/kubetrue/kubetrue/internal/schema"
)

func TestEachBundledEditionCompiles(t *testing.T) {
	for _, name := range schema.BundledKinds() {
		found, err := new(schema.Catalog).Find(schema.Newest(), name.APIVersion, name.Kind)
		if found.Resource == nil {
			t.Fatalf("%v: %v", name, err)
		}
		for edition := found.Resource; edition != nil; edition = edition.Older() {
			spec := edition.Type.Field("spec")
			if spec == nil || spec.Type.Fields == nil || edition.Plural == "" || edition.CEL != "" && !json.Valid([]byte(edition.CEL)) {
				t.Errorf("%v of %s is incomplete", name, edition.Edition)
			}
		}
	}
}
