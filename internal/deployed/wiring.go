package deployed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/argo"
	"github.com/kubetrue/kubetrue/internal/rules/gitops"
)

// This file judges each selected target among the others of its cluster. None of these problems has a repair.

// wire takes the plain folders too.
func (s *state) wire() ([]*problem, error) {
	var pointed []*review
	for _, t := range s.Plan.Targets {
		if s.Selected[t] && t.Pointer() != nil && !t.Pointer().MayDiffer {
			pointed = append(pointed, s.reviewOf(t))
		}
	}
	if err := parallel.Try(pointed, func(v *review) error { return v.render() }); err != nil {
		return nil, err
	}
	found, _ := parallel.Map(pointed, func(v *review) ([]*problem, error) { return v.problemsOf(v.wiring()), nil })
	contests, err := s.contests()
	return slices.DeleteFunc(append(slices.Concat(found...), contests...), s.ignores), err
}

func (v *review) problemsOf(remarks []render.Remark) (problems []*problem) {
	for _, remark := range remarks {
		problems = append(problems, &problem{Remark: remark, review: v})
	}
	return problems
}

func (v *review) wiring() []render.Remark {
	if v.output.Uses == nil {
		return nil
	}
	pointer, cluster := v.output.Uses[0].Value, v.state.Plan.Beside(v.Target)
	remarks := v.state.wirings.Value(cluster, func() *gitops.Wiring { return &gitops.Wiring{Cluster: cluster} }).Judge(pointer)
	if argo.IsApplication(v.Pointer().Head) && !v.Pointer().HasUnknowns {
		remarks = append(remarks, gitops.Permissions(pointer, cluster, v.objects)...)
	}
	return remarks
}

// findObjects gives those that are surely deployed, by the heads of the documents.
func (v *review) findObjects() (objects []gitops.Object) {
	if v.output.Failure != nil || v.output.Gap != nil {
		return nil
	}
	for index, document := range v.output.Documents {
		if document.SchemaOnly || document.IsGuess || v.isSkipped(index) {
			continue
		}
		head := v.state.headOf(document.Text)
		if head.Name == "" || strings.Contains(head.Name+head.Namespace, "${") {
			continue
		}
		o := gitops.Object{Head: head, Value: func() render.Value { return v.output.Object(index) }}
		o.Namespace = cmp.Or(head.Namespace, v.Deployer.Namespace)
		switch resource := v.Server.Release.Resource(head.APIVersion, head.Kind); {
		case resource == nil:
		case resource.Namespaced:
			o.Scope = gitops.Namespaced
		default:
			o.Scope, o.Namespace = gitops.ClusterWide, ""
		}
		objects = append(objects, o)
	}
	return objects
}
