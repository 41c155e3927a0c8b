package helm

import (
	"cmp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file keeps an edit of a template from crossing or splitting an if, a with or a range.
// Rendering again cannot tell that, since it takes the same arms as before.

// withinArms gives no repair where one would do so. It makes one unsafe whose text means something else in other arms.
func (t tracing) withinArms(repair render.Repair) render.Repair {
	if len(t.Intents) <= 1 && t.spanArms(repair.Edits) {
		return render.Repair{}
	}
	for _, intent := range t.Intents {
		if t.crosses(intent) {
			return render.Repair{}
		}
		repair.Unsafe = repair.Unsafe || t.hasOtherParents(intent.Node()) || t.mayRepeatKey(intent) || t.hasGluedAction(intent)
	}
	return repair
}

// spanArms reports whether any edit of a template lies in another arm than the first.
func (t tracing) spanArms(edits []render.Edit) bool {
	if len(edits) == 0 {
		return false
	}
	first := t.placeAt(edits[0].File, edits[0].Start)
	return slices.ContainsFunc(edits[1:], func(e render.Edit) bool {
		own := t.placeAt(e.File, e.Start)
		return own.Define != nil && own.Level().List != first.Level().List
	})
}

// extentOf gives the sources of the start and the end of an entry or an item. They have no file where that is not known.
func (t tracing) extentOf(n *syntax.Node) (from, to render.Spot) {
	return t.endsOf(int(cmp.Or(n.Key, n).Start), int(n.End))
}

func (t tracing) endsOf(start, end int) (from, to render.Spot) {
	start, end = t.base+start, t.base+end
	spans := t.follow(t.output, start, end, true).spans
	if len(spans) == 0 {
		return from, to
	}
	return t.spotOf(&spans[0], start, end), t.spotOf(&spans[len(spans)-1], start, end)
}

func (t tracing) crosses(intent edit.Intent) bool {
	n := intent.Node()
	parent, _ := intent.Key()
	_, _, isSet := intent.Value()
	if isSet && n.IsScalar() {
		return t.isPartOfOthers(n)
	}
	if intent.Attaches() {
		return t.outlivesAbove(n, parent)
	}
	from, to := t.extentOf(n)
	switch {
	case from.File == nil || from.File != to.File:
		return false
	case parent != nil && !intent.Leaves() && parent.First != nil:
		return false // a rename, or a new entry, whose place is chosen with care
	}
	first, last := t.placeAt(from.File, from.Start), t.placeAt(to.File, to.End)
	if first.Define == nil {
		return false
	}
	leavesItsArm := parent != nil && intent.Leaves() && !t.isInArmOf(parent, first)
	return leavesItsArm || hasBranchBetween(first, last) || t.mayGoOnWithin(to, t.startOf(n))
}

// outlivesAbove reports whether some render has an item, and not the one above it. Its own lines stay where they are, in any arm.
func (t tracing) outlivesAbove(item, above *syntax.Node) bool {
	own, other := t.keyPlace(item.First.Key), t.keyPlace(above.First.Key)
	return own.Define != nil && own.Define == other.Define && !other.Encloses(own)
}

func hasBranchBetween(first, last flow.Place) bool {
	from, to := first.Level(), last.Level()
	isBranch := func(node parse.Node) bool { return gotemplate.BranchOf(node) != nil }
	return from.List != to.List || slices.ContainsFunc(from.List.Nodes[from.Index:max(from.Index, to.Index)], isBranch)
}

// isPartOfOthers reports whether other arms would add to a scalar, before or after it, or around an include that prints it.
func (t tracing) isPartOfOthers(n *syntax.Node) bool {
	from, to := t.endsOf(int(n.Start), int(n.End))
	isPart := t.mayBePreceded(from) || t.mayGoOnInline(to)
	for _, include := range t.trailOf(n, true).includes {
		at := t.Spot(include.piece.Site)
		isPart = isPart || include.start == t.base+int(n.Start) && t.mayBePreceded(at)
		isPart = isPart || include.end == t.base+int(n.End) && t.mayGoOnInline(at)
	}
	return isPart
}

func (t tracing) mayBePreceded(spot render.Spot) bool {
	return gotemplate.MayBePreceded(t.placeAt(spot.File, spot.Start).Way, spot.Start)
}

func (t tracing) mayGoOnInline(spot render.Spot) bool {
	return t.mayGoOnWithin(spot, gotemplate.Sequel{Column: gotemplate.Inline - 1})
}

// mayGoOnWithin reports whether some arm after a spot prints a part of what has started before that.
func (t tracing) mayGoOnWithin(spot render.Spot, start gotemplate.Sequel) bool {
	return slices.ContainsFunc(t.sequelsOf(spot), func(s gotemplate.Sequel) bool { return s.IsWithin(start) })
}

func (t tracing) sequelsOf(spot render.Spot) []gotemplate.Sequel {
	place := t.placeAt(spot.File, spot.End)
	if place.Define == nil {
		return nil
	}
	return gotemplate.Sequels(spot.File.Text, place.Way, spot.End)
}

// hasGluedAction reports whether an action on a later line might add to a scalar that an intent sets.
func (t tracing) hasGluedAction(intent edit.Intent) bool {
	n, _, isSet := intent.Value()
	if !isSet || !n.IsScalar() {
		return false
	}
	_, to := t.endsOf(int(n.Start), int(n.End))
	return slices.ContainsFunc(t.sequelsOf(to), func(s gotemplate.Sequel) bool { return s.IsGlued })
}

// startOf gives the column in the template of an entry's key, or of an item's dash.
func (t tracing) startOf(n *syntax.Node) gotemplate.Sequel {
	from, _ := t.extentOf(n)
	before := from.File.Text[strings.LastIndexByte(from.File.Text[:from.Start], '\n')+1 : from.Start]
	if n.Key == nil && n.Parent != nil {
		return gotemplate.Sequel{Column: strings.LastIndexByte(before, '-'), IsItem: true}
	}
	return gotemplate.Sequel{Column: len(before)}
}

// keyPlace gives one without a Define for a key that an action has printed.
func (t tracing) keyPlace(key *syntax.Node) flow.Place {
	spot, isLiteral := t.literal(int(key.Start), int(key.Start)+1)
	if !isLiteral {
		return flow.Place{}
	}
	return t.placeAt(spot.File, spot.Start)
}

// isInArmOf reports whether a map is there in just those renders that get to a place.
func (t tracing) isInArmOf(parent *syntax.Node, place flow.Place) bool {
	opening := parent.Key
	if opening == nil && parent.First != nil {
		opening = parent.First.Key
	}
	if opening == nil || place.Define == nil {
		return true
	}
	if own := t.keyPlace(opening); own.Define == place.Define {
		return own.Level().List == place.Level().List
	}
	return len(place.Way) == 1
}

// hasOtherParents reports whether a key above a value lies in an arm that the value does not.
func (t tracing) hasOtherParents(n *syntax.Node) bool {
	at, _ := t.endsOf(int(n.Start), int(n.End))
	place := t.placeAt(at.File, at.Start)
	for ; n != nil && place.Define != nil; n = n.Parent {
		if n.Key == nil {
			continue
		}
		if key := t.keyPlace(n.Key); key.Define == place.Define && !key.Encloses(place) {
			return true
		}
	}
	return false
}

// mayRepeatKey reports whether an arm has the key that an intent brings into a map, in the column of that map's keys.
func (t tracing) mayRepeatKey(intent edit.Intent) bool {
	parent, key := intent.Key()
	if parent == nil || parent.First == nil {
		return false
	}
	from, _ := t.extentOf(parent.First)
	// Without an action, a template has but one arm.
	if from.File == nil || !strings.Contains(from.File.Text, "{{") {
		return false
	}
	line := "\n" + strings.Repeat(" ", t.startOf(parent.First).Column) + key + ":"
	own := t.placeAt(from.File, from.Start)
	for offset := 0; own.Define != nil; {
		found := strings.Index(from.File.Text[offset:], line)
		if found < 0 {
			break
		}
		offset += found + len(line)
		if other := t.placeAt(from.File, offset); other.Define == own.Define && !other.Encloses(own) {
			return true
		}
	}
	return false
}
