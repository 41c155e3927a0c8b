package tools

import (
	"testing"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/schema"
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
