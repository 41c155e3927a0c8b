package terraform

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// leaves has the values whose type the schema leaves open, by their path without indexes.
type leaves map[string][]*syntax.Node

// mixedLists reports the innermost lists whose items differ in the type of such a value.
func (p *pass) mixedLists(n *syntax.Node, t *schema.Type, workloads *Workloads) leaves {
	if n.IsScalar() && (t.Kind == schema.IntOrString || t.Kind == schema.Any || t.Kind == schema.Quantity && t.Custom != nil) {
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
		named := slices.DeleteFunc(slices.Clone(nodes), func(n *syntax.Node) bool {
			return n.Kind != syntax.String || syntax.IsDigits(n.Text) && p.Resource.Type.Custom == nil
		})
		if len(named) > 0 && len(named) < len(nodes) {
			p.mixedList(n, path, named, workloads)
			delete(found, path)
		}
	}
	return found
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
		intents, numbers = append(intents, edit.Set(name, number)), append(numbers, number+" for "+rule.Show(name))
	}
	f.Repair(rule.Unsafe, "write "+strings.Join(numbers, ", "), intents...)
}

// Workloads knows the named ports of the Pods among the inputs. It is safe for concurrent use.
type Workloads struct {
	mutex sync.Mutex
	pods  []pod
}

type pod struct {
	namespace string
	labels    map[string]string
	// ports is by name and protocol.
	ports map[[2]string]string
}

func namespaceOf(object *syntax.Node) string {
	return cmp.Or(object.At("metadata", "namespace").Str(), "default")
}

func portID(name string, port *syntax.Node) [2]string {
	return [2]string{strings.Clone(name), strings.Clone(strings.ToUpper(cmp.Or(port.Get("protocol").Str(), "TCP")))}
}

// Add takes any object, and keeps what it says about Pods.
func (w *Workloads) Add(object *syntax.Node) {
	template := cmp.Or(object.At("spec", "jobTemplate", "spec", "template"), object.At("spec", "template"), object)
	if template.At("spec", "containers") == nil {
		return
	}
	p := pod{strings.Clone(namespaceOf(object)), map[string]string{}, map[[2]string]string{}}
	for label := range template.At("metadata", "labels").Children() {
		p.labels[strings.Clone(label.Name())] = strings.Clone(label.Str())
	}
	for _, list := range []string{"containers", "initContainers"} {
		for container := range template.At("spec", list).Children() {
			for port := range container.Get("ports").Children() {
				id := portID(port.Get("name").Str(), port)
				if number, err := strconv.ParseUint(port.Get("containerPort").Str(), 0, 16); err == nil && p.ports[id] == "" {
					p.ports[id] = strconv.FormatUint(number, 10)
				}
			}
		}
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.pods = append(w.pods, p)
}

// port gives the number that all Pods of a Service have for a name, or "".
func (w *Workloads) port(service, name *syntax.Node) (number string) {
	selector := slices.Collect(service.At("spec", "selector").Children())
	for _, p := range w.pods {
		if len(selector) == 0 || p.namespace != namespaceOf(service) || slices.ContainsFunc(selector, func(label *syntax.Node) bool {
			value, found := p.labels[label.Name()]
			return !found || value != label.Str()
		}) {
			continue
		}
		its := p.ports[portID(name.Text, name.Parent)]
		if its == "" || number != "" && number != its {
			return ""
		}
		number = its
	}
	return number
}
