package project

import (
	"maps"
	"slices"

	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/diff"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/history"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/update"
)

// past is the commit of a diff. Only those of its targets and files are judged that may have had one of today's faults.
type past struct {
	*diff.Comparison
	today  *round
	commit history.Past
	job    *deployed.Job
	ledger *ledger
	// refused has today's objects whose update the server refuses.
	refused parallel.Set[refusal]
}

type refusal struct {
	deployed.Owner
	kind, name string
}

func (p *past) isRefused(o *deployed.Object) bool {
	return p.refused.Has(refusal{o.Owner(), o.Head.Kind, finding.WithoutHash(o.Head.Name)})
}

// pair marks those of today's faults that the commit has too.
func (p *past) pair(faults []*deployed.Fault) error {
	moves, gone := p.Moves(), p.Gone()
	origins := map[deployed.Owner]origin{}
	wanted := map[deployed.Source][]deployed.Owner{}
	needsGone := false
	for _, f := range faults {
		if f.Rule == update.Immutable.Name && f.Severity == rule.Error {
			p.refused.Add(refusal{f.Owner, f.Kind, f.Name})
		}
		from, isKnown := origins[f.Owner]
		if !isKnown {
			from = p.originOf(f.Owner)
			from.others = append(from.others, moves[f.Owner]...)
			origins[f.Owner], needsGone = from, needsGone || from.own == vacated
			wanted[deployed.Documents] = append(append(wanted[deployed.Documents], from.own), from.others...)
		}
		wanted[f.Source] = append(wanted[f.Source], from.own)
	}
	if needsGone {
		wanted[deployed.Documents], wanted[deployed.Remarks] = append(wanted[deployed.Documents], gone...), append(wanted[deployed.Remarks], gone...)
	}
	earlier, err := p.faultsOf(wanted)
	p.ledger.add(earlier, gone)
	p.ledger.pair(faults, origins)
	return err
}

// originOf adds, for a file, the targets that it was judged through, and the reverse for a target that did not render.
func (p *past) originOf(owner deployed.Owner) (from origin) {
	if owner.Target == nil {
		if p.commit.Plan.Inventory.File(owner.Path) != nil {
			from.own = owner
		}
		for _, t := range p.commit.Plan.Readers(owner.Path) {
			if t.Sources.Files[owner.Path] && !t.IsPlain && p.isChangedIn(t) {
				from.others = append(from.others, deployed.Owner{Target: t})
			}
		}
		return from
	}
	twin := p.twinOf(owner.Target)
	from.own.Target = twin
	if twin == nil && owner.Target.Basis != render.Declared || twin != nil && p.isChangedIn(twin) && p.hasFailed(twin) {
		for _, path := range slices.Sorted(maps.Keys(owner.Target.Sources.Files)) {
			from.others = append(from.others, deployed.Owner{Path: path})
		}
	}
	return from
}

// twinOf goes by the label for what is spare, which has no identity.
func (p *past) twinOf(t *render.Target) *render.Target {
	if t.Basis != render.Spare {
		return p.Twin(t)
	}
	readers := p.commit.Plan.Readers(t.Home())
	if i := slices.IndexFunc(readers, func(other *render.Target) bool { return other.Label == t.Label }); i >= 0 {
		return readers[i]
	}
	return nil
}

func (p *past) isChangedIn(t *render.Target) bool {
	return slices.ContainsFunc(p.commit.Changed, t.MayRead)
}

func (p *past) hasFailed(t *render.Target) bool {
	output, err := p.commit.Plan.Outputs.Of(t)
	return err == nil && output.Failure != nil
}

func (p *past) faultsOf(wanted map[deployed.Source][]deployed.Owner) ([]*deployed.Fault, error) {
	targets, paths := split(p.ledger.unknown(wanted[deployed.Documents]))
	remarked, _ := split(wanted[deployed.Remarks])
	wired, _ := split(wanted[deployed.Wiring])
	ofTargets, err := p.job.Faults(targets, remarked, wired)
	if err != nil || paths == nil {
		return ofTargets, err
	}
	ofFiles, err := p.faultsOfFiles(paths)
	return append(ofTargets, ofFiles...), err
}

func split(owners []deployed.Owner) (targets []*render.Target, paths []string) {
	for _, owner := range owners {
		if owner.Target != nil {
			targets = append(targets, owner.Target)
		} else if owner.Path != "" {
			paths = append(paths, owner.Path)
		}
	}
	return targets, paths
}

// faultsOfFiles runs a round on the commit with only these inputs.
func (p *past) faultsOfFiles(paths []string) (faults []*deployed.Fault, err error) {
	r := &round{Project: p.today.Project, inventory: p.commit.Plan.Inventory, means: p.today.means, plan: p.commit.Plan, targets: p.job, sameToday: p.sameToday}
	for _, path := range paths {
		if file := r.inventory.File(path); file != nil {
			r.inputs = append(r.inputs, newInput(file))
		}
	}
	if r.ofTargets.Covered, err = p.job.Covered(paths); err != nil {
		return nil, err
	}
	parallel.Each(r.inputs, func(in **input) { r.judge(*in) })
	r.relate()
	for _, in := range r.inputs {
		faults = append(faults, in.faults()...)
	}
	return faults, nil
}

// sameToday gives today's input for a file that has not changed, if that has been judged as a plain one.
func (p *past) sameToday(path string) *input {
	if in := p.today.inputAt(path); in != nil && in.isPlain() && !p.commit.IsChanged(path) {
		return in
	}
	return nil
}
