// Package appset expands Argo CD's ApplicationSets into their Applications.
package appset

import (
	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/render"
)

// Target plans that of a set. Its documents are the Applications.
func Target(p render.Pointer) *render.Target {
	return p.Target(deployer.ArgoCD, p.Value).Leave("it is not expanded")
}
