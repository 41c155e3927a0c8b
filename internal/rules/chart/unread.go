package chart

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var unread = &rule.Rule{
	Name:    "helm-unread",
	Summary: "A key in a set of values is one that the chart never reads",
	Problem: "Helm takes any key without a word, so a misspelt or misplaced one leaves the chart's default in force. It does not " +
		"split `a.b: 1` at the dot. Maps that a template takes as a whole, and values behind a switch that is off, get no finding.",
	Server: "Gets the object without that setting.",
	Example: rule.Example{File: "values-prod.yaml", Before: "replica: 3\n", After: "replicas: 3\n", Beside: []rule.File{
		{Name: "Chart.yaml", Text: chartFile}, {Name: "values.yaml", Text: "replicas: 1\n"},
		{Name: "templates/web.yaml", Text: rule.ConfigMap("replicas: {{ .Values.replicas | quote }}")},
	}},
}

func (j *judge) duplicateKeys() {
	for root := range j.Sources() {
		j.Remarks = append(j.Remarks, root.Duplicates(decode.DuplicateKey)...)
	}
}

func (j *judge) unreadKeys() {
	for root, given := range j.Sources() {
		// Argo CD is often told to take the chart's own file once more.
		if given && root.Doc.File != j.Defaults(j.Chart()) && !secret.IsSealed(root.Doc.Document) {
			j.findUnread(root, nil, nil)
		}
	}
}

// defaultsAt gives the maps that the charts' own values have at a path, but for those in one file.
func (j *judge) defaultsAt(path []string, except *render.File) (found []*syntax.Node) {
	for _, scope := range j.Scopes() {
		file := j.Defaults(scope.Chart)
		if file == nil || file == except || !scope.Holds(path) {
			continue
		}
		for _, doc := range file.Documents() {
			if n := doc.Root.At(path[len(scope.Path):]...); n != nil {
				found = append(found, n)
			}
		}
	}
	return found
}

// findUnread asks the templates only about the keys that the chart's own values lack, or that show signs of being unused.
// The writer is the values.yaml of a parent that gives them, or nil.
func (j *judge) findUnread(given render.Value, path []string, writer *render.File) {
	defaults := j.defaultsAt(path, writer)
	hasKeys := slices.ContainsFunc(defaults, func(n *syntax.Node) bool { return n.Kind == syntax.Map && n.First != nil })
	isFreeForm := defaults != nil && !hasKeys && !j.isScope(path)
	if given.Kind != syntax.Map || isFreeForm {
		return
	}
	for entry := range given.Items() {
		own := append(slices.Clip(path), entry.Name())
		switch {
		case j.isAbsentDependency(own), !entry.IsSet(), holdsAnchor(entry.Node):
		case j.defaultsAt(own, writer) != nil && j.isUnusedAt(own):
			remark := j.Warn(unread, entry.KeyValue().Spot(), "the chart offers %s, but never reads it", rule.Shorten(strings.Join(own, ".")))
			remark.Path, remark.Unanimous = pathOf(entry), true
		case j.defaultsAt(own, writer) != nil || j.isScope(own) || j.usage().find(own).isRead():
			j.findUnread(entry, own, writer)
		case !j.MayBeReadUnseen(own):
			j.unreadKey(entry, path, defaults, writer)
		}
	}
}

// isUnusedAt asks the innermost chart.
func (j *judge) isUnusedAt(path []string) bool {
	for _, scope := range slices.Backward(j.Scopes()) {
		if depth := len(scope.Path); scope.Holds(path) {
			return len(path) > depth && j.isUnused(scope, path[depth:])
		}
	}
	return false
}

func holdsAnchor(n *syntax.Node) bool {
	return slices.ContainsFunc(slices.Collect(n.All()), (*syntax.Node).IsAnchored) || n.IsMerged() || n.IsCopy()
}

func (j *judge) isScope(path []string) bool {
	return slices.ContainsFunc(j.Scopes(), func(scope helm.Scope) bool { return slices.Equal(scope.Path, path) })
}

// isAbsentDependency reports whether a path is that of a subchart that is switched off.
func (j *judge) isAbsentDependency(path []string) bool {
	last := len(path) - 1
	return !j.isScope(path) && slices.ContainsFunc(j.Scopes(), func(scope helm.Scope) bool {
		return slices.Equal(scope.Path, path[:last]) && scope.Dependency(path[last]).Node != nil
	})
}

