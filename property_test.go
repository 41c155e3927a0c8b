package kubetrue_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// generator makes a value twice: as it is meant, and as a careless tool would write it.
type generator struct{ *rand.Rand }

func (g generator) damage(good, bad any) (any, any) {
	if g.IntN(2) == 0 {
		return good, good
	}
	return good, bad
}

func (g generator) value(t *schema.Type, depth int) (good, damaged any) {
	number := 1 + g.IntN(63)
	switch t.Kind {
	case schema.String:
		if g.IntN(4) == 0 && t.Enum == nil {
			return g.damage("true", true)
		}
		return g.damage(strconv.Itoa(number), number)
	case schema.Bool:
		return g.damage(true, "true")
	case schema.IntOrString:
		count := 1 + number%4 // a larger one may be a percentage
		return g.damage(count, strconv.Itoa(count))
	case schema.Int32, schema.Int64, schema.Float:
		return g.damage(number, strconv.Itoa(number))
	case schema.Quantity:
		return g.damage("2Gi", "2 GiB")
	case schema.Time:
		return g.damage("2024-03-05T10:00:00Z", 1709632800)
	case schema.MicroTime:
		return g.damage("2024-03-05T10:00:00.000000Z", "2024-03-05T10:00:00Z")
	case schema.Bytes:
		return g.damage("c2FtcGxlLXdvcmQ=", "c2FtcGxlLXdvcmQ")
	case schema.Union:
		return g.value(t.Choices[0], depth)
	case schema.List:
		good, damaged = g.value(t.Elem, depth)
		return []any{good}, []any{damaged}
	case schema.Map:
		good, damaged = g.value(t.Elem, depth)
		return map[string]any{"some_key": good}, map[string]any{"some_key": damaged}
	case schema.Object:
		return g.object(t, depth)
	}
	return "free", "free"
}

func (g generator) object(t *schema.Type, depth int) (good, damaged map[string]any) {
	good, damaged = map[string]any{}, map[string]any{}
	for _, field := range t.Fields {
		if depth < 8 && g.IntN(1+depth*len(t.Fields)/8) == 0 {
			key := field.Name
			if g.IntN(8) == 0 && depth > 0 {
				key = strings.ToUpper(key[:1]) + key[1:]
			}
			if value, bad := g.value(field.Type, depth+1); !isHollow(value) {
				good[field.Name], damaged[key] = value, bad
			}
		}
	}
	return good, damaged
}

func isHollow(value any) bool {
	fields, ok := value.(map[string]any)
	return ok && len(fields) == 0
}

func TestDamagedObjectsOfEveryKindComeBack(t *testing.T) {
	g, repairs := generator{rand.New(rand.NewPCG(1, 2))}, 0
	for _, release := range []schema.Release{schema.Releases()[0], 34, schema.Newest()} {
		checker := newChecker(t, kubetrue.Options{KubeVersion: release.String()})
		for _, resource := range slices.Repeat(release.Resources(), 3) {
			good, damaged := g.object(resource.Type, 0)
			for _, object := range []map[string]any{good, damaged} {
				object["apiVersion"], object["kind"] = resource.APIVersion(), resource.Kind
			}
			want, _ := json.Marshal(good)
			for _, write := range []func(any) ([]byte, error){json.Marshal, yaml.Marshal} {
				text, _ := write(damaged)
				fixed := fix(t, checker, string(text))
				got, err := yaml.YAMLToJSON(fixed.Output)
				if err != nil || !bytes.Equal(got, want) {
					t.Fatalf("%s\n got %s\nwant %s", text, got, want)
				}
				if again := fix(t, checker, string(fixed.Output)); len(again.Fixed) > 0 {
					t.Fatalf("a second fix makes %v", again.Fixed)
				}
				wantFewChanges(t, string(text), fixed)
				repairs += len(fixed.Fixed)
			}
		}
	}
	t.Log(repairs, "repairs")
	if repairs < 10_000 {
		t.Error("too little was damaged")
	}
}

// wantFewChanges holds for repairs that keep the lines: no more of them change than there are repairs.
func wantFewChanges(t *testing.T, before string, fixed kubetrue.Result) {
	old, repaired := strings.Split(before, "\n"), strings.Split(string(fixed.Output), "\n")
	changed := 0
	for i := range min(len(old), len(repaired)) {
		if old[i] != repaired[i] {
			changed++
		}
	}
	if len(old) != len(repaired) || changed > len(fixed.Fixed) {
		t.Fatalf("%d repairs turn\n%s\ninto\n%s", len(fixed.Fixed), before, fixed.Output)
	}
}
