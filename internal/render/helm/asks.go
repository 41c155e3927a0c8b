package helm

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
)

// This file finds what a chart asks of its cluster, and a render here cannot know.

// questions are those in the text of a chart's templates.
type questions struct {
	apis        []string
	asksUpgrade bool
}

var askedAPI = lazy.Regexp(`APIVersions\.Has\s+"([^"]+)"`)

func (r *Rendering) questions() questions {
	return Memo(r, "questions", func() (q questions) {
		for _, c := range r.bundle.root.Tree() {
			for template := range c.Templates() {
				q.asksUpgrade = q.asksUpgrade || strings.Contains(template.Text, ".Release.Is")
				for _, match := range askedAPI().FindAllStringSubmatch(template.Text, -1) {
					q.apis = append(q.apis, match[1])
				}
			}
		}
		return q
	})
}

// unknownAPIs leaves out the groups that are built in, or have a CRD in the repository.
func (r *Rendering) unknownAPIs() []string {
	return slices.DeleteFunc(slices.Clone(r.questions().apis), func(api string) bool {
		group, _, _ := strings.Cut(api, "/")
		isOfGroup := func(known string) bool { return strings.HasPrefix(known, group+"/") }
		return r.Cluster&execute.APIs == 0 || !strings.Contains(group, ".") || slices.ContainsFunc(r.request.APIVersions, isOfGroup)
	})
}

// mayBeUpgrade is false for a deployer that only runs `helm template`.
func (r *Rendering) mayBeUpgrade() bool { return r.Cluster&execute.Lookup != 0 }

// AsksMore reports whether the real render may learn something of its cluster that changes it.
func (r *Rendering) AsksMore() bool {
	return len(r.unknownAPIs()) > 0 || r.mayBeUpgrade() && r.questions().asksUpgrade
}

// supposeFullCluster answers each question with yes.
func (r *Rendering) supposeFullCluster() {
	r.request.APIVersions, r.request.IsUpgrade = slices.Concat(r.request.APIVersions, r.unknownAPIs()), r.mayBeUpgrade()
}
