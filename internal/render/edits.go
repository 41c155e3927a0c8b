package render

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Edits turns intents into edits of the file. It gives nil where that cannot be done.
// A value that an anchor shares changes in all its uses.
func (d *Document) Edits(intents ...edit.Intent) []Edit {
	plan := d.plan(intents)
	switch {
	case plan == nil:
		return nil
	case d.trace != nil:
		return d.tracedEdits(intents)
	case d.File.IsSealed():
		return nil
	}
	return d.Place(plan.Edits(0))
}

// Unquote takes the quotes off a value in a file. Only rendering again can tell what that makes of it.
func (v Value) Unquote() []Edit {
	isSimple := v.Doc.trace == nil && len(v.Doc.Source(v.Node)) == len(v.Text)+len(`""`) && !v.IsCopy()
	if !isSimple || v.Doc.File.IsSealed() {
		return nil
	}
	return v.Doc.Place([]edit.Edit{{Start: int(v.Start), End: int(v.End), Text: v.Text}})
}

// plan gives nil where there is nothing that can be done.
func (d *Document) plan(intents []edit.Intent) *edit.Plan {
	if len(intents) == 0 {
		return nil
	}
	plan := edit.NewPlan(d.Document, [][]edit.Intent{intents}, []*syntax.Node{d.Root})
	if !plan.Planned() {
		return nil
	}
	return plan
}

// Translate makes on this value the intents that are meant for its twin in an output, and for what is around that.
func (v Value) Translate(twin *syntax.Node, intents []edit.Intent) []Edit {
	return v.Doc.Edits(v.translate(twin, intents)...)
}

func (v Value) translate(twin *syntax.Node, intents []edit.Intent) (own []edit.Intent) {
	for _, intent := range intents {
		moved, fits := intent.Onto(func(n *syntax.Node) *syntax.Node { return v.relative(twin, n) })
		if !fits {
			return nil
		}
		own = append(own, moved)
	}
	return own
}

// relative finds the node that is to this value as n is to twin.
func (v Value) relative(twin, n *syntax.Node) *syntax.Node {
	for own := v.Node; own != nil && twin != nil; own, twin = own.Parent, twin.Parent {
		var steps []string
		above := n
		for ; above != nil && above != twin; above = above.Parent {
			steps = append(steps, above.Step())
		}
		if above != nil {
			slices.Reverse(steps)
			return own.Follow(steps)
		}
	}
	return nil
}

// Place turns edits of the document into edits of the file, or gives nil.
func (d *Document) Place(edits []edit.Edit) (placed []Edit) {
	if d.outer.Node == nil {
		for _, e := range edits {
			placed = append(placed, Edit{d.Spot(e.Start, e.End), e.Text})
		}
		return placed
	}
	if d.lines == nil {
		return nil
	}
	lineBreak := "\n"
	if strings.Contains(d.outer.Doc.Text, "\r\n") {
		lineBreak = "\r\n"
	}
	outer := make([]edit.Edit, len(edits))
	for i, e := range edits {
		outer[i] = edit.Edit{Start: d.outward(e.Start), End: d.outward(e.End), Text: strings.ReplaceAll(e.Text, "\n", lineBreak+d.indent)}
		// After the last line, there is no indentation to take the place of ours.
		if takesLastLines(d.outer.Text, e) {
			outer[i].Start -= len(d.indent)
		}
	}
	return d.outer.Doc.Place(outer)
}

func takesLastLines(text string, e edit.Edit) bool {
	if e.End != len(text) || e.Start == e.End {
		return false
	}
	startsLine := e.Start == 0 || text[e.Start-1] == '\n'
	return startsLine && strings.HasSuffix(text, "\n")
}
