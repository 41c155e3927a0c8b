package project

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/config"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/finding"
)

// This file tells an audit whether another run could find more in a file than this one has.

// isUsual reports whether the run has taken the repository as it is deployed, and has met no limit.
func (a *audit) isUsual() bool {
	all := &a.result
	hasOwnValues := a.Values != nil || a.Set != nil
	isCutShort := all.HasTimedOut || all.Unlisted != finding.Counts{} || len(all.Silenced) >= finding.MaxListed
	return a.renders() && !hasOwnValues && !isCutShort && all.Failures == nil && a.plan.Unchecked == nil
}

// hasSeenAllOf is false for a chart's files, since other values take other branches, and for a file with an error, which may hide others.
func (a *audit) hasSeenAllOf(path string) bool {
	if a.plan.ChartAround(path) != "" || a.faulty[a.inventory.Name(path)] || !a.targets.HasSeenAllOf(path) {
		return false
	}
	in := a.inputAt(path)
	if in == nil || in.isCovered {
		return true
	}
	isGap := func(u finding.Unchecked) bool { return u.Reason != finding.Foreign && u.Reason != finding.Ignored }
	return in.about.SkippedRules == nil && !slices.ContainsFunc(in.result.Unchecked, isGap)
}

// isForeign is true of a file that was passed over, and that another run may be given as a chart's values.
func (a *audit) isForeign(path string) bool {
	in := a.inputAt(path)
	return in != nil && !in.isCovered && !in.about.InChart && in.result.Documents == 0
}

// knownFiles gives all at which a finding may stand: the inputs, and the sources of the targets, such as a .tpl or an .env.
func (a *audit) knownFiles() []string {
	if a.files != nil {
		return a.files
	}
	files, charts := map[string]bool{}, map[string]bool{}
	for _, in := range a.inputs {
		files[in.Abs] = true
	}
	for _, t := range a.plan.Targets {
		maps.Copy(files, t.Sources.Files)
		for _, dir := range t.Sources.Charts {
			charts[dir] = true
		}
	}
	for dir := range charts {
		for _, name := range a.plan.Outputs.Files.NamesInGit(dir, true, a.inventory.IsIgnored) {
			files[filepath.Join(dir, name)] = true
		}
	}
	a.files = slices.Collect(maps.Keys(files))
	return a.files
}

// mayMeanUnlisted reports whether an entry's paths may be meant for files that a run gets only by their names, such as those that a build makes.
func (a *audit) mayMeanUnlisted(entry config.Ignore, reachesAny bool) bool {
	v := a.inventory
	isPassedOver := func(u finding.Unchecked) bool { return entry.Reaches(v.Settings.Absolute(filepath.FromSlash(u.File))) }
	mayMeanSome := func(p config.Pattern) bool {
		mayBeThere := p.Stem != "" && v.Snapshot.Exists(p.Stem) || p.Stem == "" && !disk.IsManifestName(p.Whole)
		return !reachesAny && mayBeThere || v.Snapshot.IsIgnored(p.Whole)
	}
	patterns := entry.Patterns()
	return patterns != nil && (slices.ContainsFunc(v.Unchecked, isPassedOver) || slices.ContainsFunc(patterns, mayMeanSome))
}
