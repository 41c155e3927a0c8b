package tools

import (
	"testing"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/settings"
)

// Session renders for Kubernetes 1.34, without the cache. The test's program must serve renders.
func Session(t testing.TB, apiVersions func(schema.Release) []string) *render.Session {
	means := &render.Means{Context: t.Context(), Pool: sandbox.NewPool(), Results: cache.NewResults(cache.Off)}
	t.Cleanup(func() {
		means.Pool.Close()
		if err := means.Err(); err != nil {
			t.Error(err)
		}
	})
	return &render.Session{
		Outputs: &render.Outputs{Means: means, Files: render.NewFiles(disk.WorkingTree())},
		Server:  render.Server{Version: schema.Version{Release: 34, IsNamed: true}, APIVersions: apiVersions},
	}
}

// Plan gives that for some paths, with such a session.
func Plan(t testing.TB, paths ...string) *plan.Plan {
	snapshot := disk.WorkingTree()
	s, err := settings.New(snapshot, settings.Options{Cache: cache.Off}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	v, err := inventory.Take(snapshot, s, inventory.Request{Paths: paths})
	if err != nil {
		t.Fatal(err)
	}
	v.Complete(nil)
	v.SurveyRest()
	p, err := plan.Make(plan.Request{Inventory: v, Outputs: Session(t, nil).Outputs}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}
