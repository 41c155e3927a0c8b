package chart

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/helmflag"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var (
	unused = &rule.Rule{
		Name:    "helm-unused",
		Summary: "A chart offers a value that none of its templates reads",
		Problem: "Whoever sets it gets nothing for that. Read it, or take it out of values.yaml.",
		Server:  "Gets the same objects whatever the value is.",
		Example: example("mode: debug\npodLabels: {}", "mode: debug", rule.ConfigMap("mode: {{ .Values.mode | quote }}")),
	}
	misspelt = &rule.Rule{
		Name:    "helm-misspelt",
		Summary: "A template reads a value that is nearly one of the chart's",
		Problem: "The key is nowhere in the chart's values, its comments or its README, and another beside it differs by a letter or two.",
		Server:  "Gets the object without that setting.",
		Example: templateExample(rule.ConfigMap(`level: "{{ .Values.loglevel }}"`), rule.ConfigMap(`level: "{{ .Values.logLevel }}"`), "logLevel: info"),
	}
)

// ownValues judges the values.yaml of each chart that may be edited.
func (j *judge) ownValues() {
	for _, scope := range j.Scopes() {
		file := j.Defaults(scope.Chart)
		if file == nil || file.Anchor != nil || scope.IsLibrary() || file.Root().Type() != syntax.Map {
			continue
		}
		meant := j.findMisspelt(scope, j.mentionsIn(scope.Chart), file.Root(), nil)
		j.findUnused(scope, file.Root(), nil, meant)
	}
}

func (j *judge) findUnused(scope helm.Scope, own render.Value, parent []string, meant []*syntax.Node) {
	for entry := range own.Items() {
		inChart := append(slices.Clip(parent), entry.Name())
		path := slices.Concat(scope.Path, inChart)
		switch {
		case j.isScope(path):
			j.findUnread(entry, path, own.Doc.File)
		case holdsAnchor(entry.Node), slices.Contains(meant, entry.Node), isComment(entry.Name()):
		case j.isUnused(scope, inChart):
			remark := j.Warn(unused, entry.KeyValue().Spot(), "no template reads %s", rule.Shorten(strings.Join(inChart, ".")))
			remark.Path, remark.Unanimous = pathOf(entry), true
		case entry.Kind == syntax.Map && !j.mentionsIn(scope.Chart).takesWhole(inChart):
			j.findUnused(scope, entry, inChart, meant)
		}
	}
}

func isComment(key string) bool { return strings.IndexAny(key, "/#_$") == 0 }

// isUnused takes the path of one of a chart's own values.
func (j *judge) isUnused(scope helm.Scope, inChart []string) bool {
	// These are for a parent, or for the charts below.
	isForOthers := slices.Contains([]string{"global", "tags", "exports", "enabled"}, inChart[0]) || scope.Dependency(inChart[0]).Node != nil
	if isForOthers || j.mentionsIn(scope.Chart).covers(inChart) {
		return false
	}
	path, mayReadAny := slices.Concat(scope.Path, inChart), false
	for _, above := range j.Scopes() {
		if !above.Holds(path) {
			continue
		}
		m := j.mentionsIn(above.Chart)
		if m.covers(path[len(above.Path):]) || m.hasSubcharts && m.covers(inChart) {
			return false
		}
		mayReadAny = mayReadAny || m.isWhole
	}
	if j.MayBeReadUnseen(path) || j.isScope(path[:len(scope.Path)+1]) || j.isMentioned(path) {
		return false
	}
	return !mayReadAny || j.isUnusedAfterAll(path)
}

// isUnusedAfterAll is for a chart that hands all its values to a function.
func (j *judge) isUnusedAfterAll(path []string) bool {
	hasName := func(template *render.File) bool { return strings.Contains(template.Text, path[len(path)-1]) }
	if slices.ContainsFunc(templatesFor(j.Chart()), hasName) {
		return false
	}
	usage := j.usage()
	return !usage.find(path).isRead() && !usage.takesWhole(path) && !usage.isOpen(path) && !j.isReadUnseen(path)
}

