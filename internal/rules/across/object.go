package across

import (
	"cmp"
	"slices"
	"strings"
	"unique"

	"github.com/cespare/xxhash/v2"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// hash stands for some texts. It is 0 for what is not known.
type hash uint64

// hashOf gives the same in each run, so that a cache can keep it.
func hashOf(texts ...string) (h hash) {
	const odd = 0x9e3779b97f4a7c15
	for _, text := range texts {
		h = h*odd + hash(xxhash.Sum64String(text))
	}
	return h
}

// Object is what an index keeps of an object. Nothing in it points into the text.
type Object struct {
	// Namespace is "" where it is not known.
	APIVersion, Kind, Namespace string
	// Address is of the group, the kind and the name.
	Address, Text hash
	// Document is of the whole text that it stands in. IsFaulty is set where that has a finding, or one was switched off.
	Document hash
	IsFaulty bool
	// Fills is the address of a Secret that a controller writes for it.
	Fills hash
	// Labels are those of the Pods that it keeps running, and Offers are its ports or keys. Both are sorted.
	Labels, Offers []hash
	Needs          []need
	// Account is set on a ServiceAccount, and on what has Pods that name one.
	Account *account
	// IsOpen is set where it may offer more than its text shows.
	IsOpen bool
	IsHook bool
	Wishes Wishes
}

// Wishes are what the Pods of an object ask of the classes in their cluster.
type Wishes struct {
	PriorityClass string
	// HasMore is set where they have a priority, a policy for preemption or a runtime of their own.
	HasMore bool
}

// Reduce turns a parsed object into its hashes.
func Reduce(doc *syntax.Document, root *syntax.Node, apiVersion, kind string, d deployer.Deployer) Object {
	metadata := root.Get("metadata")
	o := Object{APIVersion: shared(apiVersion), Kind: shared(kind), Text: hashOf(doc.Source(root)), IsHook: deployer.Deployer{}.IsHook(root)}
	if name := metadata.Get("name").Str(); name != "" {
		group, _ := schema.SplitAPIVersion(apiVersion)
		o.Address = hashOf(group, kind, name)
	}
	if namespace := metadata.Get("namespace"); isKnown(namespace) {
		o.Namespace = shared(namespace.Text)
	}

	pod := podOf(root, kind)
	o.addAccount(accountOf(pod), root, d)
	o.Wishes = WishesOf(root, kind)

	switch {
	case apiVersion == "v1" && kind == accountKind:
		o.addAccount(metadata.Get("name"), root, d)
	case apiVersion == "v1" && kind == "Service":
		o.addServicePorts(root.Get("spec"))
	case apiVersion == "v1" && (kind == "ConfigMap" || kind == "Secret"):
		o.addKeys(root)
	case kind == "ExternalSecret", kind == "SealedSecret", kind == "Certificate":
		name := cmp.Or(root.At("spec", "target", "name"), root.At("spec", "secretName"), metadata.Get("name"))
		o.Fills = hashOf("", "Secret", name.Str())
	case kind != "Job" && kind != "CronJob" && !o.IsHook:
		// A Job that shares a Service's labels is not what the Service is for.
		o.addPod(pod)
	}
	slices.Sort(o.Labels)
	slices.Sort(o.Offers)

	visitNeeds(root, apiVersion, kind, func(_, _ *syntax.Node, n need) { o.Needs = append(o.Needs, n) })
	return o
}

// Place says which document some objects stand in.
func Place(objects []Object, document string, isFaulty bool) {
	whole := hashOf(document)
	for i := range objects {
		objects[i].Document, objects[i].IsFaulty = whole, isFaulty
	}
}

// shared gives a copy of a text that many objects have.
func shared(text string) string { return unique.Make(text).Value() }

// WishesOf gives none for an object without Pods.
func WishesOf(root *syntax.Node, kind string) (w Wishes) {
	for entry := range podOf(root, kind).Get("spec").Children() {
		switch entry.Name() {
		case "priorityClassName":
			w.PriorityClass = shared(entry.Str())
		case "priority", "preemptionPolicy", "runtimeClassName":
			w.HasMore = true
		}
	}
	return w
}

// isKnown rules out what another tool fills in.
func isKnown(n *syntax.Node) bool { return n.Str() != "" && !decode.IsFilledInLater(n.Text) }

func (o *Object) offer(n *syntax.Node) {
	if isKnown(n) {
		o.Offers = append(o.Offers, hashOf(n.Text))
	} else if n.Str() != "" {
		o.IsOpen = true
	}
}

func (o *Object) addServicePorts(spec *syntax.Node) {
	for port := range spec.Get("ports").Children() {
		o.offer(port.Get("name"))
		o.offer(port.Get("port"))
	}
	o.IsOpen = o.IsOpen || spec.Get("type").Str() == "ExternalName"
}

func (o *Object) addKeys(root *syntax.Node) {
	for _, field := range []string{"data", "stringData", "binaryData"} {
		for entry := range root.Get(field).Children() {
			o.offer(entry.Key)
		}
	}
	isFilledByController := o.Offers == nil ||
		root.Get("type").Str() == "kubernetes.io/service-account-token" ||
		asksFor(root, "generat", "replicat", "reflect", "inject", "sealedsecrets")
	o.IsOpen = o.IsOpen || isFilledByController
}

func (o *Object) addPod(pod *syntax.Node) {
	if pod == nil {
		return
	}
	o.Labels = pairsOf(pod.At("metadata", "labels"))
	for container := range containersOf(pod) {
		isOverBeforeStart := container.Parent.Name() == "initContainers" && container.Get("restartPolicy").Str() != "Always"
		if isOverBeforeStart {
			continue
		}
		for port := range container.Get("ports").Children() {
			o.offer(port.Get("name"))
		}
	}
	o.IsOpen = o.IsOpen || asksFor(pod, "inject", "dapr.io/enabled")
}

func pairsOf(labels *syntax.Node) (pairs []hash) {
	pairs = slices.Grow(pairs, labels.Len())
	for label := range labels.Children() {
		pairs = append(pairs, hashOf(label.Name(), label.Str()))
	}
	return pairs
}

// asksFor reports whether a label or an annotation with one of some words in its key is switched on.
func asksFor(object *syntax.Node, words ...string) bool {
	for _, field := range []string{"labels", "annotations"} {
		for entry := range object.At("metadata", field).Children() {
			hasWord := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(entry.Name(), word) })
			if hasWord && entry.Text != "false" && entry.Text != "disabled" {
				return true
			}
		}
	}
	return false
}
