package apiserver

import (
	"net/http"
	"strings"
	"testing"
)

func widgets(sizeType string) []byte {
	return []byte(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, properties: {size: {type: ` + sizeType + `}}}
`)
}

func TestServerJudgesObjects(t *testing.T) {
	s := Start(t, "1.34")
	s.InstallCRD(t, widgets("string"))
	s.InstallCRD(t, widgets("integer"))
	for object, status := range map[string]int{
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: new}}`:   http.StatusCreated,
		`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a"}}`:     http.StatusCreated,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, typo: 1}`:          http.StatusBadRequest,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: A}}`:                   http.StatusUnprocessableEntity,
		`{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, size: 1}`: http.StatusCreated,
		`{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, size: a}`: http.StatusUnprocessableEntity,
		`{apiVersion: example.com/v2, kind: Widget, metadata: {name: a}}`:          0,
	} {
		if r := s.Create(t, []byte(object)); r.Status != status || r.OK() != (r.Message == "") {
			t.Errorf("%s: got %v, want %d", object, r, status)
		}
	}
	if _, err := s.Kubectl(t, []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: kept}\n"), "create", "-f", "-"); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Kubectl(t, nil, "--context=guest", "get", "configmaps"); err == nil || !strings.Contains(err.Error(), "Forbidden") {
		t.Errorf("the guest got %v, want Forbidden", err)
	}
	s.Restart(t)
	if r := s.Get(t, "/api/v1/namespaces/default/configmaps/kept"); !r.OK() {
		t.Errorf("after a restart: %v", r)
	}
}
