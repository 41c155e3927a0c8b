package project

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/secret"
)

// This file shows what targets deploy, and judges nothing.

// Showing says what to show.
type Showing struct {
	// Targets has names, or none for all that are not spare.
	Targets []string
	// OnlyLists renders no more than the plan needs.
	OnlyLists, ShowsSecrets bool
}

// Shown is the targets that the inputs have a part in.
type Shown struct {
	Targets  []Deployment
	Notes    []string
	Failures []error
}

// Deployment is one target with its objects.
type Deployment struct {
	Label, Cluster, Deployer, Basis string
	// Objects has the JSON of each.
	Objects []string
	// Lack says why some or all are left out. HasFailed is set where its deployer would fail too.
	Lack      string
	HasFailed bool
}

// Show plans the repository, and renders what is asked for.
func (p *Project) Show(s Showing) (Shown, error) {
	pool := sandbox.NewPool()
	defer p.Inventory.Settings.Close()
	defer pool.Close()
	r := p.newRound(p.Inventory, pool)
	if err := r.makePlan(); err != nil {
		return Shown{}, err
	}
	r.selectTargets()
	targets, err := r.targetsToShow(s)
	if err != nil {
		return Shown{}, err
	}
	v := r.inventory
	shown := Shown{Notes: slices.Concat(v.Settings.Notes, r.plan.Notes, v.Notes), Failures: v.Failures}
	finished := r.count("target", len(targets))
	shown.Targets, err = parallel.Map(targets, func(t *render.Target) (Deployment, error) {
		defer finished.Add(1)
		return r.show(t, s)
	})
	return shown, cmp.Or(err, r.means.Err())
}

func (r *round) targetsToShow(s Showing) ([]*render.Target, error) {
	var paths []string
	for _, file := range r.inventory.Named {
		paths = append(paths, file.Abs)
	}
	all := slices.DeleteFunc(slices.Clone(r.plan.Targets), func(t *render.Target) bool { return !r.targets.Selected[t] })
	all = append(all, r.plan.LooseTargets(paths, r.plan.IsBroken)...)
	for _, name := range s.Targets {
		if !slices.ContainsFunc(all, func(t *render.Target) bool { return r.isCalled(t, name) }) {
			return nil, fmt.Errorf("no target is called %q; --list names them", name)
		}
	}
	return slices.DeleteFunc(all, func(t *render.Target) bool {
		if s.Targets == nil {
			return t.Basis == render.Spare && !s.OnlyLists
		}
		return !slices.ContainsFunc(s.Targets, func(name string) bool { return r.isCalled(t, name) })
	}), nil
}

// isCalled takes a target's label or short name, its pointer's or release's name with or without the namespace, or its cluster's.
func (r *round) isCalled(t *render.Target, name string) bool {
	names := []string{t.Label, r.plan.ShortName(t).Short, t.ID.Name, t.ID.Namespace + "/" + t.ID.Name, r.plan.ClusterName(t)}
	// A diff leaves out the folders that all clusters have.
	names = slices.AppendSeq(names, strings.SplitSeq(r.plan.ClusterName(t), "/"))
	return name != "" && slices.Contains(names, cmp.Or(strings.TrimSuffix(strings.TrimPrefix(name, "./"), "/"), "."))
}

func (r *round) show(t *render.Target, s Showing) (Deployment, error) {
	d := Deployment{Label: t.Label, Cluster: r.plan.ClusterName(t), Deployer: t.Deployer.Tool.String(), Basis: t.Basis.String()}
	if s.OnlyLists {
		return d, nil
	}
	output, err := r.plan.Outputs.Of(t)
	if err != nil {
		return d, err
	}
	objects, failure := r.targets.AllObjects(t, output)
	if failure = cmp.Or(failure, r.targets.UnreadableIn(t, slices.Sorted(maps.Keys(t.Sources.Files)))); failure != nil {
		d.Lack, d.HasFailed = r.targets.Why(failure), render.Weigh(failure.Cause, t.Basis) != render.Excused
		return d, nil
	}
	d.Lack = cmp.Or(output.WhyPartial(), strings.Join(output.Unread, "; "))
	known := sync.OnceValue(func() secret.Known {
		return secret.Know(append(deployed.Data(output), r.targets.Secrets(t)...), r.targets.PublicNames(t, output))
	})
	for _, o := range objects {
		if s.ShowsSecrets {
			d.Objects = append(d.Objects, o.JSON())
		} else {
			d.Objects = append(d.Objects, string(r.targets.VeilOf(o, known).AppendJSON(nil, o.Node)))
		}
	}
	return d, nil
}
