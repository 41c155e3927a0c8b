package cel

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// places has the children of the collections that a path has led through, by key or index.
type places map[*syntax.Node]map[string]*syntax.Node

// find follows a path such as spec.rules[0].labels[a.b] as far as the text has it.
func (p places) find(n *syntax.Node, path string) *syntax.Node {
	closers := ".["
	if strings.HasPrefix(path, "[") {
		path, closers = path[1:], "]"
	} else {
		path = strings.TrimPrefix(path, ".")
	}
	// A key may hold the character that ends a step, so each such place is tried.
	for end := 1; end <= len(path); end++ {
		if end < len(path) && !strings.Contains(closers, path[end:end+1]) {
			continue
		}
		if child := p.children(n)[path[:end]]; child != nil {
			return p.find(child, strings.TrimPrefix(path[end:], "]"))
		}
	}
	return n
}

func (p places) children(n *syntax.Node) map[string]*syntax.Node {
	if p[n] == nil {
		p[n] = map[string]*syntax.Node{}
		for child := range n.Children() {
			p[n][child.Step()] = child
		}
	}
	return p[n]
}
