package edit

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Attach gives the entries of a list's item to the item before it. The two must be maps with no key in common.
func Attach(item *syntax.Node) Intent { return Intent{node: item, action: attach} }

// Attaches reports whether the intent came from Attach.
func (in Intent) Attaches() bool { return in.action == attach }

// attaching gives nil unless the two are written alike, and only a dash or some brackets part them.
func (p *Plan) attaching(item *syntax.Node) []Edit {
	text, above := p.doc.Text, previousOf(item)
	if !p.isOwnMap(item) || !p.isOwnMap(above) || item.Style != above.Style {
		return nil
	}
	if item.Style == syntax.Flow {
		gap := Edit{int(lastOf(above).End), int(entryStart(item.First)), p.layoutOf(above).separator()}
		if strings.Contains(text[gap.Start:gap.End], "#") {
			return nil
		}
		return []Edit{gap}
	}
	return p.blankingDash(item, above)
}

// Merge makes one map of the items of a list in block style. Those must be maps with no key in common.
func Merge(list *syntax.Node) Intent {
	var entries []string
	for item := range list.Children() {
		entries = append(entries, strings.TrimSuffix(strings.TrimPrefix(item.JSON(), "{"), "}"))
	}
	return Intent{node: list, action: set, shape: merged, text: "{" + strings.Join(entries, ",") + "}"}
}

func (p *Plan) merging(list *syntax.Node) (edits []Edit) {
	for item := range list.Children() {
		if !p.isOwnMap(item) || item.Style != syntax.Block {
			return nil
		}
		blanking := p.blankingDash(item, list.First)
		if blanking == nil {
			return nil
		}
		edits = append(edits, blanking...)
	}
	return edits
}

// blankingDash gives nil unless the keys of an item are in line with those of another, and right after their dash.
func (p *Plan) blankingDash(item, other *syntax.Node) []Edit {
	text := p.doc.Text
	dash := len(strings.TrimRight(text[:item.Start], whiteSpace)) - len("-")
	isAligned := indentAt(text, int(item.Start)) == indentAt(text, int(other.Start))
	if text[dash] != '-' || !startsLine(text, dash) || !isAligned {
		return nil
	}
	return []Edit{{dash, dash + 1, " "}}
}

// isOwnMap reports whether a value is a map with entries, whose text stands for nothing else.
func (p *Plan) isOwnMap(n *syntax.Node) bool {
	return isBare(n) && n.Kind == syntax.Map && n.First != nil && !p.sharing.isShared(n)
}

func previousOf(n *syntax.Node) *syntax.Node {
	for sibling := range n.Parent.Children() {
		if sibling.Next == n {
			return sibling
		}
	}
	return nil
}
