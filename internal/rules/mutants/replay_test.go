package mutants_test

import (
	"flag"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/mutants"
	"github.com/kubetrue/kubetrue/test/tools"
)

var update = flag.Bool("update", false, "rewrite testdata/missed.txt")

// The servers refuse the mutants in missed.txt, and no rule does. Any other disagreement is a broken rule.
func TestRulesAgreeWithTheRecordedServers(t *testing.T) {
	var mutex sync.Mutex
	missed := map[string][]string{}
	t.Run("replay", func(t *testing.T) {
		for _, version := range mutants.Versions {
			t.Run(version, func(t *testing.T) {
				t.Parallel()
				changes := replay(t, mutants.Load(t, version))
				mutex.Lock()
				defer mutex.Unlock()
				for _, change := range changes {
					missed[change] = append(missed[change], version)
				}
			})
		}
	})
	var lines []string
	for _, change := range slices.Sorted(maps.Keys(missed)) {
		versions := slices.Compact(slices.Sorted(slices.Values(missed[change])))
		lines = append(lines, change+"  "+strings.Join(versions, " ")+"\n")
	}
	got := strings.Join(lines, "")
	if *update {
		tools.Write(t, "testdata", "missed.txt", got)
	}
	if diff := udiff.Unified("missed.txt", "missed now", tools.Read(t, "testdata/missed.txt"), got); diff != "" {
		t.Errorf("%.4000s\nIf only lines are gone, run this test with -update.", diff)
	}
}

func replay(t *testing.T, record *mutants.Record) (missed []string) {
	total, refused := 0, 0
	for _, family := range record.Families {
		if family.Refused == nil {
			t.Fatalf("%s has no verdicts; run go test ./test/server -run Record -record", family.Mutants[0].Change)
		}
		if family.Refused[0] {
			continue // the seed is too new for this server
		}
		for i, m := range family.Mutants {
			result, _, err := record.Engine.RunBytes(engine.Input{}, []byte(m.JSON()))
			if err != nil {
				t.Fatal(err)
			}
			// The record is of dry runs, which show nothing of a workload's Pods.
			result.Findings = slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return f.Rule == rule.PodRefused.Name })
			errors := result.Counts().Errors
			switch {
			case !family.Refused[i] && errors > 0:
				t.Errorf("false error: %s: %s", m.Change, result.Findings[0].Message)
			case family.Refused[i] && errors == 0:
				missed = append(missed, m.Change)
			}
			total++
			if family.Refused[i] {
				refused++
			}
		}
	}
	t.Logf("%d mutants, %d refused, %.1f%% caught", total, refused, 100-100*float64(len(missed))/float64(refused))
	return missed
}
