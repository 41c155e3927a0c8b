package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/diff"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// Difference is what a change does. Its result has only what the change brings.
type Difference struct {
	Result
	Changes []change.Change
	// Names is by the label of each target.
	Names map[string]change.TargetName
}

// Diff compares the commit in Options.Since with the working tree. It checks all of today that the change can reach, since a change may make a fault of another file.
func (p *Project) Diff() (Difference, error) {
	pool := sandbox.NewPool()
	defer p.Inventory.Settings.Close()
	defer pool.Close()
	r := p.newRound(p.Inventory, pool)
	r.onlySurveys = true
	if err := r.begin(); err != nil {
		return Difference{}, err
	}
	then, err := r.lookBack()
	if err != nil {
		return Difference{}, err
	}
	r.inputs, r.targets.PairFaults = then.withinReach(r.inputs), then.pair
	if err := r.judgeAll(); err != nil {
		return Difference{}, err
	}
	if err := then.dropOld(r.inputs); err != nil {
		return Difference{}, err
	}
	r.gather()
	then.amend(&r.result)
	changes := then.Changes(then.isRefused)
	then.Conceal(r.result.Findings, summaryOf)
	return Difference{r.result, changes, then.Names()}, cmp.Or(r.means.Err(), r.plan.Outputs.Err())
}

func summaryOf(name string) string {
	rules := Rules()
	return rules[slices.IndexFunc(rules, func(r *rule.Rule) bool { return r.Name == name })].Summary
}

func (r *round) lookBack() (*past, error) {
	commit, err := r.history.Past()
	if err != nil {
		return nil, fmt.Errorf("what %s deploys cannot be told: %w", r.Since, err)
	}
	p := &past{today: r, commit: commit, job: r.targets.Earlier(commit.Plan), ledger: newLedger()}
	p.Comparison, err = diff.Compare(commit, p.job, r.targets)
	return p, err
}

// withinReach leaves out the inputs in other folders, if only loose files have changed that say nothing of any other.
func (p *past) withinReach(inputs []*input) []*input {
	// Any object may be the parameters of a policy.
	if p.commit.Plan.HasControls() || p.today.plan.HasControls() {
		return inputs
	}
	folders := map[string]bool{}
	for _, path := range p.commit.Changed {
		if !isSelfContained(p.commit.Plan, path) || !isSelfContained(p.today.plan, path) {
			return inputs
		}
		folders[inventory.Dir(path)] = true
	}
	return slices.DeleteFunc(inputs, func(in *input) bool { return !folders[inventory.Dir(in.Abs)] || !p.today.plan.IsLoose(in.Abs) })
}

func isSelfContained(p *plan.Plan, path string) bool {
	snapshot := p.Inventory.Snapshot
	isHarmless := !snapshot.Exists(path) || filepath.Ext(path) == ".md" || p.IsLoose(path) && !p.HangsOn(path, snapshot.Text(path, render.MaxFile))
	return isHarmless && len(p.Readers(path)) == 0
}

// dropOld takes out of the inputs' results all that the commit has too.
func (p *past) dropOld(inputs []*input) error {
	faults := make([][]*deployed.Fault, len(inputs))
	for i, in := range inputs {
		// Another tool's file is no news, unless it was ours.
		isNoNews := func(u finding.Unchecked) bool {
			return u.Reason == finding.Foreign && (!p.commit.IsChanged(in.Abs) || !p.commit.Plan.IsLoose(in.Abs))
		}
		in.notes, in.result.Unchecked = nil, slices.DeleteFunc(in.result.Unchecked, isNoNews)
		faults[i] = in.faults()
	}
	if err := p.pair(slices.Concat(faults...)); err != nil {
		return err
	}
	for i, in := range inputs {
		found := &in.result
		ofFindings, ofUnchecked := faults[i][:len(found.Findings)], faults[i][len(found.Findings):]
		found.Findings, found.Unchecked = deployed.Unpaired(found.Findings, ofFindings), deployed.Unpaired(found.Unchecked, ofUnchecked)
	}
	return nil
}

// faults has one for each finding, and then for each unchecked part.
func (in *input) faults() (faults []*deployed.Fault) {
	owner := deployed.Owner{Path: in.Abs}
	for _, f := range in.result.Findings {
		faults = append(faults, &deployed.Fault{Owner: owner, Gist: f.Gist(), Spelling: f.Path + f.Excerpt.Marked})
	}
	for _, u := range in.result.Unchecked {
		faults = append(faults, &deployed.Fault{Owner: owner, Gist: u.Gist()})
	}
	return faults
}

// amend leaves in a result what is news of the repository as a whole, and adds what could not be compared.
func (p *past) amend(result *Result) {
	v := p.commit.Plan.Inventory
	old := map[finding.Unchecked]bool{}
	for _, entry := range slices.Concat(p.commit.Plan.Unchecked, v.Unchecked) {
		old[entry] = true
	}
	result.Unchecked = slices.DeleteFunc(result.Unchecked, func(u finding.Unchecked) bool { return old[u] || u.Reason == finding.NotCompared })
	result.Unchecked = append(result.Unchecked, p.Unchecked()...)

	oldNotes := slices.Concat(p.commit.Plan.Notes, v.Notes, p.today.history.Gaps().Notes)
	result.Notes = slices.DeleteFunc(result.Notes, func(note string) bool { return slices.Contains(oldNotes, note) })
	// A path that is named may be one that the change deletes.
	result.Failures = slices.DeleteFunc(result.Failures, func(err error) bool {
		missing, isOfPath := errors.AsType[*fs.PathError](err)
		return isOfPath && errors.Is(err, fs.ErrNotExist) && v.Snapshot.Exists(v.Settings.Absolute(missing.Path))
	})
}
