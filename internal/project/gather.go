package project

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// withoutEchoes drops a build's failure at a line where the file's own check has found the cause, and a warning that it has given too.
func withoutEchoes(ofTargets, ofFiles []finding.Finding) []finding.Finding {
	type line struct {
		file   string
		number int
	}
	type warning struct {
		line
		rule string
	}
	faulty, warned := map[line]bool{}, map[warning]bool{}
	for _, f := range ofFiles {
		faulty[line{f.File, f.Start.Line}] = faulty[line{f.File, f.Start.Line}] || f.Severity == rule.Error
		warned[warning{line{f.File, f.Start.Line}, f.Rule}] = true
	}
	return slices.DeleteFunc(ofTargets, func(f finding.Finding) bool {
		at := line{f.File, f.Start.Line}
		return faulty[at] || f.Severity == rule.Warning && warned[warning{at, f.Rule}]
	})
}

// gather puts the results together in the order of the files.
func (r *round) gather() {
	all, v := &r.result, r.inventory
	all.Plan, all.Files = r.plan, make([]string, len(r.inputs))
	all.Notes = slices.Concat(v.Settings.Notes, r.plan.Notes, v.Notes, r.plan.Excuses(), all.Notes)
	all.Failures = slices.Concat(v.Failures, all.Failures, r.ofTargets.Failures)
	all.Unchecked = slices.Concat(r.plan.Unchecked, v.Unchecked)
	if r.history != nil {
		gaps := r.history.Gaps()
		all.Notes, all.Failures = append(all.Notes, gaps.Notes...), append(all.Failures, gaps.Failures...)
		all.Unchecked = append(all.Unchecked, gaps.Unchecked...)
	}
	r.gatherInputs()
	r.gatherTargets()
	if all.Versions == nil {
		all.Versions = []schema.Version{v.Settings.Of("").Version}
	}
	slices.SortStableFunc(all.Unchecked, func(a, b finding.Unchecked) int { return strings.Compare(a.File, b.File) })
	r.explainDisputes()
	if web := v.Settings.Web; web != nil {
		all.Failures = append(all.Failures, web.Explain(all.Unchecked)...)
	}
}

// explainDisputes tells why a kind has no schema though its CRD is plainly there.
func (r *round) explainDisputes() {
	disputed := map[string]bool{}
	for i, left := range r.result.Unchecked {
		if left.Reason == finding.NoSchema && r.plan.IsDisputed(left.Type) {
			r.result.Unchecked[i].Message += ", since the repository has CRDs for it that differ"
			disputed[left.Type] = true
		}
	}
	if len(disputed) > 0 {
		note := "no CRD is used for " + rule.Plural(len(disputed), "kind") + ", since the repository has several that differ; name the right ones with --crds"
		r.result.Notes = append(r.result.Notes, note)
	}
}

func (r *round) gatherInputs() {
	all, failed := &r.result, map[string]bool{}
	for i, in := range r.inputs {
		all.Files[i] = in.about.Name
		all.Add(in.result)
		all.Notes = append(all.Notes, in.notes...)
		all.addVersions(in.version)
		if in.change != nil {
			all.Previews = append(all.Previews, *in.change)
		}
		if in.result.Fixed > 0 && r.Mode == Write && !in.IsStream {
			all.Changed[in.about.Name] += in.result.Fixed
		}
		// A schema that cannot be had fails each of its files in the same words.
		if in.err != nil && !failed[in.err.Error()] {
			failed[in.err.Error()] = true
			all.Failures = append(all.Failures, in.err)
		}
	}
}

func (r *round) gatherTargets() {
	if len(r.targets.Selected) == 0 {
		return
	}
	all := &r.result
	r.ofTargets.Findings = withoutEchoes(r.ofTargets.Findings, all.Findings)
	all.Add(r.ofTargets.Result)
	all.addVersions(r.ofTargets.Versions...)
	for _, t := range r.ofTargets.Rendered {
		all.Targets = append(all.Targets, t.Label)
	}
	for _, t := range r.plan.Targets {
		if t.IsPlain && r.targets.Selected[t] {
			all.Targets = append(all.Targets, t.Label)
			all.addVersions(t.Server.Version)
		}
	}
	finding.Sort(all.Findings)
	slices.SortStableFunc(all.Previews, func(a, b Change) int { return strings.Compare(a.File, b.File) })
}

func (r *Result) addVersions(versions ...schema.Version) {
	for _, version := range versions {
		if version.Release != 0 && !slices.Contains(r.Versions, version) {
			r.Versions = append(r.Versions, version)
		}
	}
}