// isReadUnseen renders again, for a read that hides behind a dict or a merge.
func (j *judge) isReadUnseen(path []string) bool {
	text := `"changed"`
	for _, key := range slices.Backward(path) {
		text = "{" + syntax.Quote(key) + ":" + text + "}"
	}
	return helm.Memo(j.Rendering, "read unseen "+text, func() bool { return j.IsChangedBy(helmflag.Assignment{Flag: helmflag.SetJSON, Text: text}) })
}

// findMisspelt gives the values that were meant.
func (j *judge) findMisspelt(scope helm.Scope, m *mentions, own render.Value, parent []string) (meant []*syntax.Node) {
	for _, key := range slices.Sorted(maps.Keys(m.children)) {
		inChart := append(slices.Clip(parent), key)
		if entry := own.Field(key); entry.Node != nil {
			meant = append(meant, j.findMisspelt(scope, m.children[key], entry, inChart)...)
		} else if other := nearMiss(key, own, m); other.Node != nil && j.misspelt(scope, inChart, m.children[key].places, other) {
			meant = append(meant, other.Node)
		}
	}
	return meant
}

// nearMiss asks for more where the other key is read too, since a chart may well take both host and hosts.
func nearMiss(key string, own render.Value, m *mentions) render.Value {
	for entry := range own.Items() {
		a, b := strings.ToLower(key), strings.ToLower(entry.Name())
		distance := schema.Distance(a, b)
		isSlip := distance == 0 || distance == 1 && len(a) > 7 && !strings.HasPrefix(a, b) && !strings.HasPrefix(b, a)
		if isSlip || distance <= min(len(a)/4, 2) && m.children[entry.Name()] == nil && !m.isWhole {
			return entry
		}
	}
	return render.Value{}
}

func (j *judge) misspelt(scope helm.Scope, inChart []string, places []render.Spot, meant render.Value) (isSo bool) {
	if name, _ := j.Misspelling(slices.Concat(scope.Path, inChart)); name == "" || len(scope.SchemasAt(inChart)) > 0 {
		return false
	}
	for _, at := range places {
		line, next := linesFrom(at)
		// A template that refuses values may be looking for just that slip, and one that has both keeps an old spelling alive.
		isOnPurpose := refusing().MatchString(filepath.Base(at.File.Path)) || strings.Contains(line+next, "fail ") || containsWord(line, "."+meant.Name())
		if isOwn := slices.Contains(slices.Collect(scope.Templates()), at.File); isOwn && isInAction(at) && !isOnPurpose {
			remark := j.Warn(misspelt, at, "the values have no %s; did you mean %s?", rule.Shorten(strings.Join(inChart, ".")), rule.Shorten(meant.Name()))
			remark.Path, remark.Unanimous, isSo = strings.Join(inChart, "."), true, true
			remark.Repairs = respelling(at, inChart, meant.Name())
			relate(remark, meant.KeyValue().Spot(), "the value")
		}
	}
	return isSo
}

// respelling changes the last key of a path in a reference. That is unsafe, since a user may have set the misspelt one.
func respelling(reference render.Spot, path []string, meant string) []render.Repair {
	written := ".Values." + strings.Join(path, ".")
	if !strings.HasPrefix(reference.Text(), written) {
		return nil
	}
	end := reference.Start + len(written)
	key := render.Spot{File: reference.File, Start: end - len(path[len(path)-1]), End: end}
	return []render.Repair{{At: reference, Description: rule.Shorten(meant), Edits: []render.Edit{{Spot: key, Text: meant}}, Unsafe: true, Rewrites: true}}
}

func containsWord(text, word string) bool {
	_, rest, isFound := strings.Cut(text, word)
	return isFound && (rest == "" || !isInName(rune(rest[0])) || containsWord(rest, word))
}

var refusing = lazy.Regexp(`(?i)deprecat|validat|legacy|notes`)

// linesFrom gives the line of a spot, and the next.
func linesFrom(at render.Spot) (own, next string) {
	own, rest, _ := strings.Cut(at.File.Text[strings.LastIndexByte(at.File.Text[:at.Start], '\n')+1:], "\n")
	next, _, _ = strings.Cut(rest, "\n")
	return own, next
}
