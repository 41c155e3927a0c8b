package apiserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"
)

// Create asks for the server's verdict on one object: a strict dry-run create.
// JSON is sent as it is, and YAML is converted as kubectl does. The object's
// namespace is made if need be.
func (s *Server) Create(t testing.TB, object []byte) Response {
	t.Helper()
	return s.post(t, object, "?fieldValidation=Strict&dryRun=All")
}

// Store is Create for real. It fails the test if the object is refused.
func (s *Server) Store(t testing.TB, object []byte) Response {
	t.Helper()
	r := s.post(t, object, "?fieldValidation=Strict")
	if !r.OK() {
		t.Fatalf("storing an object: %v", r)
	}
	return r
}

func (s *Server) post(t testing.TB, object []byte, query string) Response {
	t.Helper()
	object, err := toJSON(object)
	if err != nil {
		return Response{Message: err.Error()}
	}
	head := Response{Body: object}.Object()
	apiVersion, _ := head["apiVersion"].(string)
	kind, _ := head["kind"].(string)
	metadata, _ := head["metadata"].(map[string]any)
	namespace, _ := metadata["namespace"].(string)
	path, served := s.Path(t, apiVersion, kind, namespace)
	if !served {
		return Response{Message: fmt.Sprintf("no matches for kind %q in version %q", kind, apiVersion)}
	}
	return s.Do(t, http.MethodPost, path+query, "application/json", object)
}

func toJSON(object []byte) ([]byte, error) {
	if json.Valid(object) {
		return object, nil
	}
	return yaml.YAMLToJSON(object)
}

type resource struct {
	Name, Kind string
	Namespaced bool
}

// Path finds the collection of a kind by discovery, and makes the namespace if need be.
func (s *Server) Path(t testing.TB, apiVersion, kind, namespace string) (path string, served bool) {
	t.Helper()
	path = "/api/" + url.PathEscape(apiVersion)
	if group, version, named := strings.Cut(apiVersion, "/"); named {
		path = "/apis/" + url.PathEscape(group) + "/" + url.PathEscape(version)
	}
	r, served := s.discover(t, path, kind)
	if r.Namespaced {
		namespace = cmp.Or(namespace, "default")
		s.makeNamespace(t, namespace)
		path += "/namespaces/" + url.PathEscape(namespace)
	}
	return path + "/" + r.Name, served
}

func (s *Server) discover(t testing.TB, path, kind string) (resource, bool) {
	t.Helper()
	key := [2]string{path, kind}
	if known, ok := s.resources.Load(key); ok {
		return known.(resource), true
	}
	var list struct{ Resources []resource }
	if r := s.Get(t, path); r.OK() && json.Unmarshal(r.Body, &list) == nil {
		for _, r := range list.Resources {
			if r.Kind == kind && !strings.Contains(r.Name, "/") {
				s.resources.Store(key, r)
				return r, true
			}
		}
	}
	return resource{}, false
}

// makeNamespace ignores a refusal: the object that wants such a namespace is refused in its turn.
func (s *Server) makeNamespace(t testing.TB, name string) {
	t.Helper()
	if _, made := s.namespaces.Load(name); !made {
		quoted, _ := json.Marshal(name)
		s.Do(t, http.MethodPost, "/api/v1/namespaces", "application/json", fmt.Appendf(nil, `{"metadata":{"name":%s}}`, quoted))
		s.namespaces.Store(name, true)
	}
}

type definition struct {
	Metadata struct{ Name string }
	Spec     struct {
		Group    string
		Names    struct{ Kind string }
		Versions []struct {
			Name   string
			Served bool
		}
	}
}

const definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

// InstallCRD stores a CRD, given as JSON or YAML, and waits until its kind is
// served. An earlier CRD of that name is deleted first, with its objects.
func (s *Server) InstallCRD(t testing.TB, crd []byte) {
	t.Helper()
	var d definition
	if err := yaml.Unmarshal(crd, &d); err != nil {
		t.Fatal(err)
	}
	if path := definitions + "/" + d.Metadata.Name; s.Get(t, path).OK() {
		s.Do(t, http.MethodDelete, path, "", nil)
		eventually(t, "the old "+d.Metadata.Name+" is deleted", func() bool { return !s.Get(t, path).OK() })
		s.resources.Clear()
	}
	s.Store(t, crd)
	for _, version := range d.Spec.Versions {
		if version.Served {
			eventually(t, d.Metadata.Name+" is served", func() bool {
				path, served := s.Path(t, d.Spec.Group+"/"+version.Name, d.Spec.Names.Kind, "")
				return served && s.Get(t, path).OK()
			})
		}
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
