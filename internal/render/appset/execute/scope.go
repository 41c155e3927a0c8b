package execute

import (
	"maps"
	"slices"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
)

// way is the keys that lead to a parameter.
type way = []string

// maxWays keeps variables that are made of each other from doubling them without end.
const maxWays = 32

// scope has the parameters that the dot and each variable may stand for.
type scope map[string][]way

func rootScope() scope { return scope{".": {nil}, "$": {nil}} }

func (s scope) reads(pipe *parse.PipeNode) (ways []way) {
	for _, ref := range gotemplate.Refs(pipe) {
		for _, base := range s[ref.Base] {
			ways = append(ways, slices.Concat(base, ref.Keys))
		}
	}
	slices.SortFunc(ways, slices.Compare)
	ways = slices.CompactFunc(ways, slices.Equal)
	if len(ways) > maxWays {
		return []way{nil}
	}
	return ways
}

// declare gives what a pipeline reads, and notes that for its variables.
func (s scope) declare(pipe *parse.PipeNode) []way {
	ways := s.reads(pipe)
	for _, variable := range pipe.Decl {
		name := variable.Ident[0]
		if pipe.IsAssign {
			s[name] = slices.Concat(s[name][:min(len(s[name]), maxWays)], ways)
		} else {
			s[name] = ways
		}
	}
	return ways
}

// enter gives the scope in the body of an if, a with or a range.
func (s scope) enter(n *parse.BranchNode) scope {
	ways := s.declare(n.Pipe)
	if n.NodeType == parse.NodeIf {
		return s
	}
	inner := maps.Clone(s)
	inner["."] = ways
	if n.NodeType == parse.NodeRange {
		inner["."] = nil
		for _, w := range ways {
			inner["."] = append(inner["."], slices.Concat(w, way{Each}))
		}
		for _, variable := range n.Pipe.Decl {
			inner[variable.Ident[0]] = inner["."]
		}
	}
	return inner
}
