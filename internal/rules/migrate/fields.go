package migrate

import (
	"cmp"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// OldField gives a fault at an unknown key its repair, if that is a field of an older version. It reports whether it is one.
func OldField(s *rule.Subject, f *rule.Fault, t *schema.Type) bool {
	if !s.MayReshape() || t.Custom != nil {
		return false
	}
	entry := f.Node.Parent
	m := &migration{root: s.Node}
	renewed := m.renew(entry.Parent, t)
	if renewed[entry.Name()] == nil {
		return false
	}
	f.Message += "; it is a field of an older API version"
	f.Home = cmp.Or(m.home, entry.Parent)
	if m.obstacle != "" {
		f.Message += ", and " + m.obstacle
	} else {
		f.Repair(rule.SafeIf(m.doubt == "" && !s.Wire), "write it as this version has it", m.intents...)
	}
	return true
}

// renewal is the changes to the old fields of one map.
type renewal struct {
	*migration
	node *syntax.Node
	t    *schema.Type
	// done has the old keys. Their types are empty, unless their values stay where they are.
	done map[string]*schema.Type
}

// renew takes a map with its type in the successor, and gives the old keys that it has dealt with.
func (m *migration) renew(n *syntax.Node, t *schema.Type) map[string]*schema.Type {
	r := &renewal{migration: m, node: n, t: t}
	switch t.Name {
	case "IngressSpec":
		r.move("backend", "defaultBackend")
	case "IngressBackend":
		r.backend()
	case "ResourceMetricSource", "ContainerResourceMetricSource", "PodsMetricSource", "ObjectMetricSource", "ExternalMetricSource":
		r.metric()
	case "LimitedPriorityLevelConfiguration":
		r.shares()
	case "Subject":
		r.drop("apiVersion")
	case "SubjectAccessReviewSpec":
		r.move("group", "groups")
	case "Endpoint":
		r.topology()
	case "RuntimeClass":
		r.runtimeClass()
	case "DeviceRequest":
		for _, key := range []string{"deviceClassName", "selectors", "allocationMode", "count", "adminAccess", "tolerations", "capacity"} {
			r.move(key, "exactly", key)
		}
	case "Device":
		r.basicDevice()
	case "CustomResourceDefinitionSpec":
		r.definitionSpec()
	case "CustomResourceConversion":
		r.move("webhookClientConfig", "webhook", "clientConfig")
		r.move("conversionReviewVersions", "webhook", "conversionReviewVersions")
	}
	return r.done
}

// take gives an old entry, or nil where it is not there or is a field of the successor too.
func (r *renewal) take(key string) *syntax.Node {
	entry := r.node.Get(key)
	if entry == nil || r.t.Field(key) != nil {
		return nil
	}
	if r.done == nil {
		r.done = map[string]*schema.Type{}
	}
	r.done[key] = &schema.Type{}
	return entry
}

func (r *renewal) drop(key string) { r.remove(r.take(key)) }

// move reports whether there was such an entry.
func (r *renewal) move(key string, keys ...string) bool {
	entry := r.take(key)
	switch {
	case entry == nil:
		return false
	case r.node.At(keys...) != nil && r.done[keys[0]] == nil:
		r.obstacle = strings.Join(keys, ".") + " is set too"
	case len(keys) == 1 && r.t.Field(keys[0]) != nil:
		r.add(edit.Rename(entry, keys[0]))
		r.done[key] = r.t.Field(keys[0]).Type
	default:
		parent, rest := r.nearest(keys)
		r.add(edit.Move(entry, parent, rest...))
	}
	return true
}

// nearest goes down some keys as far as there are maps that stay.
func (r *renewal) nearest(keys []string) (parent *syntax.Node, rest []string) {
	parent = r.node
	for r.done[keys[0]] == nil && len(keys) > 1 && parent.Get(keys[0]) != nil {
		parent, keys = parent.Get(keys[0]), keys[1:]
	}
	return parent, keys
}

func (r *renewal) insert(json string, keys ...string) {
	if r.node.At(keys...) == nil || r.done[keys[0]] != nil {
		parent, rest := r.nearest(keys)
		r.add(edit.Insert(parent, json, rest...))
	}
}

func (r *renewal) backend() {
	r.move("serviceName", "service", "name")
	port := r.node.Get("servicePort")
	if isPlaceholder(port) {
		r.obstacle = "it is not known whether servicePort is a number or a name"
	}
	if port.IsNumber() || syntax.IsDigits(port.Str()) {
		r.move("servicePort", "service", "port", "number")
	} else {
		r.move("servicePort", "service", "port", "name")
	}
}

func (r *renewal) metric() {
	// The object that is measured had the key that is now the target's.
	object := r.node.Get("target")
	if object.Get("kind") != nil && r.node.Get("describedObject") == nil {
		r.add(edit.Rename(object, "describedObject"))
		r.done = map[string]*schema.Type{"target": {}}
	}
	r.move("metricName", "metric", "name")
	r.move("selector", "metric", "selector")
	r.move("metricSelector", "metric", "selector")

	// Of two amounts, the later one here is what counts.
	kind := ""
	for _, amount := range []struct{ old, key, kind string }{
		{"targetValue", "value", "Value"},
		{"targetAverageValue", "averageValue", "AverageValue"},
		{"averageValue", "averageValue", "AverageValue"},
		{"targetAverageUtilization", "averageUtilization", "Utilization"},
	} {
		if r.move(amount.old, "target", amount.key) {
			kind = amount.kind
		}
	}
	if kind != "" {
		r.insert(syntax.Quote(kind), "target", "type")
	}
}

func (r *renewal) shares() {
	shares := cmp.Or(r.node.Get("assuredConcurrencyShares"), r.node.Get("nominalConcurrencyShares"))
	isRenamed := r.move("assuredConcurrencyShares", "nominalConcurrencyShares")
	// Before v1, a zero stood for the default.
	isOld := isRenamed || r.from != ""
	count, isCount := shares.Int()
	if isOld && isCount && count == 0 {
		r.add(edit.Set(shares, "30"))
	}
}

func (r *renewal) topology() {
	topology := r.take("topology")
	for label := range topology.Children() {
		switch label.Name() {
		case "kubernetes.io/hostname":
			r.insert(label.JSON(), "nodeName")
		case "topology.kubernetes.io/zone":
			r.insert(label.JSON(), "zone")
		default:
			r.doubt = "of an endpoint's topology, only the node and the zone can be kept"
		}
	}
	r.remove(topology)
}

func (r *renewal) runtimeClass() {
	spec := r.take("spec")
	for entry := range spec.Children() {
		r.insert(entry.JSON(), strings.Replace(entry.Name(), "runtimeHandler", "handler", 1))
	}
	r.remove(spec)
}

func (r *renewal) basicDevice() {
	basic := r.take("basic")
	for entry := range basic.Children() {
		r.insert(entry.JSON(), entry.Name())
	}
	r.remove(basic)
}
