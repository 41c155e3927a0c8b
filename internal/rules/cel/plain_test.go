package cel

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"
	limits "k8s.io/apiserver/pkg/apis/cel"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// sample is a schema, with a value that fits it and the CEL paths into that.
type sample struct {
	schema map[string]any
	value  any
	paths  []string
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

var spellings = map[string]string{"a": "a", "b": "b", "c": "c", "size": "size", "namespace": "__namespace__", "x-y": "x__dash__y"}

func randomSample(random *rand.Rand, depth int) sample {
	if depth == 0 {
		return sample{map[string]any{"type": "string"}, pick[any](random, "", "x", nil), []string{""}}
	}
	s, properties, value := sample{}, map[string]any{}, map[string]any{}
	var required []string
	for _, name := range slices.Sorted(maps.Keys(spellings)) {
		inner := randomSample(random, random.IntN(depth))
		step := "." + spellings[name]
		if random.IntN(4) == 0 {
			inner.schema, inner.value, step = map[string]any{"type": "array", "items": inner.schema}, []any{inner.value}, step+"[0]"
		}
		properties[name], value[name] = inner.schema, inner.value
		for _, path := range inner.paths {
			s.paths = append(s.paths, step+path)
		}
		if random.IntN(4) == 0 {
			required = append(required, name)
		}
	}
	s.schema, s.value = map[string]any{"type": "object", "properties": properties, "required": required}, value
	switch path := pick(random, s.paths...); random.IntN(12) {
	case 0, 1:
		s.schema["x-kubernetes-validations"] = []any{map[string]any{"rule": "self" + path + pick(random, " == 'x'", " == 1", ".contains('x')")}}
	case 4:
		s.schema["x-kubernetes-validations"] = []any{map[string]any{"rule": "dyn(self).size() < 6"}}
	case 2:
		s.schema["default"] = map[string]any{pick(random, "b", "c", "d"): "x"}
	case 3:
		s.schema["oneOf"] = []any{map[string]any{"properties": map[string]any{pick(random, "c", "x-y", "d"): map[string]any{}}}}
	}
	return s
}

func messages(problems field.ErrorList) (texts []string) {
	for _, problem := range problems {
		texts = append(texts, problem.Field+": "+problem.Detail)
	}
	return slices.Sorted(slices.Values(texts))
}

func TestPlainPropertiesChangeNoVerdict(t *testing.T) {
	random, dropped, refused, broken := rand.New(rand.NewPCG(1, 2)), 0, 0, 0
	for range 150 {
		spec := randomSample(random, 3)
		source, _ := json.Marshal(map[string]any{"type": "object", "properties": map[string]any{"spec": spec.schema}})
		whole := fmt.Appendf(nil, `{"metadata":{"name":"ws.a.io"},"spec":{"group":"a.io","scope":"Cluster","names":{"kind":"W","plural":"ws"},
			"versions":[{"name":"v1","served":true,"storage":true,"schema":{"openAPIV3Schema":%s}}]}}`, source)
		crd := new(syntax.Parser).JSON(string(whole)).Root
		plain := plainProperties(crd)
		got, want := messages(validate(appendWithout(nil, crd, nil, plain))), messages(validate(whole))
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q, for %s", got, want, source)
		}
		dropped, refused = dropped+len(plain), refused+min(len(want), 1)

		object, _ := json.Marshal(map[string]any{"spec": spec.value})
		got, want = judged(withRulesOnly(string(source)), object), judged(source, object)
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q, for %s under %s", got, want, object, source)
		}
		broken += min(len(want), 1)
	}
	if dropped < 1000 || refused < 20 || broken < 20 {
		t.Fatalf("only %d properties were left out, %d CRDs refused and %d objects", dropped, refused, broken)
	}
}

func judged(source, object []byte) []string {
	p := compile(source)
	if p == nil || p.validator == nil {
		return nil
	}
	completed := p.complete(decodeObject(new(syntax.Parser).JSON(string(object)).Root), new(schema.Resource))
	problems, _ := p.validator.Validate(context.Background(), nil, p.schema, completed, nil, limits.RuntimeCELCostBudget)
	return messages(problems)
}
