// Package helmfile_test holds our reading of helmfiles against the real helmfile, on generated repositories.
// KUBETRUE_HELMFILES may give a larger number of those.
package helmfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/settings"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestMain(m *testing.M) {
	project.ServeRenders()
	os.Exit(m.Run())
}

// outcome is what one environment of a repository deploys.
type outcome struct {
	objects []string
	// failure is "" where it renders.
	failure string
}

func TestObjectsAreHelmfiles(t *testing.T) {
	count := 3 * len(faults)
	if wanted, err := strconv.Atoi(os.Getenv("KUBETRUE_HELMFILES")); err == nil {
		count = wanted
	}
	var objects, failures atomic.Int64
	t.Run("seed", func(t *testing.T) {
		for seed := range count {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				r, dir := generate(seed), t.TempDir()
				if err := txtar.Write(&r.Archive, dir); err != nil {
					t.Fatal(err)
				}
				ours, theirs := ourOutcome(t, dir, r.environment), theirOutcome(t, dir, r.environment)
				if (ours.failure == "") != (theirs.failure == "") || !slices.Equal(ours.objects, theirs.objects) {
					t.Errorf("in %s\nwe:\n%v\nhelmfile:\n%v\n%s", r.environment, ours, theirs, txtar.Format(&r.Archive))
				}
				objects.Add(int64(len(theirs.objects)))
				if theirs.failure != "" {
					failures.Add(1)
					t.Logf("we: %s\nhelmfile: %s", ours.failure, theirs.failure)
				}
			})
		}
	})
	t.Logf("%d repositories: helmfile gives %d objects, and fails on %d", count, objects.Load(), failures.Load())
	if !t.Failed() && objects.Load()+failures.Load() > 1 && (objects.Load() == 0 || failures.Load() == 0) {
		t.Error("the repositories are all alike")
	}
}

func (o outcome) String() string { return o.failure + strings.Join(o.objects, "\n") }

func theirOutcome(t *testing.T, dir, environment string) outcome {
	home := t.TempDir()
	variables := []string{
		"PATH=" + tools.Helm(t), "HOME=" + home, "XDG_CACHE_HOME=" + home, "XDG_CONFIG_HOME=" + home, "XDG_DATA_HOME=" + home,
		"KUBECONFIG=" + tools.Write(t, home, "kubeconfig", ""), "HELMFILE_UPGRADE_NOTICE_DISABLED=true",
	}
	program := filepath.Join(tools.Helmfile(t), "helmfile")
	command := tools.Command(variables, program, "--environment", environment, "--allow-no-matching-release", "template", "--skip-deps")
	command.Dir = dir
	result := tools.Exec(t, command)
	if result.Status != 0 {
		return outcome{failure: result.Stderr}
	}
	return outcome{objects: asJSON(result.Stdout)}
}

func ourOutcome(t *testing.T, dir, environment string) outcome {
	outputs := tools.Session(t, nil).Outputs
	s, err := settings.New(outputs.Files.Snapshot, settings.Options{Cache: cache.Off}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	v, err := inventory.Take(outputs.Files.Snapshot, s, inventory.Request{Paths: []string{dir}})
	if err != nil {
		t.Fatal(err)
	}
	v.Complete(nil)
	v.SurveyRest()
	p, err := plan.Make(plan.Request{Inventory: v, Outputs: outputs}, nil)
	if err != nil {
		t.Fatal(err)
	}

	var texts []string
	for _, target := range p.Targets {
		output, err := outputs.Of(target)
		if err != nil {
			t.Fatal(err)
		}
		// A state that is broken in every environment may not get as far as to name them.
		isBrokenState := target.ID.Name == "" && output.Failure != nil && output.Failure.Cause == render.Broken
		switch {
		case target.ID.Kind != "release in "+environment && !isBrokenState:
			continue
		case output.Failure != nil && render.Weigh(output.Failure.Cause, target.Basis) == render.Fails:
			return outcome{failure: output.Failure.Message}
		case output.Failure != nil:
			texts = append(texts, "notRendered: "+strconv.Quote(output.Failure.Message))
		}
		for _, document := range output.Documents {
			texts = append(texts, document.Text)
		}
	}
	return outcome{objects: asJSON(strings.Join(texts, "\n---\n"))}
}

func asJSON(text string) (objects []string) {
	for _, document := range tools.Documents(text) {
		object, _ := yaml.YAMLToJSON([]byte(document))
		objects = append(objects, string(object))
	}
	slices.Sort(objects)
	return objects
}
