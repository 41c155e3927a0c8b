package server_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// mutant is a valid object with one change.
type mutant struct {
	change string
	text   func() string
}

// absent, as a new value, drops a field or an item.
type absent struct{}

func (absent) MarshalJSON() ([]byte, error) { return []byte(`"(dropped)"`), nil }

// variantsOf gives what to put in the place of a value.
func variantsOf(value any) []any {
	variants := []any{absent{}, nil}
	switch value := value.(type) {
	case string:
		return append(variants, "", "Bad value!", "other", strings.Repeat("a", 254), 7, "../x", "80")
	case float64:
		return append(variants, 0, -1, 70000, "x")
	case bool:
		return append(variants, !value, "x")
	case []any:
		if len(value) > 0 {
			variants = append(variants, append(slices.Clone(value), value[0]))
		}
		return append(variants, []any{}, map[string]any{})
	case map[string]any:
		strange := maps.Clone(value)
		strange["bad key!"] = "1"
		return append(variants, map[string]any{}, strange)
	}
	return nil
}

// additionsOf gives what to put into a field that is not set.
func additionsOf(t *schema.Type) []any {
	switch t.Kind {
	case schema.String, schema.IntOrString:
		return []any{"", "Bad value!"}
	case schema.Int32, schema.Int64:
		return []any{0, -1}
	case schema.Bool:
		return []any{true}
	case schema.List:
		return []any{[]any{}, []any{append(additionsOf(t.Elem), nil)[0]}}
	case schema.Object, schema.Map:
		return []any{map[string]any{}}
	}
	return nil
}

// mutate finds each change of a value. With gives the whole object, once something is in that value's place.
func mutate(value any, t *schema.Type, path string, with func(any) any) (mutants []mutant) {
	add := func(path string, with func(any) any, variants []any) {
		for _, variant := range variants {
			mutants = append(mutants, mutant{fmt.Sprintf("%s = %.40s", path, encode(variant)),
				func() string { return encode(with(variant)) }})
		}
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			withItem := func(variant any) any {
				if variant == (absent{}) {
					return with(slices.Delete(slices.Clone(value), i, i+1))
				}
				return with(slices.Replace(slices.Clone(value), i, i+1, variant))
			}
			add(fmt.Sprintf("%s[%d]", path, i), withItem, variantsOf(item))
			mutants = append(mutants, mutate(item, partType(t, ""), fmt.Sprintf("%s[%d]", path, i), withItem)...)
		}
	case map[string]any:
		withEntry := func(key string) func(any) any {
			return func(variant any) any {
				changed := maps.Clone(value)
				if changed[key] = variant; variant == (absent{}) {
					delete(changed, key)
				}
				return with(changed)
			}
		}
		isRoot := !strings.Contains(path, ".")
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if !isRoot || key != "apiVersion" && key != "kind" {
				add(path+"."+key, withEntry(key), variantsOf(value[key]))
				mutants = append(mutants, mutate(value[key], partType(t, key), path+"."+key, withEntry(key))...)
			}
		}
		for _, field := range t.Fields {
			// kubectl clears resourceVersion before it creates.
			if _, set := value[field.Name]; !set && field.Name != "resourceVersion" {
				add(path+"."+field.Name, withEntry(field.Name), additionsOf(field.Type))
			}
		}
	}
	return mutants
}

func partType(t *schema.Type, key string) *schema.Type {
	if t.Kind == schema.Union {
		t = t.Choices[0]
	}
	if field := t.Field(key); field != nil {
		return field.Type
	} else if t.Elem != nil {
		return t.Elem
	}
	return &schema.Type{}
}

func mutantsOf(t *testing.T, s *apiserver.Server, e engine.Engine, seed string) []mutant {
	var object map[string]any
	if err := yaml.Unmarshal([]byte(seed), &object); err != nil {
		t.Fatal(err)
	}
	apiVersion, kind := object["apiVersion"].(string), object["kind"].(string)
	resource := e.Release.Resource(apiVersion, kind)
	if resource == nil {
		found, _ := e.Catalog.Find(e.Release, apiVersion, kind)
		resource = found.Resource
	}
	if r := s.Create(t, []byte(seed)); !r.OK() || resource == nil {
		t.Logf("%s cannot be a seed: %.150v", kind, r)
		return nil
	}
	return mutate(object, resource.Type, kind, func(changed any) any { return changed })
}

// compare holds our verdict on a seeded sample of mutants against the server's.
func compare(t *testing.T, s *apiserver.Server, e engine.Engine, seeds []string, sample int) {
	var mutants []mutant
	for _, seed := range seeds {
		mutants = append(mutants, mutantsOf(t, s, e, seed)...)
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(mutants), func(i, j int) { mutants[i], mutants[j] = mutants[j], mutants[i] })
	mutants = mutants[:min(len(mutants), sample)]

	var mutex sync.Mutex
	var group sync.WaitGroup
	var missed []string
	refused := 0
	for part := range slices.Chunk(mutants, len(mutants)/4+1) {
		group.Go(func() {
			for _, m := range part {
				text := m.text()
				answer, problem := s.Create(t, json.RawMessage(text)), firstError(judge(t, e, text))
				mutex.Lock()
				if answer.OK() && problem != nil {
					t.Errorf("false error: %s: %s", m.change, problem.Message)
				} else if !answer.OK() {
					if refused++; problem == nil {
						missed = append(missed, fmt.Sprintf("%s: %.260v", m.change, answer))
					}
				}
				mutex.Unlock()
			}
		})
	}
	group.Wait()
	slices.Sort(missed)
	for _, miss := range missed {
		t.Log("missed:", miss)
	}
	caught := refused - len(missed)
	t.Logf("agreement on %s: %d mutants, %d refused, %d caught (%.1f%%)", s.Version, len(mutants), refused, caught, 100*float64(caught)/float64(refused))
	if caught*100 < refused*95 || refused == 0 {
		t.Error("fewer than 95% of the refusals are caught")
	}
}

func sampleSize(quick, slow int) int {
	if isSlow {
		return slow
	}
	return quick
}

func TestMutants(t *testing.T) {
	files, _ := filepath.Glob("testdata/valid/*.yaml")
	var seeds []string
	for _, file := range files {
		seeds = append(seeds, tools.Documents(tools.Read(t, file))...)
	}
	crd := tools.Read(t, "testdata/gadget-crd.yaml")
	for _, version := range versions() {
		t.Run(version, func(t *testing.T) {
			s := apiserver.Shared(t, version)
			s.InstallCRD(t, []byte(crd))
			if version == "1.23" { // it drops the CRD's rules
				crd = strings.ReplaceAll(crd, "x-kubernetes-validations", "x-dropped")
				defer func() { crd = tools.Read(t, "testdata/gadget-crd.yaml") }()
			}
			compare(t, s, newEngine(t, version, crd), seeds, sampleSize(4000, 1<<30))
		})
	}
}

func TestMutantsOfPublicManifests(t *testing.T) {
	samples, s := tools.Corpus(t), apiserver.Shared(t, newest)
	var seeds []string
	crds := slices.DeleteFunc(corpusCRDs(samples), func(crd string) bool { return !strings.Contains(crd, "group: gateway.networking") })
	for _, crd := range crds {
		s.InstallCRD(t, []byte(crd))
	}
	for _, sample := range samples {
		if sample.Verdict == "accepted" && len(sample.Text) < 10_000 && !strings.Contains(sample.Text, "monitoring.coreos.com/v1") {
			seeds = append(seeds, sample.Text)
		}
	}
	compare(t, s, newEngine(t, newest, crds...), seeds, sampleSize(2000, 30_000))
}
