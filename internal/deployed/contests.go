package deployed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rules/gitops"
)

// This file finds the objects that two targets write into one cluster.

// address is an object in a cluster, whatever its version.
type address struct {
	cluster                      render.ClusterID
	group, kind, namespace, name string
}

// stake is one target's in an object.
type stake struct {
	*review
	object gitops.Object
}

func (v *review) addressOf(o gitops.Object) address {
	return address{v.ID.Cluster, o.Group(), o.Kind, o.Namespace, o.Name}
}

// competes is false for what is only tried, and for a target whose destination or namespace is not quite known.
func competes(t *render.Target) bool {
	isSure := t.Pointer() == nil || !t.Pointer().MayDiffer && !strings.Contains(t.Deployer.Namespace+t.Deployer.Destination, "${")
	return t.Basis == render.Declared && t.ID.Cluster != render.ClusterID{} && isSure
}

// field is where some targets write. A chart that writes elsewhere need not be rendered to be held against them.
type field struct {
	namespaces, charts map[string]bool
}

func (f *field) add(v *review) {
	if f.namespaces == nil {
		f.namespaces, f.charts = map[string]bool{}, map[string]bool{}
	}
	for _, o := range v.objects() {
		f.namespaces[o.Namespace] = true
	}
	for _, chart := range v.Sources.Charts {
		f.charts[chart] = true
	}
}

func (f *field) mayMeet(t *render.Target) bool {
	if len(f.namespaces) == 0 {
		return false
	}
	isChart := t.Deployer.Namespace != "" && t.Sources.Charts != nil
	return !isChart || f.namespaces[""] || f.namespaces[t.Deployer.Namespace] || f.charts[t.Sources.Charts[0]]
}

// contests holds the selected targets against all of their clusters.
func (s *state) contests() (problems []*problem, err error) {
	if s.SkipsContests {
		return nil, nil
	}
	var selected []*review
	for _, t := range s.Plan.Targets {
		if s.Selected[t] && competes(t) && len(s.Plan.TargetsIn(t.ID.Cluster)) > 1 {
			selected = append(selected, s.reviewOf(t))
		}
	}
	if err := parallel.Try(selected, (*review).list); err != nil {
		return nil, err
	}
	rivals := s.rivalsOf(selected)
	if err := parallel.Try(rivals, (*review).list); err != nil {
		return nil, err
	}
	stakes := map[address][]stake{}
	for _, v := range rivals {
		for _, o := range v.objects() {
			stakes[v.addressOf(o)] = append(stakes[v.addressOf(o)], stake{v, o})
		}
	}
	for _, v := range selected {
		problems = append(problems, v.problemsOf(v.contested(stakes))...)
	}
	return problems, nil
}

func (v *review) list() error {
	err := v.render()
	if err == nil {
		v.objects()
	}
	return err
}

func (s *state) rivalsOf(selected []*review) (rivals []*review) {
	fields := map[render.ClusterID]*field{}
	for _, v := range selected {
		fields[v.ID.Cluster] = cmp.Or(fields[v.ID.Cluster], new(field))
		fields[v.ID.Cluster].add(v)
	}
	for _, t := range s.Plan.Targets {
		if f := fields[t.ID.Cluster]; f != nil && competes(t) && f.mayMeet(t) {
			rivals = append(rivals, s.reviewOf(t))
		}
	}
	return rivals
}

func (v *review) contested(stakes map[address][]stake) (remarks []render.Remark) {
	var own field
	own.add(v)
	isRival := func(other stake) bool {
		// Of the sources of one Application, the last wins by design.
		isSamePointer := other.ID.HasNameOf(v.ID)
		return !isSamePointer && own.mayMeet(other.Target) && other.Deployer.Owns(other.object.Value().Node)
	}
	for _, o := range v.objects() {
		others := stakes[v.addressOf(o)]
		if i := slices.IndexFunc(others, isRival); i >= 0 && v.Deployer.Owns(o.Value().Node) {
			remarks = append(remarks, gitops.Contested(o, others[i].Target)...)
		}
	}
	return remarks
}
