package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/source"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds the edit behind a difference: by a trace that ends on an edited line, and else by taking edits back.

// fewEdits is how many are worth a render each. A trace may end on a line whose edit changes nothing, or on a look-alike.
const fewEdits = 12

// inquiry is into the deltas of one couple. It is not safe for concurrent use.
type inquiry struct {
	*Comparison
	couple *couple
	// all has the edits in its sources. Where they are many, suspects lacks the comments.
	all, suspects []edit
	upgrades      []upgrade
	trials        trials
	texts         map[*render.File]*source.Text
}

func (c *Comparison) inquire(pair *couple, deltas []*delta, renders int) *inquiry {
	q := &inquiry{Comparison: c, couple: pair, upgrades: pair.upgrades(), texts: map[*render.File]*source.Text{}}
	versions := pair.versions()
	for _, d := range deltas {
		if d.before != nil && !slices.Contains(versions, d.before.version) {
			versions = append(versions, d.before.version)
		}
	}
	if q.all = c.editsOf(versions...); q.all == nil {
		q.all = c.editsOfSettings(pair.newest())
	}
	q.suspects = slices.DeleteFunc(slices.Clone(q.all), edit.isComment)
	if len(q.suspects) == 0 || len(q.all) <= fewEdits {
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
	traced, line := q.editedLine(later, earlier)
	isCheap := len(q.all) > 1 && len(q.all) <= fewEdits
	if line.File != "" && (!isCheap || !q.trials.clears(traced, d, x)) {
		return line
	}
	guess := q.guess(d, x, later)
	if len(q.suspects) == 1 || !isCheap && x != nil && x.followsVersion {
		return guess
	}
	if e, isFound := q.trials.find(d, x); isFound {
		return q.lineOf(e)
	}
	return cmp.Or(line, guess)
}

// guess needs no render.
func (q *inquiry) guess(d *delta, x *difference, later []render.Spot) change.Line {
	suspects := slices.DeleteFunc(slices.Clone(q.suspects), edit.isComment)
	if len(suspects) == 0 {
		suspects = q.suspects
	}
	followsVersion := x != nil && x.followsVersion
	if followsVersion {
		suspects = slices.DeleteFunc(slices.Clone(suspects), func(e edit) bool { return e.version() == "" })
		if i := slices.IndexFunc(suspects, func(e edit) bool { return strings.HasSuffix(x.after.Text, e.version()) }); i >= 0 {
			return q.lineOf(suspects[i])
		}
	}
	// Which remote chart a target takes is settled in its plan, so no trial can take that back.
	isOfUpgrade := func(e edit) bool {
		return slices.ContainsFunc(q.upgrades, func(u upgrade) bool { return u.to == e.version() })
	}
	if i := slices.IndexFunc(suspects, isOfUpgrade); i >= 0 && q.couple.newest().Sources.HasRemote {
		return q.lineOf(suspects[i])
	}
	switch {
	case len(suspects) == 1, len(suspects) > 1 && (d.newest().version.other() == nil || followsVersion):
		return q.lineOf(suspects[0])
	case len(later) > 0:
		return q.lineAt(later[0], false)
	case d.newest().Target.Pointer() != nil:
		return q.lineAt(d.newest().Target.At, false)
	}
	return change.Line{}
}

func (e edit) isOneLine() bool {
	isShort := func(spot render.Spot) bool { return spot.File != nil && len(linesOf(spot.Text())) <= 1 }
	return isShort(e.before) && isShort(e.after)
}

var versionLine = lazy.Regexp(`(?i)(?:version|revision|tag)"?\s*[:=]\s*["']?v?([^\s"']+)`)

// version gives the one that an edit sets, or "".
func (e edit) version() string {
	if e.after.File == nil {
		return ""
	}
	if match := versionLine().FindStringSubmatch(e.after.Text()); match != nil {
		return match[1]
	}
	return ""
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

// trace takes a stored node, or nil. A default has the trace of the field that it follows.
func (o *object) trace(n *syntax.Node) []render.Spot {
	if n == nil {
		return nil
	}
	if o.stored.Written(n) == nil {
		return o.trace(o.stored.Follows(n))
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
func (q *inquiry) editedLine(later, earlier []render.Spot) (edit, change.Line) {
	overlap := func(edited, spot render.Spot) bool {
		return edited.File != nil && edited.File.Path == spot.File.Path && edited.Start < max(spot.End, spot.Start+1) && spot.Start < edited.End
	}
	for _, spot := range later {
		if i := slices.IndexFunc(q.all, func(e edit) bool { return overlap(e.after, spot) }); i >= 0 {
			return q.all[i], q.lineAt(render.Spot{File: q.all[i].after.File, Start: max(spot.Start, q.all[i].after.Start)}, false)
		}
	}
	for _, spot := range earlier {
		i := slices.IndexFunc(q.all, func(e edit) bool { return overlap(e.before, spot) })
		if i >= 0 && q.all[i].after.File == nil {
			return q.all[i], q.lineAt(spot, true)
		} else if i >= 0 {
			return q.all[i], q.lineOf(q.all[i])
		}
	}
	return edit{}, change.Line{}
}

// lineOf gives the first that is no comment. For lines that are only deleted, it is where they stood.
func (q *inquiry) lineOf(e edit) change.Line {
	spot := cmp.Or(e.after, e.before)
	spot.Start = max(firstCode(spot), spot.Start)
	return q.lineAt(spot, e.after.File == nil)
}

func (q *inquiry) lineAt(spot render.Spot, isGone bool) change.Line {
	spot = *cmp.Or(spot.File.Anchor, &spot)
	if q.texts[spot.File] == nil {
		q.texts[spot.File] = &source.Text{Content: spot.File.Text}
	}
	return change.Line{File: q.today.Inventory.Name(spot.File.Path), Number: q.texts[spot.File].At(spot.Start).Line, IsGone: isGone}
}
