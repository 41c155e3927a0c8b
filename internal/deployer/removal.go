package deployer

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file says what becomes of an object that is no longer deployed.

// ArgoFinalizer has Argo CD delete an Application's objects with it. It may have a mode after a slash.
const ArgoFinalizer = "resources-finalizer.argocd.argoproj.io"

// DeletesLeft reports whether an object is deleted once it has left a target that stays.
func (d Deployer) DeletesLeft(object *syntax.Node) bool {
	return (d.Prunes || d.Method == Release) && !d.keeps(object) && !d.tellsOnlyArgo(object, "prune=false", "prune=confirm")
}

// DeletesWithTarget reports whether an object is deleted along with its target.
func (d Deployer) DeletesWithTarget(object *syntax.Node) bool {
	isKeptByArgo := d.tellsOnlyArgo(object, "delete=false", "delete=confirm") || d.Tool == ArgoCD && isKeptByHelm(object)
	return d.Cascades && !d.keeps(object) && !isKeptByArgo
}

func (d Deployer) tellsOnlyArgo(object *syntax.Node, options ...string) bool {
	return d.Tool == ArgoCD && d.tellsArgo(object, options...)
}

func (d Deployer) keeps(object *syntax.Node) bool {
	switch {
	case d.Method == Release:
		return isKeptByHelm(object) || object.At("metadata", "annotations", helmHook) != nil
	case d.Tool == Flux:
		return d.tellsFlux(object, "prune", "disabled") || !d.Sends(object)
	}
	return d.Tool == ArgoCD && d.IsHook(object)
}

func isKeptByHelm(object *syntax.Node) bool {
	return slices.Contains(wordsAt(object, "helm.sh/resource-policy"), "keep")
}

// Recreates reports whether an object is deleted and made anew if the server refuses its update.
func (d Deployer) Recreates(object *syntax.Node) bool {
	isForced := d.Tool == Flux && d.Method != Release && (d.Replaces || d.tellsFlux(object, "force", "enabled"))
	return isForced || d.tellsOnlyArgo(object, "force=true")
}
