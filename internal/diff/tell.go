package diff

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file turns groups into plain values. Each text of an object passes a veil on its way.

// tell takes groups whose first deltas are of one couple.
func (c *Comparison) tell(groups []*group, data func() []string, renders int) {
	deltas := make([]*delta, len(groups))
	for i, g := range groups {
		deltas[i] = g.deltas[0]
	}
	pair := deltas[0].couple()
	known := sync.OnceValue(func() secret.Known {
		texts, public := slices.Clone(data()), []string(nil)
		for _, v := range pair.versions() {
			texts, public = append(texts, v.side.Secrets(v.Target)...), append(public, v.side.PublicNames(v.Target, v.output)...)
		}
		return secret.Know(texts, public)
	})
	q := c.inquire(pair, deltas, renders)
	for _, g := range groups {
		g.told = g.head()
		d := g.deltas[0]
		if d.action() != change.Changed {
			g.told.Cause = q.causeOf(d, nil)
			continue
		}
		g.told.Fields = q.fieldsOf(d, d.before.shown(known), d.after.shown(known))
	}
}

// mostTraced bounds the fields of one object that get a cause, since each trace goes through all its neighbours.
const mostTraced = 1000

func (q *inquiry) fieldsOf(d *delta, before, after shown) (fields []change.Field) {
	for i, x := range d.differences {
		if x.path == "metadata.name" {
			continue
		}
		q.noteHidden(before.veil, before.written(x.before))
		q.noteHidden(after.veil, after.written(x.after))
		field := fieldOf(x, before, after)
		if i < mostTraced {
			field.Cause = q.causeOf(d, &x)
		}
		fields = append(fields, field)
	}
	return fields
}

func (g *group) head() change.Change {
	d := g.deltas[0]
	kind := unlessSecret(d.newest().Head.Kind, d.newest().Get("kind"))
	told := change.Change{Action: d.action(), Kind: kind, Name: d.newest().name(), IsRefused: g.outcome.isRefused, Pruner: g.outcome.pruner}
	if d.before != nil && d.before.name() != told.Name {
		told.OldName = d.before.name()
	}
	told.Effects = g.outcome.effects()
	for _, d := range g.deltas {
		o := d.newest()
		told.Targets = append(told.Targets, o.Target.Label)
		told.Namespaces = append(told.Namespaces, unlessSecret(o.Head.Namespace, o.At("metadata", "namespace")))
		told.Clusters = append(told.Clusters, o.version.side.Plan.ClusterName(o.Target))
	}
	told.Namespaces, told.Clusters = distinct(told.Namespaces), distinct(told.Clusters)
	return told
}

func distinct(names []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}

func (o *object) name() string {
	return unlessSecret(addressOf(o.Object).name, cmp.Or(o.At("metadata", "name"), o.At("metadata", "generateName")))
}

// unlessSecret is for a damaged Secret, in which a value may stand in the place of a name.
func unlessSecret(text string, n *syntax.Node) string {
	if n.IsSecret() {
		return syntax.Hidden
	}
	return text
}

// shown is an object behind its veil.
type shown struct {
	*object
	veil *deployed.Veil
}

func (o *object) shown(known func() secret.Known) shown {
	return shown{o, o.version.side.VeilOf(o.Object, known)}
}

func fieldOf(x difference, before, after shown) change.Field {
	field := change.Field{Path: x.path, Summary: x.summary, FollowsVersion: x.followsVersion}
	switch {
	case x.summary != "":
	case x.isChecksum():
		field.Summary, field.Old, field.New = "another checksum", before.json(x.before), after.json(x.after)
	case x.isOrder:
		field.Old, field.New = before.keys(x.before), after.keys(x.after)
	case x.isOnlySpacing():
		field.Summary = "differs only in white space"
	case x.isLongText() && before.text(x.before) != syntax.Hidden && after.text(x.after) != syntax.Hidden:
		const context = 2
		old, shownOld := before.lines(x.before)
		now, shownNow := after.lines(x.after)
		field.Lines = comparedLines(old, now, shownOld, shownNow, context)
	default:
		field.Old, field.New = before.json(x.before), after.json(x.after)
	}
	return field
}

// written gives a stored node itself where it is a default.
func (s shown) written(n *syntax.Node) *syntax.Node {
	if written := s.stored.Written(n); written != nil {
		return written
	}
	return n
}

func (s shown) json(n *syntax.Node) string {
	if n == nil {
		return ""
	}
	return string(s.veil.AppendJSON(nil, s.written(n)))
}

func (s shown) text(n *syntax.Node) string {
	if n == nil {
		return ""
	}
	return s.veil.Text(s.written(n))
}

// lines gives those of a text as they are, and as they may be shown.
func (s shown) lines(n *syntax.Node) (plain, masked []string) {
	if n == nil {
		return nil, nil
	}
	text := unfolded(s.written(n).Text)
	return linesOf(text), linesOf(s.veil.Mask(s.written(n), text))
}

// keys names the items of a list.
func (s shown) keys(list *syntax.Node) string {
	var names []string
	for item := range list.Children() {
		names = append(names, cmp.Or(s.json(item.Get(s.stored.List(list).Keys[0])), "null"))
	}
	return "[" + strings.Join(names, ",") + "]"
}
