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

	dash := len(strings.TrimRight(text[:item.Start], whiteSpace)) - len("-")
	isAligned := indentAt(text, int(item.Start)) == indentAt(text, int(above.Start))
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
