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
func shortNames(labels []string) map[string]string {
	origins := shortOrigins(labels)
	owners := map[string][]string{}
	for _, label := range labels {
		name := shortName(label, origins)
		owners[name] = append(owners[name], label)
	}
	names := map[string]string{}
	for name, same := range owners {
		if len(same) == 1 {
			names[same[0]] = name
		}
	}
	return names
}

// shortName makes "apps (prod)" of "Kustomization flux-system/apps from clusters/prod", and leaves out a chart's folder before its values.
func shortName(label string, origins map[string]string) string {
	pointer, origin, isPointer := strings.Cut(label, " from ")
	if !isPointer {
		chart, _, _ := strings.Cut(label, " with ")
		return strings.ReplaceAll(label, " "+chart+"/", " ")
	}
	_, name, _ := strings.Cut(pointer, " ")
	name = path.Base(name)
	short := origins[origin]
	if short == "" || strings.TrimSuffix(path.Base(short), path.Ext(short)) == name {
		return name
	}
	return name + " (" + short + ")"
}

// shortOrigins gives the places where the chains of pointers start, without the folders that all have at either end.
func shortOrigins(labels []string) map[string]string {
	var origins []string
	for _, label := range labels {
		if _, origin, isPointer := strings.Cut(label, " from "); isPointer {
			origins = append(origins, origin)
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
