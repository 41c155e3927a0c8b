package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/config"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/settings"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds the ignore comments and entries that match nothing. A user who takes one out must not see
// another run fail, so in doubt it says nothing.

// audit holds them against what a round has switched off.
type audit struct {
	*round
	rules map[string]*rule.Rule
	// silenced has absolute paths.
	silenced []finding.Silenced
	heeded   map[fileLine]bool
	// faulty has the names of the files with an error.
	faulty map[string]bool
	// files is set on first use.
	files []string
}

type fileLine struct {
	path string
	line int
}

// findUnusedIgnores comes after gather. A repair moves the lines, so it is for a check alone.
func (r *round) findUnusedIgnores() {
	commented, setups := r.withIgnores()
	if r.Mode == Check && r.Editor == nil && (commented != nil || setups != nil) {
		r.result.UnusedIgnores = r.newAudit().unused(commented, setups)
	}
	r.result.Silenced = nil
}

func (r *round) withIgnores() (commented []*input, setups []*settings.Setup) {
	for _, in := range r.inputs {
		if in.About.HasDirective && !in.IsStream {
			commented = append(commented, in)
		}
		if in.Setup.File.HasIgnores() && !slices.Contains(setups, in.Setup) {
			setups = append(setups, in.Setup)
		}
	}
	return commented, setups
}

func (r *round) newAudit() *audit {
	a := &audit{round: r, rules: map[string]*rule.Rule{}, heeded: map[fileLine]bool{}, faulty: map[string]bool{}}
	for _, known := range Rules() {
		a.rules[known.Name] = known
	}
	for _, in := range r.inputs {
		for _, s := range in.result.Silenced {
			s.File = in.Abs
			a.silenced = append(a.silenced, s)
		}
	}
	a.silenced = append(a.silenced, r.targets.Silenced()...)
	for _, s := range a.silenced {
		a.heeded[fileLine{s.File, s.Comment}] = true
	}
	for _, f := range r.result.Findings {
		a.faulty[f.File] = a.faulty[f.File] || f.Severity == rule.Error
	}
	return a
}

func (a *audit) unused(commented []*input, setups []*settings.Setup) (unused []finding.UnusedIgnore) {
	for _, in := range commented {
		unused = append(unused, a.unusedComments(in)...)
	}
	for _, setup := range setups {
		unused = append(unused, a.unusedEntries(setup)...)
	}
	slices.SortFunc(unused, func(a, b finding.UnusedIgnore) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return unused
}

func (a *audit) unusedComments(in *input) (unused []finding.UnusedIgnore) {
	if a.isForeign(in.Abs) || a.plan.Role(in.Abs).Basis == render.Spare {
		return nil
	}
	file, err := a.plan.Outputs.Files.Read(in.Abs)
	if err != nil {
		return nil
	}
	isSeen := a.isUsual() && a.hasSeenAllOf(in.Abs)
	for _, c := range commentsIn(file) {
		note := finding.UnusedIgnore{File: in.about.Name, Line: c.Line}
		switch {
		case a.heeded[fileLine{in.Abs, c.Line}]:
			continue
		case a.areMisspelt(c.Rules):
			// The words may be a piece of a Secret, so they are not quoted.
			note.Message = "this ignore comment names no known rule; `kubetrue explain` lists them"
		case isSeen && a.areAlwaysJudged(c.Rules):
			note.Message = "this ignore comment matches no finding"
		default:
			continue
		}
		unused = append(unused, note)
	}
	return unused
}

// commentsIn leaves out what only looks like one, within a string. That may be a program's text.
func commentsIn(file *render.File) []engine.Comment {
	quoted := map[int]bool{}
	for _, doc := range file.Documents() {
		for n := range doc.Root.All() {
			if n.Kind != syntax.String {
				continue
			}
			spot := doc.Spot(int(n.Start), int(n.End))
			for _, c := range engine.ReadDirectives(spot.Text()).All {
				quoted[spot.Start+c.Offset] = true
			}
		}
	}
	return slices.DeleteFunc(engine.ReadDirectives(file.Text).All, func(c engine.Comment) bool { return quoted[c.Offset] })
}

func (a *audit) areMisspelt(rules []string) bool {
	return len(rules) > 0 && !slices.ContainsFunc(rules, func(name string) bool { return a.rules[name] != nil })
}

// areAlwaysJudged is false for no rules, which stand for all.
func (a *audit) areAlwaysJudged(rules []string) bool {
	return len(rules) > 0 && !slices.ContainsFunc(rules, func(name string) bool { return a.rules[name] != nil && a.rules[name].IsOccasional })
}

// unusedEntries needs a run over all that the settings are for. Those that --config names may serve other repositories too.
func (a *audit) unusedEntries(setup *settings.Setup) (unused []finding.UnusedIgnore) {
	isWhole := slices.ContainsFunc(a.inventory.Arguments, func(argument string) bool { return disk.IsBelow(argument, setup.Dir) })
	if !isWhole || !a.isUsual() || a.Config != "" || a.Excluded != nil {
		return nil
	}
	for _, entry := range setup.File.IgnoreEntries {
		if why := a.whyUnused(setup, entry); why != "" {
			message := "this entry of ignore matches no " + why
			unused = append(unused, finding.UnusedIgnore{File: filepath.ToSlash(setup.File.Path), Line: entry.Line, Message: message})
		}
	}
	return unused
}

// whyUnused names what an entry finds none of, or gives "".
func (a *audit) whyUnused(setup *settings.Setup, entry config.Ignore) string {
	if slices.ContainsFunc(a.silenced, func(s finding.Silenced) bool { return entry.Matches(s.File, s.Kind, s.Path, s.Rule) }) {
		return ""
	}
	isBeyond := func(path string) bool { return !disk.IsBelow(setup.Dir, path) || !entry.Reaches(path) }
	reached := slices.DeleteFunc(slices.Clone(a.knownFiles()), isBeyond)
	isUnseen := func(path string) bool { return !a.hasSeenAllOf(path) }
	switch {
	case a.mayMeanUnlisted(entry, len(reached) > 0), entry.Patterns() != nil && slices.ContainsFunc(reached, a.isForeign):
		return ""
	case len(reached) == 0:
		return "file"
	case a.areAlwaysJudged(entry.Rules) && !slices.ContainsFunc(reached, isUnseen):
		return "finding"
	}
	return ""
}
