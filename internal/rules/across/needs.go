package across

import (
	"iter"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// need is a port or a key that another object must offer.
type need struct {
	Offer hash
	// The other object has this kind and address, or else its Pods have these labels.
	Kind     string
	Address  hash
	Selector []hash
}

// visitor gets a need with the value that states it, and the name of the other object if it has one.
type visitor func(at, owner *syntax.Node, n need)

func visitNeeds(root *syntax.Node, apiVersion, kind string, visit visitor) {
	switch {
	case apiVersion == "v1" && kind == "Service":
		visit.targetPorts(root.Get("spec"))
	case apiVersion == "networking.k8s.io/v1" && kind == "Ingress":
		visit.backends(root.Get("spec"))
	default:
		visit.keys(podOf(root, kind))
	}
}

// podOf gives a Pod, or the template of any kind that has one where a Deployment does, or nil.
func podOf(root *syntax.Node, kind string) *syntax.Node {
	pod := root.At("spec", "template")
	switch kind {
	case "Pod":
		pod = root
	case "CronJob":
		pod = root.At("spec", "jobTemplate", "spec", "template")
	}
	if pod.At("spec", "containers") == nil {
		return nil
	}
	return pod
}

func containersOf(pod *syntax.Node) iter.Seq[*syntax.Node] {
	return func(yield func(*syntax.Node) bool) {
		for _, field := range []string{"initContainers", "containers"} {
			for container := range pod.At("spec", field).Children() {
				if !yield(container) {
					return
				}
			}
		}
	}
}

func (visit visitor) targetPorts(spec *syntax.Node) {
	if spec.Get("type").Str() == "ExternalName" {
		return
	}
	var selector []hash
	for port := range spec.Get("ports").Children() {
		target := port.Get("targetPort")
		isName := target.Type() == syntax.String && isKnown(target) && !syntax.IsDigits(target.Text)
		if !isName || isOfMesh(target.Text) {
			continue
		}
		if selector == nil {
			selector = pairsOf(spec.Get("selector"))
		}
		visit(target, nil, need{Offer: hashOf(target.Text), Selector: selector})
	}
}

// isOfMesh matches the ports of sidecars that a namespace's setting may bring.
func isOfMesh(port string) bool {
	return slices.ContainsFunc([]string{"linkerd-", "dapr-", "http-envoy-prom"}, func(start string) bool { return strings.HasPrefix(port, start) })
}

func (visit visitor) backends(spec *syntax.Node) {
	visit.backend(spec.At("defaultBackend", "service"))
	for host := range spec.Get("rules").Children() {
		for path := range host.At("http", "paths").Children() {
			visit.backend(path.At("backend", "service"))
		}
	}
}

func (visit visitor) backend(service *syntax.Node) {
	for port := range service.Get("port").Children() {
		// AWS's controller takes this name for an action in an annotation.
		if port.Text != "use-annotation" && port.Text != "0" {
			visit.named("Service", service.Get("name"), port)
		}
	}
}

func (visit visitor) keys(pod *syntax.Node) {
	for container := range containersOf(pod) {
		for variable := range container.Get("env").Children() {
			from := variable.Get("valueFrom")
			visit.keysOf("ConfigMap", from.Get("configMapKeyRef"), "name")
			visit.keysOf("Secret", from.Get("secretKeyRef"), "name")
		}
	}
	for volume := range pod.At("spec", "volumes").Children() {
		visit.keysOf("ConfigMap", volume.Get("configMap"), "name")
		visit.keysOf("Secret", volume.Get("secret"), "secretName")
		for source := range volume.At("projected", "sources").Children() {
			visit.keysOf("ConfigMap", source.Get("configMap"), "name")
			visit.keysOf("Secret", source.Get("secret"), "name")
		}
	}
}

// keysOf takes a reference with one key, or with a list of items.
func (visit visitor) keysOf(kind string, reference *syntax.Node, nameField string) {
	if reference == nil {
		return
	}
	optional := reference.Get("optional")
	isRequired := !optional.IsSet() || optional.Kind == syntax.Bool && !optional.True()
	if !isRequired {
		return
	}
	name := reference.Get(nameField)
	visit.named(kind, name, reference.Get("key"))
	for item := range reference.Get("items").Children() {
		visit.named(kind, name, item.Get("key"))
	}
}

func (visit visitor) named(kind string, name, wanted *syntax.Node) {
	if name.Str() != "" && isKnown(wanted) {
		visit(wanted, name, need{Offer: hashOf(wanted.Text), Kind: kind, Address: hashOf("", kind, name.Text)})
	}
}
