package report

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/change"
)

func targetsOf(changes []change.Change) []string {
	var labels []string
	for _, c := range changes {
		labels = append(labels, c.Targets...)
	}
	return distinct(labels)
}

func (v *view) targets(group []change.Change) string {
	names := targetsOf(group)
	for i, label := range names {
		names[i] = cmp.Or(v.shortNames[label], label)
	}
	return v.few(names)
}

// shortNames gives each label a shorter form, if no other label has the same.
func (c *Comparison) shortNames() map[string]string {
	origins := c.shortOrigins(targetsOf(c.Changes))
	names := map[string]string{}
	// The shorter form comes last, and so wins.
	for _, originOf := range []func(string) string{path.Clean, func(origin string) string { return origins[origin] }} {
		owners := map[string][]string{}
		for label, parts := range c.Names {
			name := shortName(parts, originOf)
			owners[name] = append(owners[name], label)
		}
		for name, same := range owners {
			if len(same) == 1 {
				names[same[0]] = name
			}
		}
	}
	return names
}

// shortName is such as "apps (prod)".
func shortName(name change.TargetName, originOf func(string) string) string {
	origin := originOf(name.Origin)
	if name.Origin == "" || origin == "" || strings.TrimSuffix(path.Base(origin), path.Ext(origin)) == name.Short {
		return name.Short
	}
	return name.Short + " (" + origin + ")"
}

// shortOrigins gives those of all targets that are called as one of some is, without the folders that all have at either end.
func (c *Comparison) shortOrigins(labels []string) map[string]string {
	isWanted := map[string]bool{}
	for _, label := range labels {
		isWanted[c.Names[label].Short] = true
	}
	var origins []string
	for _, name := range c.Names {
		if name.Origin != "" && isWanted[name.Short] {
			origins = append(origins, name.Origin)
		}
	}
	origins = distinct(origins)
	if len(origins) < 2 {
		return nil
	}
	steps := make([][]string, len(origins))
	for i, origin := range origins {
		steps[i] = strings.Split(origin, "/")
	}
	for range 2 { // once from each end
		shared := sharedSteps(steps)
		for i := range steps {
			steps[i] = steps[i][shared:]
			slices.Reverse(steps[i])
		}
	}
	short := map[string]string{}
	for i, origin := range origins {
		short[origin] = strings.Join(steps[i], "/")
	}
	return short
}

// sharedSteps counts those that all paths start with, but leaves each its last.
func sharedSteps(paths [][]string) (count int) {
	differs := func(steps []string) bool { return count == len(steps)-1 || steps[count] != paths[0][count] }
	for !slices.ContainsFunc(paths, differs) {
		count++
	}
	return count
}
