package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/source"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds the edit behind a difference: by a trace that ends on an edited line, and else by taking edits back.

// inquiry is into the deltas of one couple. It is not safe for concurrent use.
type inquiry struct {
	*Comparison
	couple *couple
	// all has the edits in its sources, and suspects those that are more than comments.
	all, suspects []edit
	trials        trials
	texts         map[*render.File]*source.Text
}

func (c *Comparison) inquire(pair *couple, deltas []*delta, renders int) *inquiry {
	q := &inquiry{Comparison: c, couple: pair, texts: map[*render.File]*source.Text{}}
	versions := pair.versions()
	for _, d := range deltas {
		if d.before != nil && !slices.Contains(versions, d.before.version) {
			versions = append(versions, d.before.version)
		}
	}
	q.all = c.editsOf(versions...)
	q.suspects = slices.DeleteFunc(slices.Clone(q.all), edit.isComment)
	if len(q.suspects) == 0 {
		q.suspects = q.all
	}
	q.trials = newTrials(pair.after, q.suspects, renders)
	return q
}

// causeOf takes a nil difference for an object that is added or removed.
func (q *inquiry) causeOf(d *delta, x *difference) change.Line {
	if len(q.suspects) == 1 && q.suspects[0].isOneLine() {
		return q.lineOf(q.suspects[0])
	}
	later, earlier := q.traces(d, x)
	if line := q.editedLine(later, earlier); line.File != "" {
		return line
	}
	suspects := q.suspects
	if x != nil && x.followsVersion {
		suspects = slices.DeleteFunc(slices.Clone(suspects), func(e edit) bool { return !e.isOfVersion() })
	} else if len(suspects) > 1 {
		if e, isFound := q.trials.find(d, x); isFound {
			return q.lineOf(e)
		}
	}
	switch {
	case len(suspects) == 1, len(suspects) > 1 && (d.newest().version.other() == nil || x != nil && x.followsVersion):
		return q.lineOf(suspects[0])
	case len(later) > 0:
		return q.lineAt(later[0], false)
	}
	return change.Line{}
}

func (e edit) isOneLine() bool {
	isShort := func(spot render.Spot) bool { return spot.File != nil && len(linesOf(spot.Text())) <= 1 }
	return isShort(e.before) && isShort(e.after)
}

func (e edit) isOfVersion() bool {
	return e.after.File != nil && strings.Contains(strings.ToLower(e.after.Text()), "version")
}

// traces gives the places that have a part in the new value and in the old one, the likeliest first.
func (q *inquiry) traces(d *delta, x *difference) (later, earlier []render.Spot) {
	if x != nil {
		return d.after.trace(x.after), d.before.trace(x.before)
	}
	o := d.newest()
	spots := spotsOf(o.FieldOrSelf("metadata", "name").Origin())
	if o.version.other() == nil && !o.Target.IsPlain {
		spots = slices.Insert(spots, 0, o.Target.At)
	}
	if d.after == nil {
		return nil, spots
	}
	return spots, nil
}

// trace takes a stored node, or nil.
func (o *object) trace(n *syntax.Node) []render.Spot {
	if n == nil || o.stored.Written(n) == nil {
		return nil
	}
	return spotsOf(o.Doc.Value(o.stored.Written(n)).Origin())
}

// spotsOf has the line of ours in the place of somebody else's file.
func spotsOf(origin render.Origin) []render.Spot {
	spots := []render.Spot{origin.At}
	if origin.Written.Node != nil && origin.Written.Kind >= syntax.Map {
		spots = append(spots, origin.Written.Whole()...)
	}
	for _, related := range origin.Related {
		spots = append(spots, related.Spot)
	}
	for _, spot := range spots {
		if spot.File != nil && spot.File.Anchor != nil {
			spots = append(spots, *spot.File.Anchor)
		}
	}
	return slices.DeleteFunc(spots, func(spot render.Spot) bool { return spot.File == nil || spot.File.Anchor != nil })
}

// editedLine gives none unless one of some places lies in an edit.
func (q *inquiry) editedLine(later, earlier []render.Spot) change.Line {
	overlap := func(edited, spot render.Spot) bool {
		return edited.File != nil && edited.File.Path == spot.File.Path && edited.Start < max(spot.End, spot.Start+1) && spot.Start < edited.End
	}
	for _, spot := range later {
		if i := slices.IndexFunc(q.all, func(e edit) bool { return overlap(e.after, spot) }); i >= 0 {
			return q.lineAt(render.Spot{File: q.all[i].after.File, Start: max(spot.Start, q.all[i].after.Start)}, false)
		}
	}
	for _, spot := range earlier {
		i := slices.IndexFunc(q.all, func(e edit) bool { return overlap(e.before, spot) })
		if i >= 0 && q.all[i].after.File == nil {
			return q.lineAt(spot, true)
		} else if i >= 0 {
			return q.lineOf(q.all[i])
		}
	}
	return change.Line{}
}

// lineOf gives the first that is no comment. For lines that are only deleted, it is where they stood.
func (q *inquiry) lineOf(e edit) change.Line {
	spot := cmp.Or(e.after, e.before)
	spot.Start = max(firstCode(spot), spot.Start)
	return q.lineAt(spot, e.after.File == nil)
}

func (q *inquiry) lineAt(spot render.Spot, isGone bool) change.Line {
	if q.texts[spot.File] == nil {
		q.texts[spot.File] = &source.Text{Content: spot.File.Text}
	}
	return change.Line{File: q.today.Inventory.Name(spot.File.Path), Number: q.texts[spot.File].At(spot.Start).Line, IsGone: isGone}
}
