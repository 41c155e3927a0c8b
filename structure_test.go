package kubetrue_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rules/mutants"
	"github.com/kubetrue/kubetrue/test/tools"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

// slip is an object with one key a level too high or too low.
type slip struct {
	key    string
	object map[string]any
}

// slipsOf moves each key of each map up, and down into each map beside it.
func slipsOf(t *testing.T, seed string) (slips []slip) {
	var root map[string]any
	if err := yaml.Unmarshal([]byte(seed), &root); err != nil {
		t.Fatal(err)
	}
	try := func(from, to map[string]any, key string) {
		_, isTaken := to[key]
		if isTaken || key == "apiVersion" || key == "kind" {
			return
		}
		to[key] = from[key]
		delete(from, key)
		slips = append(slips, slip{key, runtime.DeepCopyJSON(root)})
		from[key] = to[key]
		delete(to, key)
	}

	var walk func(outer map[string]any)
	walk = func(outer map[string]any) {
		keys := slices.Sorted(maps.Keys(outer))
		for _, name := range keys {
			for _, inner := range mapsIn(outer[name]) {
				for _, key := range slices.Sorted(maps.Keys(inner)) {
					try(inner, outer, key)
				}
				for _, key := range keys {
					if key != name {
						try(outer, inner, key)
					}
				}
				walk(inner)
			}
		}
	}
	walk(root)
	return slips
}

// mapsIn gives a value that is a map, or the maps in a list.
func mapsIn(value any) (found []map[string]any) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		if inner, isMap := item.(map[string]any); isMap {
			found = append(found, inner)
		}
	}
	return found
}

func TestAMovedKeyComesBackOrIsReported(t *testing.T) {
	e := mutants.NewEngine(t, "1.34")
	fixer := e
	fixer.Fix = true
	random := rand.New(rand.NewPCG(1, 2))
	files, _ := filepath.Glob("internal/rules/mutants/testdata/seeds/*.yaml")

	tried, restored := 0, 0
	for _, file := range files {
		for _, seed := range tools.Documents(tools.Read(t, file)) {
			want, _ := yaml.YAMLToJSON([]byte(seed))
			clean, _, _ := e.RunBytes(engine.Input{}, want)
			if clean.Counts().Errors > 0 || clean.Partly > 0 {
				continue
			}
			slips := slipsOf(t, seed)
			random.Shuffle(len(slips), func(i, j int) { slips[i], slips[j] = slips[j], slips[i] })

			for _, s := range slips[:min(len(slips), 150)] {
				text := inSomeStyle(s.object, random)
				before, _, _ := e.RunBytes(engine.Input{}, text)
				isAtKey := func(f finding.Finding) bool { return strings.Contains(f.Path, s.key) }
				// Where the key is a field in its new place too, or a label, nothing tells that it has moved.
				isStrange := func(f finding.Finding) bool { return f.Rule == "unknown-field" || f.Rule == "wrong-type" }
				if !slices.ContainsFunc(before.Findings, isStrange) {
					continue
				}

				tried++
				after, fixed, _ := fixer.RunBytes(engine.Input{}, text)
				got, _ := yaml.YAMLToJSON(fixed)
				switch {
				case bytes.Equal(got, want):
					restored++
				case after.Counts().Errors == 0:
					t.Errorf("%s has become another object:\n%s", s.key, udiff.Unified("given", "fixed", string(text), string(fixed)))
				case !slices.ContainsFunc(after.Findings, isAtKey):
					t.Errorf("%s has no finding: %s\n%s", s.key, after.Findings[0].Message, udiff.Unified("given", "fixed", string(text), string(fixed)))
				}
			}
		}
	}
	t.Logf("%d of %d are restored by safe fixes", restored, tried)
	if restored*2 < tried || tried < 1000 {
		t.Error("too few")
	}
}

func inSomeStyle(object map[string]any, random *rand.Rand) (text []byte) {
	switch random.IntN(3) {
	case 0:
		text, _ = json.Marshal(object)
	case 1:
		text, _ = json.MarshalIndent(object, "", "  ")
	default:
		text, _ = yaml.Marshal(object)
	}
	return text
}
