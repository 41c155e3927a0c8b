// Package flux_test holds what a Flux Kustomization deploys against the real `flux build kustomization`.
package flux_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/test/plans"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestMain(m *testing.M) {
	project.ServeRenders()
	os.Exit(m.Run())
}

func TestBuildsAgreeWithFlux(t *testing.T) {
	const repositories = 150
	flux := filepath.Join(tools.Flux(t), "flux")
	failures := 0
	for seed := range uint64(repositories) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := generate(rand.New(rand.NewPCG(seed, 22)))
			dir := t.TempDir()
			for name, text := range r.files {
				tools.Write(t, dir, name, text)
			}
			tools.Must(t, exec.Command("git", "init", "--quiet", dir))
			t.Chdir(dir)
			ours, why := deployed(t)
			args := append([]string{"build", "kustomization", "shop", "--dry-run", "--path", "app", "--kustomization-file", "cluster/shop.yaml"}, r.flags...)
			outcome := tools.Exec(t, tools.Command([]string{"KUBECONFIG=" + os.DevNull}, flux, args...))
			switch theirs := canonical(t, tools.Documents(outcome.Stdout)); {
			case outcome.Status != 0 && why != "":
				failures++
			case outcome.Status != 0 || why != "":
				t.Errorf("flux says %q, and we say %q\n%s", outcome.Stderr, why, r)
			case !slices.Equal(ours, theirs):
				t.Errorf("flux gives\n%s\nand we give\n%s\n%s", strings.Join(theirs, "\n"), strings.Join(ours, "\n"), r)
			}
		})
	}
	t.Logf("both fail on %d of %d", failures, repositories)
	if failures < repositories/10 || failures > repositories/2 {
		t.Error("the repositories are no mix of good and bad ones")
	}
}

// deployed gives the objects of the one Flux Kustomization, or else why it fails.
func deployed(t *testing.T) (objects []string, why string) {
	p := plans.Of(t, ".")
	i := slices.IndexFunc(p.Targets, func(target *render.Target) bool { return target.ID.Name == "shop" })
	output, err := p.Outputs.Of(p.Targets[i])
	if err != nil {
		t.Fatal(err)
	}
	if failure := output.Failure; failure != nil {
		if render.Weigh(failure.Cause, render.Declared) != render.Fails {
			t.Error("this is excused: ", failure.Message)
		}
		return nil, failure.Message
	}
	for _, slip := range output.AllSlips() {
		if slip.IsFatal {
			return nil, slip.Message
		}
	}
	for index, document := range output.Documents {
		if output.Object(index).Doc.Err != nil {
			return nil, "a document is no YAML"
		}
		objects = append(objects, document.Text)
	}
	return canonical(t, objects), ""
}

// canonical gives sorted JSON, without the labels by which Flux knows its objects.
func canonical(t *testing.T, documents []string) (objects []string) {
	for _, document := range documents {
		var object map[string]any
		if err := yaml.Unmarshal([]byte(document), &object); err != nil {
			t.Fatal(err)
		}
		metadata, _ := object["metadata"].(map[string]any)
		labels, _ := metadata["labels"].(map[string]any)
		delete(labels, "kustomize.toolkit.fluxcd.io/name")
		delete(labels, "kustomize.toolkit.fluxcd.io/namespace")
		if len(labels) == 0 {
			delete(metadata, "labels")
		}
		text, _ := json.Marshal(object) // it has been JSON
		objects = append(objects, string(text))
	}
	slices.Sort(objects)
	return objects
}
