package terraform

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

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

func (p pod) hasLabels(selector []*syntax.Node) bool {
	for _, label := range selector {
		value, found := p.labels[label.Name()]
		if !found || value != label.Str() {
			return false
		}
	}
	return true
}

func namespaceOf(object *syntax.Node) string {
	return cmp.Or(object.At("metadata", "namespace").Str(), "default")
}

func portID(name string, port *syntax.Node) [2]string {
	protocol := strings.ToUpper(cmp.Or(port.Get("protocol").Str(), "TCP"))
	return [2]string{strings.Clone(name), strings.Clone(protocol)}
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
				number, err := strconv.ParseUint(port.Get("containerPort").Str(), 0, 16)
				if err == nil && p.ports[id] == "" {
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
	if len(selector) == 0 {
		return ""
	}
	for _, p := range w.pods {
		if p.namespace != namespaceOf(service) || !p.hasLabels(selector) {
			continue
		}
		its := p.ports[portID(name.Text, name.Parent)]
		disagrees := number != "" && number != its
		if its == "" || disagrees {
			return ""
		}
		number = its
	}
	return number
}
