package deployer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file has what an object's own annotations ask of its deployer.

const (
	helmHook    = "helm.sh/hook"
	argoHook    = "argocd.argoproj.io/hook"
	argoOptions = "argocd.argoproj.io/sync-options"
	fluxPrefix  = "kustomize.toolkit.fluxcd.io/"
)

// wordsAt splits an annotation, or else a label, at its commas.
func wordsAt(object *syntax.Node, key string) []string {
	metadata := object.Get("metadata")
	value := cmp.Or(metadata.At("annotations", key), metadata.At("labels", key)).Str()
	return strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

func says(object *syntax.Node, key string, words ...string) bool {
	return slices.ContainsFunc(wordsAt(object, key), func(word string) bool { return slices.Contains(words, word) })
}

func (d Deployer) tellsArgo(object *syntax.Node, options ...string) bool {
	return d.mayBe(ArgoCD) && says(object, argoOptions, options...)
}

// tellsFlux is false for a HelmRelease, whose controller reads none of these.
func (d Deployer) tellsFlux(object *syntax.Node, key string, words ...string) bool {
	isRelease := d.Tool == Flux && d.Method == Release
	return d.mayBe(Flux) && !isRelease && says(object, fluxPrefix+key, words...)
}

// IsHook reports whether an object is made anew at some step of each release.
func (d Deployer) IsHook(object *syntax.Node) bool {
	annotations := object.At("metadata", "annotations")
	if d.mayBe(ArgoCD) && annotations.Get(argoHook) != nil {
		return true
	}
	return (d.mayBe(ArgoCD) || d.Method == Release) && annotations.Get(helmHook) != nil
}

// MaySkip spares a document the parse for Skips.
func (d Deployer) MaySkip(text string) bool {
	return (d.SkipsTests || d.SkipsHooks) && strings.Contains(text, helmHook) || d.Tool == ArgoCD && strings.Contains(text, argoHook)
}

// Skips reports whether an object is never sent.
func (d Deployer) Skips(object *syntax.Node) bool {
	if hooks := wordsAt(object, argoHook); d.Tool == ArgoCD && len(hooks) > 0 {
		return slices.Equal(hooks, []string{"skip"})
	}
	hooks := wordsAt(object, helmHook)
	isRun := func(hook string) bool {
		if strings.HasPrefix(hook, "test") {
			return !d.SkipsTests
		}
		return !d.SkipsHooks
	}
	return len(hooks) > 0 && !slices.ContainsFunc(hooks, isRun)
}

// Sends is false for an object that is only there for other tools.
func (d Deployer) Sends(object *syntax.Node) bool {
	return !d.Skips(object) && !d.tellsFlux(object, "ssa", "ignore") && !d.tellsFlux(object, "reconcile", "disabled")
}

// Updates is false for an object that is made anew, or is left as it is.
func (d Deployer) Updates(object *syntax.Node) bool {
	isReplaced := d.Replaces || d.tellsArgo(object, "replace=true", "force=true") || d.tellsFlux(object, "force", "enabled")
	return !isReplaced && !d.IsHook(object) && !d.leaves(object)
}

func (d Deployer) leaves(object *syntax.Node) bool {
	return d.tellsFlux(object, "ssa", "ifnotpresent", "ignore") || d.tellsFlux(object, "reconcile", "disabled")
}

// Owns is false for an object that another target may write as well.
func (d Deployer) Owns(object *syntax.Node) bool {
	return !d.IsHook(object) && !d.leaves(object) && !d.tellsFlux(object, "ssa", "merge")
}

// KeepsCopy reports whether all of an object goes into one of its annotations.
func (d Deployer) KeepsCopy(object *syntax.Node) bool {
	if d.Tool == ArgoCD && says(object, argoOptions, "serversideapply=false") {
		return !d.Replaces
	}
	return d.Method == ClientSide && d.Tool != Terraform && !d.Replaces && !d.tellsArgo(object, "serversideapply=true", "replace=true")
}

// AppliesOnServer reports whether an object surely goes through server-side apply.
func (d Deployer) AppliesOnServer(object *syntax.Node) bool {
	if d.Tool != ArgoCD {
		return d.Method == ServerSide
	}
	isAsked := d.Method == ServerSide || says(object, argoOptions, "serversideapply=true")
	return isAsked && !d.IsManual && !d.Replaces && !says(object, argoOptions, "serversideapply=false", "replace=true")
}

// RefusesEncrypted reports whether a Secret that SOPS has encrypted stops the deployment.
func (d Deployer) RefusesEncrypted(object *syntax.Node) bool {
	return d.RefusesSOPS && !d.tellsFlux(object, "decrypt", "disabled")
}

// Adds gives the keys of the labels and annotations that it may put on an object.
func (d Deployer) Adds(object *syntax.Node) (labels, annotations []string) {
	if d.KeepsCopy(object) {
		annotations = []string{"kubectl.kubernetes.io/last-applied-configuration"}
	}
	switch {
	case d.Method == Release && d.Tool == Flux:
		labels = []string{"helm.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/namespace"}
		fallthrough
	case d.Method == Release:
		return append(labels, "app.kubernetes.io/managed-by"), []string{"meta.helm.sh/release-name", "meta.helm.sh/release-namespace"}
	case d.Tool == Flux:
		return []string{fluxPrefix + "name", fluxPrefix + "namespace"}, nil
	case d.Tool == ArgoCD:
		return []string{"app.kubernetes.io/instance"}, append(annotations, "argocd.argoproj.io/tracking-id")
	}
	return nil, annotations
}
