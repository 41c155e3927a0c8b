package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Feed is a field that a value goes into, with the action that prints it there.
type Feed struct {
	Action render.Spot
	// Kind and Path are as in a finding. They are "" where the value is only named.
	Kind, Path string
}

// Entry is one of a values file.
type Entry struct {
	File       string
	Start, End int
	// Keys lead to it.
	Keys []string
}

// Feeds lists those of an entry, of the values in it, and of those around it that are printed as a whole.
// Where there are none, it lists the places that name it.
func (r *Rendering) Feeds(entry Entry) []Feed {
	if feeds := r.printsOf(entry); feeds != nil {
		return feeds
	}
	var mentions []Feed
	name := regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(".Values."+strings.Join(entry.Keys, "."), "")) + `\b`)
	for template := range r.Chart().Templates() {
		for _, match := range name.FindAllStringIndex(template.Text, -1) {
			mentions = append(mentions, Feed{Action: render.Spot{File: template, Start: match[0], End: match[1]}})
		}
	}
	return mentions
}

func (r *Rendering) printsOf(entry Entry) (feeds []Feed) {
	isInRange := func(spot render.Spot) bool {
		return spot.File.Path == entry.File && spot.Start < entry.End && entry.Start < spot.End
	}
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
