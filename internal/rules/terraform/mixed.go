package terraform

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// leaves has the values whose type the schema leaves open, by their path without indexes.
type leaves map[string][]*syntax.Node

func leavesTypeOpen(t *schema.Type) bool {
	if t.Kind == schema.Quantity {
		return t.Custom != nil
	}
	return t.Kind == schema.IntOrString || t.Kind == schema.Any
}

// mixedLists reports the innermost lists whose items differ in the type of such a value.
func (p *pass) mixedLists(n *syntax.Node, t *schema.Type, workloads *Workloads) leaves {
	if n.IsScalar() && leavesTypeOpen(t) {
		return leaves{"": {n}}
	}
	// Inside a free-form value, the provider keeps lists as tuples.
	if n.First == nil || t.Kind == schema.Any {
		return nil
	}
	found := leaves{}
	for child := range n.Children() {
		for path, nodes := range p.mixedLists(child, fieldOf(child, t).Type, workloads) {
			if child.Key != nil {
				path = "." + child.Name() + path
			}
			found[path] = append(found[path], nodes...)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(found)) {
		nodes := found[path]
		named := slices.DeleteFunc(slices.Clone(nodes), p.countsAsNumber)
		if len(named) > 0 && len(named) < len(nodes) {
			p.mixedList(n, path, named, workloads)
			delete(found, path)
		}
	}
	return found
}

// countsAsNumber includes quoted digits in a built-in kind.
func (p *pass) countsAsNumber(n *syntax.Node) bool {
	if n.Kind != syntax.String {
		return true
	}
	return syntax.IsDigits(n.Text) && p.Resource.Type.Custom == nil
}

func (p *pass) mixedList(list *syntax.Node, path string, named []*syntax.Node, workloads *Workloads) {
	f := p.Errorf(mixedList, list, "%s mixes numbers and names%s, which crashes this provider; upgrade to 2.8.0 or later",
		rule.Label(list), strings.Replace(rule.Shorten(path), ".", " in ", 1))
	if p.Kind != "Service" || path != ".targetPort" {
		return
	}
	var intents []edit.Intent
	var numbers []string
	for _, name := range named {
		number := workloads.port(p.Node, name)
		if number == "" {
			return
		}
		intents = append(intents, edit.Set(name, number))
		numbers = append(numbers, number+" for "+rule.Show(name))
	}
	f.Repair(rule.Unsafe, "write "+strings.Join(numbers, ", "), intents...)
}
