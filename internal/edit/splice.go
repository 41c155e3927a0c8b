package edit

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Edit puts Text in place of the bytes from Start to End.
type Edit struct {
	Start, End int
	Text       string
}

func (p *Plan) edits(intents []Intent) []Edit {
	edits := make([]Edit, 0, len(intents))
	var leaving []Intent
	var added additions
	var chosen map[place]Intent
	if p.sharing.uses != nil {
		chosen = make(map[place]Intent, len(intents))
		intents = slices.DeleteFunc(slices.Clone(intents), func(in Intent) bool {
			if in.to != nil {
				return false
			}
			_, repeated := chosen[placeOf(in.target())]
			chosen[placeOf(in.target())] = in
			return repeated
		})
	}
	for _, in := range intents {
		added.add(in)
		at := placeOf(in.target())
		anchor, isAlias := p.sharing.anchors[at]
		switch {
		case in.action == insert:
		case in.action == attach:
			edits = append(edits, p.attaching(in.node)...)
		case in.Leaves():
			in.node = p.sharing.original(in.node)
			leaving = append(leaving, in)
		case in.shape != 0:
			edits = append(edits, p.reshapings(in)...)
		case in.action == rename:
			edits = append(edits, p.renaming(in.node.Key, in.text))
		case !isAlias || !chosen[anchor].sameChange(in):
			edits = append(edits, p.replacement(in.node, inStyleOf(in.node, in.text)))
		}
		// The aliases that were right keep the old value.
		for _, alias := range p.sharing.aliases[at] {
			if _, changes := chosen[placeOf(alias)]; !changes {
				edits = append(edits, p.replacement(alias, p.oneLine(in.target())))
			}
		}
	}
	removals := p.removals(leaving, added)
	edits = append(edits, removals...)
	edits = append(edits, p.appendings(added, removals)...)
	return sorted(edits)
}

func sorted(edits []Edit) []Edit {
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	return edits
}

// joined merges the sorted edits that start at one place, so that their order cannot get lost.
func joined(edits []Edit) (all []Edit) {
	for _, e := range edits {
		last := len(all) - 1
		if last >= 0 && all[last].Start == e.Start && all[last].End == e.Start {
			all[last].End, all[last].Text = e.End, all[last].Text+e.Text
		} else {
			all = append(all, e)
		}
	}
	return all
}

// Splice makes edits in a text, in whatever order they come.
func Splice(text string, edits []Edit) string { return splice(text, sorted(edits)) }

// oneLine writes a value so that it reads the same anywhere.
func (p *Plan) oneLine(n *syntax.Node) string {
	if n.Kind != syntax.String && n.IsScalar() && !n.IsTagged() {
		return p.doc.Source(n)
	}
	return n.JSON()
}

func (p *Plan) replacement(n *syntax.Node, json string) Edit {
	text := p.doc.Text
	e := Edit{int(n.Lead), int(n.End), json}
	switch {
	case n.IsTagged() && n.IsAnchored():
		properties := strings.Fields(text[n.Lead:n.Start])
		e.Text = properties[slices.IndexFunc(properties, func(word string) bool { return word[0] == '&' })] + " " + json
	case !n.IsTagged():
		e.Start = int(n.Start)
	}
	before := trimSpaceBefore(text, e.Start)
	followsColon := n.Key != nil && before == int(n.Key.End)+1
	if isBlockCollection(n) && followsColon {
		e.Start = before
	}
	lacksSpace := e.Start == e.End || n.Style == syntax.Block && strings.HasSuffix(text[:e.Start], ":")
	if lacksSpace && e.Start > 0 && !p.doc.JSON {
		e.Text = " " + e.Text
	}
	if strings.HasPrefix(text[e.End:], "#") {
		e.Text += " "
	}
	return e
}

func (p *Plan) renaming(key *syntax.Node, name string) Edit {
	return p.replacement(key, inStyleOf(key, syntax.Quote(name)))
}

// inStyleOf keeps the quotes, or the lack of them, where one simple string replaces another.
func inStyleOf(n *syntax.Node, json string) string {
	text := strings.Trim(json, `"`)
	isSimpleString := text != json && text != "" && !strings.ContainsFunc(text, needsQuotes)
	if n.Kind != syntax.String || !isSimpleString || text == n.Text {
		return json
	}
	switch {
	case n.Style == syntax.SingleQuoted:
		return "'" + text + "'"
	case n.Style == syntax.Plain && syntax.Resolve(text) == syntax.String && text[0] != '-':
		return text
	}
	return json
}

func needsQuotes(r rune) bool {
	isAlphanumeric := r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
	return !isAlphanumeric && !strings.ContainsRune("-_.$/+=", r)
}

// splice leaves out an edit that overlaps the one before, for verification to find.
func splice(text string, edits []Edit) string {
	var out strings.Builder
	out.Grow(len(text) + 4*len(edits))
	done := 0
	for _, e := range edits {
		if e.Start >= done {
			out.WriteString(text[done:e.Start])
			out.WriteString(e.Text)
			done = e.End
		}
	}
	out.WriteString(text[done:])
	return out.String()
}
