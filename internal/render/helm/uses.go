package helm

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
)

// use is one of flow's, as the root chart sees it.
type use struct {
	flow.Use
	// steps is its path with the scope put in: after "Values" for a value, and as one step after "Chart" for a field of that.
	steps []string
	scope Scope
}

// Flow gives what all templates of the chart may do.
func (r *Rendering) Flow() *flow.Chart {
	return SharedMemo(r, "flow", func() *flow.Chart {
		var templates []flow.Template
		for _, c := range r.Chart().Tree() {
			templates = append(templates, r.bundle.templatesOf(c)...)
		}
		// The same templates mostly come again with other values.yaml, at a commit or in a trial.
		type flowOf cache.Key
		chart, _ := render.DeriveByContent(r.session.Files, flowOf(cache.KeyOf(templates)), func() (*flow.Chart, error) { return flow.Read(templates), nil })
		return chart
	})
}

func (b *bundle) templatesOf(c *Chart) (templates []flow.Template) {
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		if file := c.Files[name]; strings.HasPrefix(name, "templates/") {
			templates = append(templates, flow.Template{ID: b.ids[file], Name: name, Text: file.Text})
		}
	}
	return templates
}

// UsesOf gives those of the templates that Helm executes for a chart.
func (r *Rendering) UsesOf(c *Chart) iter.Seq[flow.Use] {
	return func(yield func(flow.Use) bool) {
		for _, template := range r.bundle.templatesOf(c) {
			if strings.HasPrefix(path.Base(template.Name), "_") {
				continue
			}
			for _, u := range r.Flow().Uses(template.ID) {
				if !yield(u) {
					return
				}
			}
		}
	}
}

// allScopes is Scopes with those that are switched off.
func allScopes(c *Chart, at []string) []Scope {
	scopes := []Scope{{c, at}}
	for _, sub := range c.Subcharts {
		var names []string
		for declared := range c.Dependencies() {
			if declared.Get("name").Str() == sub.name() {
				names = append(names, cmp.Or(declared.Get("alias").Str(), sub.name()))
			}
		}
		if names == nil {
			names = []string{sub.name()}
		}
		for _, name := range names {
			scopes = append(scopes, allScopes(sub, append(slices.Clip(at), name))...)
		}
	}
	return scopes
}

// allUses gives those that may reach an object, also in the texts that these values hand to tpl.
func (r *Rendering) allUses() iter.Seq[use] {
	written := Memo(r, "uses", r.writtenUses)
	if r.inTexts == nil {
		r.inTexts = []use{}
		for _, u := range written {
			if u.How == flow.Evaluated {
				r.inTexts = append(r.inTexts, r.usesThrough(u)...)
			}
		}
	}
	return func(yield func(use) bool) {
		for _, uses := range [][]use{written, r.inTexts} {
			for _, u := range uses {
				if !yield(u) {
					return
				}
			}
		}
	}
}

func (r *Rendering) writtenUses() (uses []use) {
	for _, scope := range allScopes(r.Chart(), nil) {
		// There are very many, and growing the list would take longer than counting them.
		count := 0
		for u := range r.UsesOf(scope.Chart) {
			if u.How > flow.Passed {
				count++
			}
		}
		uses = slices.Grow(uses, count)
		for u := range r.UsesOf(scope.Chart) {
			// The notes are not deployed, but a comparison may fail there.
			isNote := strings.HasSuffix(r.bundle.files[cmp.Or(u.Root, u.Site).File].Path, "NOTES.txt")
			if !isNote || u.How == flow.Compared {
				uses = appendInScope(uses, u, scope)
			}
		}
	}
	return uses
}

// appendInScope adds two for a global, which a subchart gets from above too.
func appendInScope(uses []use, u flow.Use, scope Scope) []use {
	if u.How <= flow.Passed {
		return uses
	}
	steps := u.Path.Steps()
	switch {
	case u.How >= flow.Called:
	case steps[0] == "Chart":
		steps = slices.Insert(steps, 1, strings.Join(scope.Path, "/"))
	case steps[0] == "Values" && scope.Path != nil:
		uses = append(uses, use{u, slices.Insert(slices.Clone(steps), 1, scope.Path...), scope})
		if len(steps) < 2 || steps[1] != "global" {
			return uses
		}
	}
	return append(uses, use{u, steps, scope})
}

// usesThrough gives those of the texts that a call of tpl may be handed. The call stands for their sites.
func (r *Rendering) usesThrough(call use) (uses []use) {
	for _, text := range r.textsAt(call) {
		for _, u := range r.Flow().UsesOfText(text) {
			u.IsTangled = true // other values may choose another text
			if u.Site.File == 0 {
				u.Site, u.Root = call.Site, call.Root
			} else {
				u.Root = cmp.Or(call.Root, call.Site)
			}
			if u.Arm == (execute.Arm{}) {
				u.Arm = call.Arm
			} else {
				u.Arm.Root = cmp.Or(call.Root, call.Site)
			}
			uses = appendInScope(uses, u, call.scope)
		}
	}
	return uses
}

func (r *Rendering) textsAt(call use) (texts []string) {
	switch call.steps[0] {
	case "Files":
		for _, file := range call.scope.textsForTpl() {
			texts = append(texts, file.Text)
		}
	case "Values":
		for _, found := range r.Values().matching(call.steps[1:]) {
			for _, value := range found.Tree() {
				texts = append(texts, value.Str())
			}
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return !strings.Contains(text, "{{") })
}

// matching is Find for a path of flow's.
func (v *Value) matching(steps []string) (found []*Value) {
	switch {
	case v == nil:
		return nil
	case len(steps) == 0:
		return []*Value{v}
	case steps[0] != flow.Any:
		return v.Child(steps[0]).matching(steps[1:])
	}
	for _, step := range v.Steps() {
		found = append(found, v.Child(step).matching(steps[1:])...)
	}
	return found
}
