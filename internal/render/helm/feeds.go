package helm

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Feed is a field that a value goes into, with the action that prints it there.
type Feed struct {
	Action render.Spot
	// Kind and Path are as in a finding.
	Kind, Path string
}

// Feeds lists those of the values in a range of a file, and of the values around it that are printed as a whole.
func (r *Rendering) Feeds(path string, start, end int) (feeds []Feed) {
	isInRange := func(spot render.Spot) bool { return spot.File.Path == path && spot.Start < end && start < spot.End }
	for index, p := range r.parts {
		doc := new(syntax.Parser).YAML(p.text)
		for _, printed := range r.Prints(index) {
			v := printed.Value
			if v == nil || v.Doc == nil || !slices.ContainsFunc(v.Whole(), isInRange) {
				continue
			}
			text := strings.TrimSpace(printed.Text)
			at := printed.Offset + strings.Index(printed.Text, text)
			if field := holderOf(doc.Root, at, at+len(text)); text != "" && field != nil {
				feeds = append(feeds, Feed{printed.Action, doc.Root.Get("kind").Str(), doc.Path(doc.Root, field)})
			}
		}
	}
	return feeds
}

// holderOf gives the innermost value that has all of a range.
func holderOf(n *syntax.Node, start, end int) *syntax.Node {
	for child := range n.Children() {
		if int(child.Start) <= start && end <= int(child.End) {
			return holderOf(child, start, end)
		}
	}
	return n
}
