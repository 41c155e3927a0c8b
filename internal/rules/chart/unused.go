package chart

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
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
		Example: templateExample(rule.ConfigMap("level: {{ .Values.loglevel | quote }}"), rule.ConfigMap("level: {{ .Values.logLevel | quote }}"), "logLevel: info"),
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
	if isForOthers || !j.mayBeUnread(scope.Chart, inChart) {
		return false
	}
	path := slices.Concat(scope.Path, inChart)
	if j.MayBeReadUnseen(path) || j.isMentioned(path) || j.isScope(path[:len(scope.Path)+1]) {
		return false
	}
	// Without a reference to all values, the text has said it all.
	if scope.Path == nil && !j.mentionsIn(scope.Chart).isWhole && len(scope.Subcharts) == 0 {
		return true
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
		} else if other := nearMiss(key, own, m); other.Node != nil && j.misspelt(scope, inChart, other) {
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

func (j *judge) misspelt(scope helm.Scope, inChart []string, meant render.Value) (isSo bool) {
	if name, _ := j.Misspelling(slices.Concat(scope.Path, inChart)); name == "" || len(scope.SchemasAt(inChart)) > 0 {
		return false
	}
	written, right := flow.PathOf("Values")+flow.PathOf(inChart...), "."+meant.Name()
	for _, use := range j.UsesOf(scope.Chart) {
		action := j.Spot(use.Site)
		// One that has both keeps an old spelling alive.
		isSpelt := strings.Contains(action.Text(), "."+inChart[len(inChart)-1]) && !containsWord(action.Text(), right)
		// A template that refuses values may be looking for just that slip.
		mayRefuseIt := refusing().MatchString(filepath.Base(action.File.Path)) || strings.Contains(nextLine(action), "fail ")
		if use.How == flow.Named && strings.HasPrefix(string(use.Path), string(written)) && isSpelt && !mayRefuseIt && action.File.Anchor == nil {
			remark := j.Warn(misspelt, action, "the values have no %s; did you mean %s?", rule.Shorten(strings.Join(inChart, ".")), rule.Shorten(meant.Name()))
			remark.Path, remark.Unanimous, isSo = strings.Join(inChart, "."), true, true
			relate(remark, meant.KeyValue().Spot(), "the value")
		}
	}
	return isSo
}

func containsWord(text, word string) bool {
	_, rest, isFound := strings.Cut(text, word)
	return isFound && (rest == "" || !isInName(rune(rest[0])) || containsWord(rest, word))
}

var refusing = lazy.Regexp(`(?i)deprecat|validat|legacy|notes`)

// nextLine has the rest of the action's own too.
func nextLine(action render.Spot) string {
	own, rest, _ := strings.Cut(action.File.Text[action.End:], "\n")
	next, _, _ := strings.Cut(rest, "\n")
	return own + next
}
