// Package migrate rewrites an object of an old API version as one of its successor.
// It reports nothing itself: it gives repairs to the faults that other passes have found.
package migrate

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// migration collects the changes to one object.
type migration struct {
	root *syntax.Node
	// from and to are API versions.
	from, to string
	// isDeployed is as Deployed in rule.Subject.
	isDeployed bool
	intents    []edit.Intent
	// home is set where old fields move to another map than their own.
	home *syntax.Node
	// doubt says why the result is a guess, and obstacle why there is none.
	doubt, obstacle string
}

// Offer gives a fault at an apiVersion the migration to another, or says in its message why there is none.
func Offer(s *rule.Subject, f *rule.Fault, to string, safety rule.Safety) {
	successor := s.Release.Resource(to, s.Kind)
	if !s.MayReshape() || successor == nil || f.Node.Name() != "apiVersion" {
		return
	}
	m := &migration{root: s.Node, from: s.APIVersion, to: to, isDeployed: s.Deployed, intents: []edit.Intent{edit.SetString(f.Node, to)}}
	// A version that never was has no defaults to keep.
	if schema.IsBuiltin(s.APIVersion, s.Kind) {
		m.migrate(s.Kind, successor.Type)
		if m.mayDiffer(s.Kind) && hidesStructure(s.Node, successor.Type) {
			m.obstacle = "a part of it is not written out"
		}
	}

	switch {
	case m.obstacle != "":
		f.Message += "; that needs a person, since " + m.obstacle
	case m.doubt != "":
		f.Message += "; " + m.doubt
		f.Repair(rule.Unsafe, "migrate it to "+to, m.intents...)
	default:
		f.Repair(safety, "migrate it to "+to, m.intents...)
	}
}

func (m *migration) migrate(kind string, t *schema.Type) {
	switch kind {
	case "Deployment", "DaemonSet", "ReplicaSet", "StatefulSet":
		m.workload(kind)
	case "Ingress":
		m.pathTypes()
	case "PodDisruptionBudget":
		m.disruptionBudget()
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
		m.webhooks()
	case "CertificateSigningRequest":
		m.signingRequest()
	case "CustomResourceDefinition":
		// Its other fields move once they have a version to move into.
		m.definition()
		return
	}
	m.renewAll(m.root, t)
}

// mayDiffer reports whether more than the apiVersion can change.
func (m *migration) mayDiffer(kind string) bool {
	same := []string{"CronJob", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "StorageClass", "PriorityClass", "NetworkPolicy", "IngressClass", "APIService"}
	return !slices.Contains(same, kind) && m.from != "autoscaling/v2beta2"
}

func isPlaceholder(n *syntax.Node) bool { return strings.Contains(n.Str(), "${") }

// hidesStructure reports whether a placeholder stands for a map or a list. No migration looks into metadata or a Pod.
func hidesStructure(n *syntax.Node, t *schema.Type) bool {
	if t.Kind < schema.Object || t.Name == "ObjectMeta" || t.Name == "PodSpec" {
		return false
	}
	for child := range n.Children() {
		inner := t.Elem
		if field := t.Field(child.Name()); field != nil {
			inner = field.Type
		}
		isOldBackend := inner == nil && t.Kind == schema.Object && child.Name() == "backend"
		if isOldBackend && isPlaceholder(child) {
			return true
		}
		if inner != nil && hidesStructure(child, inner) {
			return true
		}
	}
	return isPlaceholder(n)
}

// renewAll walks the object beside the successor's schema.
func (m *migration) renewAll(n *syntax.Node, t *schema.Type) {
	renewed := m.renew(n, t)
	for child := range n.Children() {
		field := t.Field(child.Name())
		switch {
		case child.Parent == m.root && child.Name() == "status":
		case renewed[child.Name()] != nil:
			m.renewAll(child, renewed[child.Name()])
		case field != nil:
			m.renewAll(child, field.Type)
		case t.Elem != nil:
			m.renewAll(child, t.Elem)
		case t.Kind == schema.Object && strings.Contains(m.from, "alpha"):
			m.obstacle = m.to + " has no field " + rule.Show(child.Key)
		}
	}
}

func (m *migration) add(intents ...edit.Intent) { m.intents = append(m.intents, intents...) }

// writeOut inserts a value that was the default, unless the field is set. The keys lead from a map that is there.
func (m *migration) writeOut(n *syntax.Node, json string, keys ...string) {
	for len(keys) > 0 && n.Get(keys[0]) != nil {
		n, keys = n.Get(keys[0]), keys[1:]
	}
	switch {
	case len(keys) > 0 && (n.Type() == syntax.Map || n.Type() == syntax.Null):
		m.add(edit.Insert(n, json, keys...))
	case len(keys) == 0 && isBlank(n):
		m.add(edit.Set(n, json))
	}
}

func isBlank(n *syntax.Node) bool {
	if n.Kind == syntax.String {
		return n.Text == ""
	}
	return n.Kind == syntax.Null || n.IsEmpty()
}

func (m *migration) remove(n *syntax.Node) {
	if n != nil {
		m.add(edit.Remove(n))
	}
}
