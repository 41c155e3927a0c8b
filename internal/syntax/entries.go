package syntax

import "slices"

// entries builds a map or a list.
type entries struct {
	parent, last *Node
	// seen has a bit for each key. Only where two keys share one can they be equal.
	seen             uint64
	mayRepeat, merge bool
}

func (c *entries) add(n *Node) {
	n.Parent, n.Next = c.parent, nil
	if c.last == nil {
		c.parent.First, n.Index = n, 0
	} else {
		c.last.Next, n.Index = n, c.last.Index+1
	}
	c.last = n
}

func (p *Parser) addEntry(m *entries, key, value *Node) {
	if key.Kind != String {
		if key.Kind >= Map {
			p.fail(int(key.Start), "a map or list cannot be a key; if this is text, it needs quotes")
		}
		key.Text = key.keyName()
	}
	key.Parent, value.Key = value, key
	m.add(value)
	hash := uint(len(key.Text))
	if hash > 0 {
		hash = hash*7 + uint(key.Text[0])*3 + uint(key.Text[hash-1])*5 + uint(key.Text[hash/2])
	}
	bit := uint64(1) << (hash & 63)
	m.mayRepeat = m.mayRepeat || m.seen&bit != 0
	m.merge = m.merge || key.flags&mergeKey != 0
	m.seen |= bit
}

// closeMap leaves each key once, as go-yaml does: entries and merges apply in order, and the last wins.
func (p *Parser) closeMap(m *entries) *Node {
	if !m.needsRebuild() {
		return m.parent
	}
	all := make([]*Node, 0, m.last.Index+1)
	for entry := range m.parent.Children() {
		if entry.Key.flags&mergeKey == 0 {
			all = append(all, entry)
		} else {
			m.parent.flags |= merges
			all = p.appendMerged(all, entry)
		}
	}
	winners := make(map[string]*Node, len(all))
	for _, entry := range all {
		winners[entry.Key.Text] = entry
	}
	m.parent.First, m.last = nil, nil
	for _, entry := range all {
		if winner := winners[entry.Key.Text]; winner == entry {
			m.add(entry)
		} else {
			entry.Parent, entry.Next = m.parent, nil
			p.doc.Overrides = append(p.doc.Overrides, Override{Loser: entry, Winner: winner})
		}
	}
	return m.parent
}

// needsRebuild compares the keys only of a small map, since that takes quadratic time.
func (c *entries) needsRebuild() bool {
	if c.mayRepeat && !c.merge {
		return c.last.Index >= 32 || repeatsKey(c.parent)
	}
	return c.merge
}

func repeatsKey(m *Node) bool {
	for entry := m.First; entry != nil; entry = entry.Next {
		for later := entry.Next; later != nil; later = later.Next {
			if later.Key.Text == entry.Key.Text {
				return true
			}
		}
	}
	return false
}

// appendMerged adds what a "<<" brings in. Of a list of maps, the first wins.
func (p *Parser) appendMerged(all []*Node, value *Node) []*Node {
	sources := []*Node{value}
	if value.Kind == List && value.Style != Alias {
		sources = slices.Collect(value.Children())
	}
	for _, source := range slices.Backward(sources) {
		if source.Kind != Map {
			p.fail(int(source.Start), `"<<" takes a map, or a list of maps`)
		}
		if source.flags&anchored != 0 {
			source = p.copy(source) // its entries stay with it for later aliases
		}
		for entry := range source.Children() {
			entry.flags |= merged
			all = append(all, entry)
		}
	}
	return all
}
