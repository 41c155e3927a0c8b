// Package gitops finds what a deployer refuses or misreads before any server sees it, and the names that lead nowhere in a cluster.
package gitops

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/argo"
	"github.com/kubetrue/kubetrue/internal/rule"
)

var (
	misdeployed = &rule.Rule{
		Name:    "deployer",
		Summary: "Flux, Argo CD or Helm refuses this, or does not do what it says",
		Problem: "Such as a variable that nothing sets, an object without a namespace or a name, an encrypted Secret without decryption, or a dependency " +
			"that is left out. It is a warning where versions of the tool disagree, and the repository names none.",
		Server: "Never sees the object, or gets another than is meant.",
		Example: rule.Example{
			File: "web/settings.yaml", Before: rule.ConfigMap("host: web.${ZOEN}"), After: rule.ConfigMap("host: web.${ZONE}"),
			Beside: []rule.File{{Name: "cluster/web.yaml", Text: kustomization("web", "postBuild: {substitute: {ZONE: example.com}}")}},
		},
	}
	wiring = &rule.Rule{
		Name:    "wiring",
		Summary: "A name in an object of Flux or Argo CD nearly matches another of its cluster, or leads in a circle",
		Problem: "The controller then waits for ever. A name that matches nothing at all gets no finding, since its object may come from elsewhere.",
		Server:  "Stores the object, and never sees what that was to deploy.",
		Example: rule.Example{
			File: "cluster/web.yaml", Before: kustomization("web", "dependsOn: [{name: dtabase}]"), After: kustomization("web", "dependsOn: [{name: database}]"),
			Beside: []rule.File{
				{Name: "cluster/database.yaml", Text: kustomization("database")},
				{Name: "web/settings.yaml", Text: rule.ConfigMap("mode: fast")}, {Name: "database/service.yaml", Text: rule.Service("ports: [{port: 80}]")},
			},
		},
		IsOccasional: true,
	}
	forbidden = &rule.Rule{
		Name:    "argocd-project",
		Summary: "An Application's project does not allow its source, a namespace or a kind",
		Problem: "Argo CD then refuses the sync. It is a warning, since a global project in Argo CD's own settings may allow more.",
		Server:  "Never sees the objects.",
		Example: rule.Example{
			File: "apps/web.yaml", Before: application("staging"), After: application("shop"),
			Beside: []rule.File{
				{Name: "apps/project.yaml", Text: rule.Manifest("argoproj.io/v1alpha1", argo.ProjectKind, `spec: {sourceRepos: ["*"], destinations: [{name: in-cluster, namespace: shop}]}`)},
				{Name: "web/settings.yaml", Text: rule.ConfigMap("mode: fast")},
			},
		},
		IsOccasional: true,
	}
)

func kustomization(name string, more ...string) string {
	spec := append([]string{"spec:", "interval: 10m", "prune: true", "sourceRef: {kind: GitRepository, name: flux-system}", "path: ./" + name, "targetNamespace: default"}, more...)
	return strings.Replace(rule.Manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", strings.Join(spec, "\n  ")), "web", name, 1)
}

func application(namespace string) string {
	return rule.Manifest("argoproj.io/v1alpha1", "Application", "spec:", "  project: web",
		"  source: {repoURL: https://example.com/shop.git, path: web}", "  destination: {name: in-cluster, namespace: "+namespace+"}")
}

// Rules lists the rules of this package.
func Rules() []*rule.Rule { return []*rule.Rule{misdeployed, wiring, forbidden} }

// Slips gives a remark for each of an output's.
func Slips(output *render.Output) (remarks []render.Remark) {
	for _, slip := range output.AllSlips() {
		remark := render.Remark{Rule: misdeployed, Severity: rule.Warning, Message: slip.Message, Gist: slip.Gist, IsHarmless: slip.Gist == "", Origin: slip.Origin}
		if slip.IsFatal {
			remark.Severity = rule.Error
		}
		remarks = append(remarks, remark)
	}
	return remarks
}
