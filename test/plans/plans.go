// Package plans gives tests the plan of a repository.
package plans

import (
	"testing"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/settings"
	"github.com/kubetrue/kubetrue/test/tools"
)

// Of plans for some paths, without the cache. The test's program must serve renders.
func Of(t testing.TB, paths ...string) *plan.Plan {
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
	p, err := plan.Make(plan.Request{Inventory: v, Outputs: tools.Session(t, nil).Outputs}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}
