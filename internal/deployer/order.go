package deployer

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file says in which order a first deployment sends its objects. Later ones find the old objects there.

// Step is an object's turn. The tool waits for each before it goes on. The zero value is that of most objects.
type Step struct {
	Phase  Phase
	Weight int
	// Name orders Helm's hooks of one weight.
	Name string
}

// Phase is a part of a deployment.
type Phase int8

// Never is for the hooks that a first deployment does not run.
const (
	Before Phase = iota - 1
	Main
	After
	Never
)

// IsBefore reports whether the tool waits for an object at this step, and only then comes to the other.
func (s Step) IsBefore(other Step) bool {
	order := cmp.Or(cmp.Compare(s.Phase, other.Phase), cmp.Compare(s.Weight, other.Weight), cmp.Compare(s.Name, other.Name))
	return s.Phase != Never && order < 0
}

// StepOf gives a step that does not point into the object.
func (d Deployer) StepOf(object *syntax.Node) Step {
	metadata := object.Get("metadata")
	annotations := metadata.Get("annotations")
	weight := annotations.Get("helm.sh/hook-weight")
	switch {
	case annotations == nil:
	case d.Method == Release && annotations.Get(helmHook) != nil:
		return Step{helmPhase(object), numberOf(weight), strings.Clone(metadata.Get("name").Str())}
	case d.Method != Release && d.mayBe(ArgoCD):
		return Step{Phase: d.argoPhase(object), Weight: numberOf(cmp.Or(annotations.Get("argocd.argoproj.io/sync-wave"), weight))}
	}
	return Step{}
}

// numberOf gives 0 for what is none, as both tools do.
func numberOf(n *syntax.Node) int {
	number, _ := strconv.Atoi(n.Str())
	return number
}

func helmPhase(object *syntax.Node) Phase {
	switch {
	case says(object, helmHook, "pre-install"):
		return Before
	case says(object, helmHook, "post-install"):
		return After
	}
	return Never
}

func (d Deployer) argoPhase(object *syntax.Node) Phase {
	isArgos := len(wordsAt(object, argoHook)) > 0
	// Argo CD cannot tell an install from an upgrade, and runs the hooks of both.
	saysToArgo := func(hook string) bool { return !isArgos && d.Tool == ArgoCD && says(object, helmHook, hook) }
	switch {
	case !d.IsHook(object):
		return Main
	case says(object, argoHook, "presync"), saysToArgo("pre-upgrade"):
		return Before
	case says(object, argoHook, "sync"):
		return Main
	case says(object, argoHook, "postsync"), saysToArgo("post-upgrade") && helmPhase(object) == Never:
		return After
	case isArgos:
		return Never
	}
	return helmPhase(object)
}
