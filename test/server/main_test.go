// Package server_test holds kubetrue's verdicts and repairs against real API servers.
package server_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/mutants"
	"github.com/kubetrue/kubetrue/test/apiserver"
)

const newest = "1.34"

func TestMain(m *testing.M) { apiserver.Main(m) }

func versions() []string {
	if isSlow {
		return mutants.Versions
	}
	return []string{"1.25", newest}
}

var newEngine = mutants.NewEngine

func judge(t *testing.T, e engine.Engine, text string) finding.Result {
	t.Helper()
	result, _ := repair(t, e, text)
	return result
}

func repair(t *testing.T, e engine.Engine, text string) (finding.Result, string) {
	t.Helper()
	var in engine.Input
	if err := in.Survey(strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
	result, output, err := e.RunBytes(in, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return result, string(output)
}

// isRefusal leaves out duplicate-key, the one error that kubectl lets through, and what only a workload's Pods are refused for.
func isRefusal(f finding.Finding) bool {
	return f.Severity == rule.Error && f.Rule != "duplicate-key" && f.Rule != rule.PodRefused.Name
}

func firstError(result finding.Result) *finding.Finding {
	i := slices.IndexFunc(result.Findings, isRefusal)
	if i < 0 {
		return nil
	}
	return &result.Findings[i]
}

// stored is what the server would keep, without what differs from one request to the next.
func stored(t *testing.T, s *apiserver.Server, text string) map[string]any {
	t.Helper()
	r := s.Create(t, []byte(text))
	if !r.OK() {
		t.Fatalf("the server refuses it: %v\n%s", r, text)
	}
	object := r.Object()
	for _, key := range []string{"uid", "creationTimestamp", "managedFields"} {
		delete(object["metadata"].(map[string]any), key)
	}
	return object
}

func wantSame(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %s\nwant %s", encode(got), encode(want))
	}
}

func encode(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return strings.TrimSpace(text.String())
}
