package server_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/rules/mutants"
	"github.com/kubetrue/kubetrue/internal/schema"
	asstored "github.com/kubetrue/kubetrue/internal/stored"
	"github.com/kubetrue/kubetrue/internal/syntax"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// withoutAdmission leaves the server's own defaults.
const withoutAdmission = "--disable-admission-plugins=DefaultTolerationSeconds,Priority,RuntimeClass,StorageObjectInUseProtection,TaintNodesByCondition"

// storing holds our stored objects against the answers of one server.
type storing struct {
	*testing.T
	server *apiserver.Server
	engine engine.Engine

	mutex   sync.Mutex
	objects int
	kinds   map[string]bool
	// told has the fields that have differed, so that each is reported once.
	told map[string]bool
}

func TestStoredObjectsAreTheServers(t *testing.T) {
	for _, version := range versions() {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			r := mutants.Load(t, version)
			s := &storing{T: t, server: apiserver.Start(t, version, withoutAdmission), engine: r.Engine, kinds: map[string]bool{}, told: map[string]bool{}}
			s.server.InstallCRD(t, []byte(r.CRD))

			for _, text := range tools.Documents(tools.Read(t, "testdata/stored/objects.yaml")) {
				if answer := s.hold(text); !answer.OK() && version == newest {
					t.Errorf("the server says %v to\n%s", answer, text)
				}
			}
			texts := slices.Concat(parityObjects(t), acceptedMutants(r))
			if version == newest {
				texts = slices.Concat(texts, s.fluxObjects(), s.publicObjects())
			}
			inParallel(len(texts), func(i int) { s.hold(texts[i]) })
			s.holdLists()

			t.Logf("%d objects of %d kinds", s.objects, len(s.kinds))
			if len(s.kinds) < 40 {
				t.Error("too few kinds were compared")
			}
		})
	}
}

func parityObjects(t *testing.T) (texts []string) {
	files, _ := filepath.Glob("testdata/parity/*.yaml")
	for _, file := range files {
		texts = append(texts, tools.Documents(tools.Read(t, file))...)
	}
	return texts
}

// acceptedMutants has each field of the seeds absent, null, empty and zero. The quick run takes a sample.
func acceptedMutants(r *mutants.Record) (texts []string) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, family := range r.Families {
		for i, m := range family.Mutants {
			isTaken := i == 0 || random.IntN(sampleSize(6, 1)) == 0
			if isTaken && !family.Refused[0] && !family.Refused[i] {
				texts = append(texts, m.JSON())
			}
		}
	}
	return texts
}

// fluxObjects gives the server the CRDs of a real Flux. We go by the bundled schemas.
func (s *storing) fluxObjects() []string {
	for _, crd := range fluxCRDs(s.T) {
		s.server.InstallCRD(s.T, []byte(crd.Text))
	}
	return tools.Documents(tools.Read(s.T, "testdata/flux-seeds.yaml"))
}

func (s *storing) publicObjects() (texts []string) {
	if os.Getenv("KUBETRUE_SHARED") == "" {
		s.Log("the public manifests are left out, since KUBETRUE_SHARED is not set")
		return nil
	}
	for _, sample := range tools.Corpus(s.T) {
		if sample.Kind == "CustomResourceDefinition" && strings.Contains(sample.Text, "group: gateway.networking") {
			s.server.InstallCRD(s.T, []byte(sample.Text))
			s.engine.Catalog.Add(engine.CRDs(sample.Text)...)
		} else if sample.Verdict == "accepted" {
			texts = append(texts, sample.Text)
		}
	}
	return texts
}

// hold compares an object if the server takes it.
func (s *storing) hold(text string) apiserver.Response {
	answer := s.server.Create(s.T, []byte(text))
	if !answer.OK() {
		return answer
	}
	written := new(syntax.Parser).YAML(text).Root
	kind := written.Get("kind").Str()
	resource := s.resourceOf(written.Get("apiVersion").Str(), kind)
	if resource == nil {
		s.Errorf("there is no schema for\n%s", text)
		return answer
	}
	root := storedField{path: kind, t: resource.Type, written: written}
	if root.isAlteredBy(s.engine.Release) {
		return answer
	}
	c := storedComparison{root: root, resource: resource, release: s.engine.Release}
	ours := asstored.Of(written, resource, s.engine.Release).Root
	c.compare(root, ours, new(syntax.Parser).JSON(string(answer.Body)).Root)

	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.objects++
	s.kinds[resource.Group+"/"+kind] = true
	for _, d := range c.differences {
		if !s.told[d.field] {
			s.told[d.field] = true
			s.Errorf("%s, for\n%.600s", d.message, text)
		}
	}
	return answer
}

func (s *storing) resourceOf(apiVersion, kind string) *schema.Resource {
	if resource := s.engine.Release.Resource(apiVersion, kind); resource != nil {
		return resource
	}
	custom, err := s.engine.Catalog.Find(s.engine.Release, apiVersion, kind)
	if err != nil {
		s.Error(err)
	}
	return custom.Resource
}

// holdLists wants each key that the server's OpenAPI names. We name more.
func (s *storing) holdLists() {
	var document struct {
		Definitions map[string]struct {
			Properties map[string]struct {
				Type     string
				Keys     []string `json:"x-kubernetes-list-map-keys"`
				MergeKey string   `json:"x-kubernetes-patch-merge-key"`
			}
		}
	}
	if err := json.Unmarshal(s.server.Get(s.T, "/openapi/v2").Body, &document); err != nil {
		s.Fatal(err)
	}
	count := 0
	for id, definition := range document.Definitions {
		name := strings.TrimSuffix(id[strings.LastIndexByte(id, '.')+1:], "_v2") // 1.23 has some types twice
		isWritten := !strings.HasSuffix(name, "Status") && !strings.HasSuffix(name, "List") && strings.HasPrefix(id, "io.k8s.")
		for field, property := range definition.Properties {
			want := property.Keys
			if want == nil && property.MergeKey != "" {
				want = []string{property.MergeKey}
			}
			if want == nil || !isWritten || property.Type != "array" {
				continue
			}
			count++
			if got := asstored.ListOf(name, field).Keys; !slices.Equal(got, want) {
				s.Errorf("%s.%s has the keys %q, and the server says %q", name, field, got, want)
			}
		}
	}
	s.Logf("%d lists have keys", count)
	if count < 15 {
		s.Error("too few lists were compared")
	}
}

func fluxCRDs(t *testing.T) []schema.Definition {
	const extras = "--components-extra=image-reflector-controller,image-automation-controller,source-watcher"
	return engine.CRDs(tools.Must(t, tools.Command(nil, filepath.Join(tools.Flux(t), "flux"), "install", "--export", extras)))
}
