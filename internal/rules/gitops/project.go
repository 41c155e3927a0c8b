package gitops

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/argo"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/across"
)

// Object is one that a target deploys.
type Object struct {
	// Head has the namespace that it ends in.
	render.Head
	Scope Scope
	// Value gives it with the way back to its source.
	Value func() render.Value
}

// Scope is whether a kind is in a namespace.
type Scope uint8

// UnknownScope is that of a custom kind.
const (
	UnknownScope Scope = iota
	Namespaced
	ClusterWide
)

func warnAbout(remarks *render.Remarks, r *rule.Rule, o Object, keys []string, format string, args ...any) *render.Remark {
	remark := remarks.Warn(r, render.Spot{}, format, args...)
	remark.Origin = render.Origin{At: o.Value().FieldOrSelf(keys...).Spot()}
	remark.Kind, remark.Name, remark.Path = o.Kind, o.Name, strings.Join(keys, ".")
	return remark
}

// Permissions holds an Application and its objects against its project, if that is in the cluster.
func Permissions(application render.Value, c Cluster, objects func() []Object) (remarks render.Remarks) {
	name := application.At("spec", "project").Str()
	found, isThere := c.Get(render.Head{Kind: argo.ProjectKind, Name: name})
	if !isThere || found.MayDiffer || found.HasUnknowns {
		return nil
	}
	project, start := argo.Project{Value: found.Field("spec")}, "the project "+rule.Shorten(name)+" does not allow "
	for _, url := range project.ForbiddenSources(application) {
		remarks.Warn(forbidden, url.Spot(), "%sthis repository", start).IsHarmless = true
	}
	destination := application.Field("spec", "destination")
	namespace := destination.Get("namespace").Str()
	if namespace != "" && !project.AllowsNamespace(destination.Node, namespace) {
		remarks.Warn(forbidden, destination.Field("namespace").Spot(), "%sthis namespace in this cluster", start)
	}
	for _, o := range objects() {
		switch {
		case o.Scope != UnknownScope && !project.AllowsKind(o.Head, o.Scope == Namespaced):
			warnAbout(&remarks, forbidden, o, []string{"kind"}, "%sthe kind %s", start, rule.Shorten(o.Kind)).IsHarmless = true
		case o.Scope == Namespaced && o.Namespace != namespace && !project.AllowsNamespace(destination.Node, o.Namespace):
			warnAbout(&remarks, forbidden, o, []string{"metadata", "namespace"}, "%sthe namespace %s", start, rule.Shorten(o.Namespace))
		}
	}
	for i := range remarks {
		remarks[i].Related = []render.Related{{Spot: found.Field("metadata", "name").Spot(), Message: "the project"}}
	}
	return remarks
}

// Contested tells of an object that another target writes too.
func Contested(o Object, rival *render.Target) (remarks render.Remarks) {
	remark := warnAbout(&remarks, across.Duplicate, o, []string{"metadata", "name"}, "this %s is also deployed by %s %s, and each undoes the other",
		rule.Shorten(o.Kind), rival.ID.Kind, rule.Shorten(rival.ID.Name))
	remark.IsHarmless = true
	remark.Related = []render.Related{{Spot: rival.At, Message: "the other target"}}
	return remarks
}
