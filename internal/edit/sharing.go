package edit

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// place names a node's text. The copies that aliases and merges make have the place of their original.
type place struct {
	start, end int32
	key        bool
}

func placeOf(n *syntax.Node) place { return place{n.Start, n.End, n.IsKey()} }

// sharing knows which nodes depend on the same text. It is empty for most documents.
type sharing struct {
	// uses has the nodes of the tree by place, and unread those among them that nobody judged.
	uses   map[place][]*syntax.Node
	unread map[*syntax.Node]bool
	// aliases is by the place of their anchor, and anchors is the reverse.
	aliases map[place][]*syntax.Node
	anchors map[place]place
	// anchorOffsets is sorted.
	anchorOffsets []int32
	winners       map[*syntax.Node]bool
	// agreed remembers for a place whether all its uses have the same intent.
	agreed map[place]bool
}

func newSharing(doc *syntax.Document, unread []*syntax.Node) (s sharing) {
	if len(doc.Overrides) > 0 {
		s.winners = map[*syntax.Node]bool{}
		for _, o := range doc.Overrides {
			s.winners[o.Winner] = true
		}
	}
	if len(doc.Aliases) == 0 {
		return s
	}
	s.uses, s.unread = map[place][]*syntax.Node{}, map[*syntax.Node]bool{}
	s.aliases, s.anchors = map[place][]*syntax.Node{}, map[place]place{}
	for _, use := range doc.Aliases {
		anchor := placeOf(use.Anchor)
		s.aliases[anchor] = append(s.aliases[anchor], use.Alias)
		s.anchors[placeOf(use.Alias)] = anchor
		s.anchorOffsets = append(s.anchorOffsets, use.Anchor.Lead)
	}
	slices.Sort(s.anchorOffsets)
	for _, n := range unread {
		s.unread[n] = true
	}
	s.index(doc.Root, false)
	return s
}

func (s *sharing) index(n *syntax.Node, unread bool) {
	unread = unread || s.unread[n]
	for _, part := range [...]*syntax.Node{n.Key, n} {
		if part != nil {
			s.uses[placeOf(part)] = append(s.uses[placeOf(part)], part)
			if unread {
				s.unread[part] = true
			}
		}
	}
	for child := range n.Children() {
		s.index(child, unread)
	}
}

// anchorsWithin reports whether the text of an entry defines an anchor that is in use.
func (s *sharing) anchorsWithin(n *syntax.Node) bool {
	i, _ := slices.BinarySearch(s.anchorOffsets, entryStart(n))
	return i < len(s.anchorOffsets) && s.anchorOffsets[i] < n.End
}

// original is the node that stands where n's text is written, or nil if a merge has dissolved that map.
func (s *sharing) original(n *syntax.Node) *syntax.Node {
	written := func(use *syntax.Node) bool { return !use.IsCopy() && !use.IsMerged() }
	if written(n) {
		return n
	}
	if i := slices.IndexFunc(s.uses[placeOf(n)], written); i >= 0 {
		return s.uses[placeOf(n)][i]
	}
	return nil
}

func (s *sharing) isShared(n *syntax.Node) bool {
	return n.IsCopy() || n.IsMerged() || len(s.uses[placeOf(n)]) > 1 || s.aliases[placeOf(n)] != nil
}

// disputed reports whether an intent would change text that another use needs as it is.
func (p *Plan) disputed(in Intent) bool {
	s, at := &p.sharing, placeOf(in.target())
	if in.to != nil {
		return s.isShared(in.node) || s.isShared(in.to.parent)
	}
	if in.action == remove && s.original(in.node) == nil {
		return true
	}
	if in.action == set && in.node.IsSecret() && p.copiesValue(in) {
		return true
	}
	if len(s.uses[at]) < 2 {
		return false
	}
	if _, known := s.agreed[at]; !known {
		s.agreed[at] = !slices.ContainsFunc(s.uses[at], func(use *syntax.Node) bool {
			return !s.unread[use] && !p.intents[use].sameChange(in)
		})
		for _, use := range s.uses[at] {
			if s.agreed[at] && s.unread[use] {
				p.intents[use] = Intent{node: use, action: in.action, text: in.text}
			}
		}
	}
	return !s.agreed[at]
}

// copiesValue reports whether an intent writes an anchor's value in a second place, which must not happen to a secret.
func (p *Plan) copiesValue(in Intent) bool {
	s, at := &p.sharing, placeOf(in.node)
	differs := func(n *syntax.Node) bool { return !p.intents[n].sameChange(in) }
	if anchor, isAlias := s.anchors[at]; isAlias {
		return len(s.uses[anchor]) == 0 || slices.ContainsFunc(s.uses[anchor], differs)
	}
	return slices.ContainsFunc(s.aliases[at], differs)
}
