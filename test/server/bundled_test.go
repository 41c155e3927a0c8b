package server_test

import (
	"encoding/json"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rules/mutants"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// serverWithFlux has the CRDs of a real Flux, and no controller.
func serverWithFlux(t *testing.T) *apiserver.Server {
	s := apiserver.Start(t, newest)
	for _, crd := range fluxCRDs(t) {
		s.InstallCRD(t, []byte(crd.Text))
	}
	return s
}

// `flux diff` sends a dry run in the way of the controller.
func TestFluxHasNoDefaultNamespace(t *testing.T) {
	s, dir := serverWithFlux(t), copyTree(t, "testdata/trees/flux-namespace-missing/tree")
	tools.Write(t, dir, "app/kustomization.yaml", "resources: [cm.yaml]\n")
	t.Chdir(dir)
	s.Store(t, []byte(tools.Read(t, "cluster/shop.yaml")))
	for _, setting := range []string{"", "  targetNamespace: default\n"} {
		tools.Write(t, dir, "cluster/shop.yaml", tools.Read(t, "cluster/shop.yaml")+setting)
		args := []string{"diff", "kustomization", "shop", "--path", "app", "--kustomization-file", "cluster/shop.yaml", "--progress-bar=false"}
		outcome := tools.Exec(t, tools.Command([]string{"KUBECONFIG=" + s.Kubeconfig}, filepath.Join(tools.Flux(t), "flux"), args...))
		isRefused := strings.Contains(outcome.Stdout+outcome.Stderr, "namespace not specified")
		isCreated := strings.Contains(outcome.Stdout, "ConfigMap/default/settings created")
		findings := tools.Check(t, "", ".")
		if isRefused == isCreated || isRefused != (setting == "") || isRefused != (len(findings) > 0) {
			t.Errorf("flux says %v, and we say %+v", outcome, findings)
		}
	}
}

// The engine is given none of the server's CRDs.
func TestBundledSchemasAgreeWithFlux(t *testing.T) {
	s, e := serverWithFlux(t), newEngine(t, newest)
	var all []mutants.Mutant
	for _, seed := range tools.Documents(tools.Read(t, "testdata/flux-seeds.yaml")) {
		family, err := mutants.Of(seed, e.Release, e.Catalog)
		if family == nil {
			t.Fatalf("no schema: %v\n%s", err, seed)
		}
		stored(t, s, seed)
		if found := judge(t, e, seed).Findings; found != nil {
			t.Errorf("%s\n%s", found[0].Message, seed)
		}
		all = append(all, family[1:]...)
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	all = all[:len(all)/sampleSize(2, 1)]

	var refused, caught, warned atomic.Int64
	inParallel(len(all), func(i int) {
		m := all[i]
		answer, result := s.Create(t, json.RawMessage(m.JSON())), judge(t, e, m.JSON())
		problem := firstError(result)
		if answer.OK() {
			if problem != nil {
				t.Errorf("false error: %s: %s", m.Change, problem.Message)
			}
			return
		}
		refused.Add(1)
		switch {
		case problem != nil:
			caught.Add(1)
		case result.Findings != nil:
			warned.Add(1)
		default:
			t.Logf("missed: %s: %.260v", m.Change, answer)
		}
	})
	t.Logf("%d mutants, %d refused, %d with an error, %d with only a warning", len(all), refused.Load(), caught.Load(), warned.Load())
	// A field that is no near miss gets only a warning, and one that is newer than this Flux gets nothing.
	if caught.Load()*100 < refused.Load()*85 || (caught.Load()+warned.Load())*100 < refused.Load()*97 || refused.Load() == 0 {
		t.Error("fewer than 85% of the refusals get an error, or fewer than 97% a finding")
	}
}
