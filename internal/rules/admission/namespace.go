package admission

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/cel"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

const nameLabel = "kubernetes.io/metadata.name"

// namespace is what is known of one.
type namespace struct {
	name string
	// definitions is nil where it is made elsewhere.
	definitions []rule.Control
}

func (c controls) namespaceNamed(name string) namespace {
	return namespace{name, surest(c.cluster.List(c.resource(namespaceKind), name))}
}

func (n namespace) standing() rule.Standing {
	if len(n.definitions) == 0 {
		return rule.Doubtful
	}
	return n.definitions[0].Standing
}

// entries has its labels or its annotations. One on which its definitions differ is unknown.
func (n namespace) entries(field string) map[string]any {
	entries := map[string]any{}
	for _, definition := range n.definitions {
		for entry := range definition.Metadata.Get(field).Children() {
			entries[entry.Name()] = entry.Str()
			if n.agreedOn(field, entry.Name()) == nil {
				entries[entry.Name()] = cel.Unknown{}
			}
		}
	}
	return entries
}

// agreedOn gives a label or an annotation that all of its definitions have alike, or nil.
func (n namespace) agreedOn(field, key string) (entry *syntax.Node) {
	for _, definition := range n.definitions {
		own := definition.Metadata.At(field, key)
		if own == nil || entry != nil && entry.Str() != own.Str() {
			return nil
		}
		if entry == nil {
			entry = own
		}
	}
	return entry
}

func (n namespace) labels() labelSet {
	set := labelSet{entries: map[string]any{}, mayHave: func(string) bool { return true }}
	if n.standing() != rule.Doubtful {
		set = labelSet{n.entries("labels"), isDeployersKey}
	}
	set.entries[nameLabel] = n.name
	return set
}

// isDeployersKey matches the labels that a deployer may give to what it makes.
func isDeployersKey(key string) bool {
	return strings.Contains(key, "fluxcd.io/") || key == "name" || key == "app.kubernetes.io/managed-by" || key == "app.kubernetes.io/instance"
}

// weighNamespace softens each refusal by a policy that hangs on the namespace, where nothing says that the subject goes to "default".
func (j *judge) weighNamespace(refusals []refusal) []refusal {
	isNamed := j.Node.At("metadata", "namespace").Str() != "" || j.Deployer.Namespace != "" || j.Cluster.IsLive()
	isByPolicy := func(r refusal) bool { return r.rule == admissionPolicy && r.effect == refuses }
	if isNamed || j.namespace == "" || !slices.ContainsFunc(refusals, isByPolicy) || len(j.namespaceNamed(j.namespace).definitions) > 0 {
		return refusals
	}
	s := *j.Subject
	s.Cluster = moved{j.Cluster}
	other := muted(s)
	other.namespace = another
	elsewhere := other.verdict()
	for i, r := range refusals {
		if isByPolicy(r) && !slices.ContainsFunc(elsewhere, func(same refusal) bool { return same.because.node == r.because.node }) {
			refusals[i].effect = refusesInDefault
		}
	}
	return refusals
}

// another can be the name of no real namespace.
const another = "Another"

// moved is a cluster in which all that names no namespace has gone to another.
type moved struct{ rule.Cluster }

func (m moved) List(kind *schema.Resource, namespace string) []rule.Control {
	if namespace == another {
		namespace = m.Namespace()
	}
	return m.Cluster.List(kind, namespace)
}

// document is for a policy's namespaceObject.
func (n namespace) document() cel.Document {
	metadata := unknownFields("labels", "annotations", "finalizers", "UID", "uid", "creationTimestamp", "resourceVersion")
	metadata["name"] = n.name
	if n.standing() == rule.Sure {
		metadata["labels"], metadata["annotations"] = n.labels().entries, n.entries("annotations")
	}
	object := unknownFields("spec", "status")
	object["metadata"] = map[string]any(metadata)
	return cel.Document{Fields: object}
}