func (j *judge) unreadKey(entry render.Value, parent []string, defaults []*syntax.Node, writer *render.File) {
	path := append(slices.Clip(parent), entry.Name())
	usage := j.usage()
	known := slices.Collect(maps.Keys(usage.find(parent).keys()))
	// A map may go to a helper as a whole and still have fixed keys. The near miss of one that is read by name gives that away.
	isNearMiss := defaults != nil && schema.Nearest(entry.Name(), known) != ""
	mayBeRead := usage.takesWhole(path) && !isNearMiss
	if mayBeRead || j.isMentioned(path) || j.isInSchema(path) {
		return
	}
	for _, n := range defaults {
		for sibling := range n.Children() {
			known = append(known, sibling.Name())
		}
	}
	meant := schema.Nearest(entry.Name(), known)
	// A file of globals serves many charts, and a chart that hands all its values to a function may read any.
	isOpen := slices.Contains(path, "global") || path[0] == "tags" || usage.isOpen(path)
	hint, homes := "", j.homesOf(entry, path, writer)
	var repairs []render.Repair
	first, _, isDotted := strings.Cut(entry.Name(), ".")
	switch {
	case isDotted && slices.Contains(known, first):
		hint = "; Helm does not split a key at its dots, so nest it"
	case meant != "":
		hint, repairs = "; did you mean "+meant+"?", renaming(entry, meant)
	case isOpen:
		return
	case len(homes) > 0:
		hint = "; it has " + namesOf(homes)
		if len(homes) == 1 {
			repairs = moving(entry, path, homes[0])
		}
	}
	remark := j.Warn(unread, entry.KeyValue().Spot(), "the chart never reads %s%s", rule.Shorten(strings.Join(path, ".")), hint)
	remark.Path, remark.Unanimous, remark.Repairs = pathOf(entry), true, repairs
}

// renaming is unsafe, since what was ignored takes effect.
func renaming(entry render.Value, meant string) []render.Repair {
	edits := entry.Doc.Edits(edit.Rename(entry.Node, meant))
	if edits == nil || entry.Parent.Get(meant) != nil {
		return nil
	}
	return []render.Repair{{At: entry.KeyValue().Spot(), Description: rule.Shorten(meant), Edits: edits, Unsafe: true, Rewrites: true}}
}

func (j *judge) isInSchema(path []string) bool {
	return slices.ContainsFunc(j.Scopes(), func(scope helm.Scope) bool {
		depth := len(scope.Path)
		return len(path) > depth && scope.Holds(path) && len(scope.SchemasAt(path[depth:])) > 0
	})
}

// isMentioned finds the uses that are in no template: in a text for tpl, or in the entry for a dependency.
func (j *judge) isMentioned(path []string) bool {
	if slices.ContainsFunc(j.textsForTpl(), func(text string) bool { return refersTo(text, path) }) {
		return true
	}
	name := path[len(path)-1]
	for _, c := range j.Chart().Tree() {
		for declared := range c.Dependencies() {
			keys := strings.FieldsFunc(declared.Get("condition").Str(), func(r rune) bool { return r == '.' || r == ',' })
			for n := range declared.Get("import-values").All() {
				if child, _, _ := strings.Cut(n.Str(), "."); n.Name() != "parent" && slices.Contains(path, child) {
					return true
				}
			}
			if slices.Contains(keys, name) {
				return true
			}
		}
	}
	return false
}

// findTextsForTpl gives the values and the files outside of the templates that have a reference to some value.
func (j *judge) findTextsForTpl() (texts []string) {
	refers := func(text string) bool { return strings.Contains(text, "{{") && strings.Contains(text, ".Values") }
	for root := range j.Sources() {
		for n := range root.All() {
			if n.Kind == syntax.String && refers(n.Text) {
				texts = append(texts, n.Text)
			}
		}
	}
	for _, c := range j.Chart().Tree() {
		for name, file := range c.Files {
			isData := !strings.HasPrefix(name, "templates/") && !strings.HasSuffix(name, ".md") && name != "values.yaml"
			if isData && refers(file.Text) {
				texts = append(texts, file.Text)
			}
		}
	}
	return texts
}

// refersTo reports whether a template in a text names the key, or a map around it as a whole.
func refersTo(text string, path []string) bool {
	last := len(path) - 1
	isTakenWhole := func(key string) bool { return strings.Contains(text, "."+key+" ") }
	return strings.Contains(text, "."+path[last]) || slices.ContainsFunc(path[:last], isTakenWhole)
}
