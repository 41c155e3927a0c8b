package argo

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
)

// environment is what Argo CD puts in for a "$" in parameters, file names, images and labels.
type environment struct {
	variables map[string]string
	// mayBeTemplate is set where a "${" may be filled in before Argo CD gets it. isTemplate is set where that is plain to see.
	mayBeTemplate, isTemplate bool
	slips                     []render.Slip
}

func (s *source) environmentOf(o options) *environment {
	const revision = "abcdef0123456789abcdef0123456789abcdef01"
	e := &environment{mayBeTemplate: s.HasUnknowns, variables: map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   s.Head.Name,
		"ARGOCD_APP_NAMESPACE":              s.target.Deployer.Namespace,
		"ARGOCD_APP_PROJECT_NAME":           s.At("spec", "project").Str(),
		"ARGOCD_APP_REVISION":               revision,
		"ARGOCD_APP_REVISION_SHORT":         revision[:7],
		"ARGOCD_APP_REVISION_SHORT_8":       revision[:8],
		"ARGOCD_APP_SOURCE_REPO_URL":        o[0].Get("repoURL").Str(),
		"ARGOCD_APP_SOURCE_PATH":            o[0].Get("path").Str(),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": o[0].Get("targetRevision").Str(),
	}}
	e.isTemplate = s.HasUnknowns && s.Ref.Target != nil || slices.ContainsFunc(slices.Collect(maps.Values(e.variables)), hasBraces)
	return e
}

func hasBraces(text string) bool { return strings.Contains(text, "${") }

// hasUnknowns reports whether a text has a "${" that is not Argo CD's own.
func hasUnknowns(text string) bool {
	return strings.Count(text, "${") > strings.Count(text, "${ARGOCD_APP_")
}

// expand leaves a text as it is if another tool may fill it in.
func (e *environment) expand(value render.Value) (text string, isKnown bool) {
	mayBeFilled, isEmptied := e.mayBeTemplate && hasUnknowns(value.Str()), false
	text = os.Expand(value.Str(), func(name string) string {
		own, isSet := e.variables[name]
		isEmptied = isEmptied || !isSet
		return own
	})
	if isEmptied && (!mayBeFilled || !e.isTemplate) {
		const message = `Argo CD empties each "$name" here that is not its own; write "$$" for a "$"`
		e.slips = append(e.slips, render.Slip{Message: message, Origin: render.Origin{At: value.Spot()}})
	}
	if mayBeFilled {
		return value.Str(), false
	}
	return text, true
}
