package helm

import (
	"fmt"
	"slices"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// mostPatches is above the last patch of any release of Kubernetes.
const mostPatches = 30

func (b *bundle) kubeVersions() render.Value { return b.root.Metadata().Field("kubeVersion") }

// versionFor gives the release to render for, and a version of it that the chart allows, or else "".
// Where the session's is only a guess, it is the newest that will do.
func (b *bundle) versionFor(s *render.Session) (schema.Release, string) {
	allowed, releases := b.kubeVersions().Str(), []schema.Release{s.Release}
	if !s.IsNamed {
		releases = schema.Releases()
	}
	for _, release := range slices.Backward(releases) {
		for patch := range mostPatches {
			version := fmt.Sprintf("v%s.%d", release, patch)
			if allowed == "" || chartutil.IsCompatibleRange(allowed, version) {
				return release, version
			}
		}
	}
	return s.Release, ""
}

func (b *bundle) refusalOf(s *render.Session) *render.Failure {
	wanted := s.Release.String()
	if !s.IsNamed {
		wanted = fmt.Sprintf("any version from %s to %s", schema.Releases()[0], schema.Newest())
	}
	message := fmt.Sprintf("the chart is for Kubernetes %s, and not for %s", rule.Shorten(b.kubeVersions().Str()), wanted)
	return render.FailHarmlessly(render.Broken, b.kubeVersions().Spot(), message)
}
