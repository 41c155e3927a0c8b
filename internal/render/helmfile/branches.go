package helmfile

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds what a repair changes besides a chart's values. To a template, false is off and "false" is on.

// outline is all that a deployment says, but for values.
func (d *deployment) outline() string {
	var text []byte
	var last *state
	for _, r := range d.releases {
		if r.state != last && r.state.spec != nil {
			text = r.state.spec.without("releases", "helmfiles", "environments", "values", "templates").appendYAML(text)
		}
		if last = r.state; r.spec != nil {
			text = r.spec.without("values", "valuesTemplate", "set", "setString", "setTemplate").appendYAML(text)
		}
		text = append(text, '\n')
	}
	return string(text)
}

// switches is a stage of a release. Its templates are those of the whole repository, since a release that is off may read any.
type switches struct {
	tracer
	templates []string
}

var test = lazy.Regexp(`\{\{[^}]*\b(?:if|with|and|or|not|ternary|default|empty|eq|ne|coalesce)\b[^}]*\}\}`)

// Branches gives the actions that may test a value of the state whose type some edits change. No render shows all that those do.
func (s switches) Branches(edits []render.Edit, _ render.Tracer) (branches []render.Branch) {
	for path, n := range s.release.values.merged.all() {
		if n.at.Doc == nil || n.kind >= syntax.Map || n.kind == syntax.String && syntax.Resolve(n.text) == syntax.String || len(path) == 0 {
			continue
		}
		if changed := n.spot(); changed.MeetsAny(edits) {
			for _, at := range s.testsOf(path[len(path)-1]) {
				branches = append(branches, render.Branch{BranchID: render.BranchID{Changed: changed, At: at}, WasSeen: func() bool { return false }})
			}
		}
	}
	return branches
}

func (s switches) testsOf(key string) (spots []render.Spot) {
	for _, path := range s.templates {
		file, err := s.release.Files.Read(path)
		if err != nil {
			continue
		}
		for _, match := range test().FindAllStringIndex(file.Text, -1) {
			if at := (render.Spot{File: file, Start: match[0], End: match[1]}); slices.Contains(word().FindAllString(at.Text(), -1), key) {
				spots = append(spots, at)
			}
		}
	}
	return spots
}
