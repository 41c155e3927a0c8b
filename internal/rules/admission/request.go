package admission

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// request is one object that the server is asked to create: the subject, or one that a controller makes for it.
type request struct {
	resource *schema.Resource
	// written is the map in the subject that it is made from.
	written *syntax.Node
	// maker is the request of the controller that makes it, or nil.
	maker *request
	// At most one of these is set, as the plugins have changed it so far.
	pod   *pod
	claim *corev1.PersistentVolumeClaim
	// forms is set on first use.
	forms []func() fields
	// count is how many of it there are at once, as far as that is sure. isIdle is set where none is made for now.
	count  int64
	isIdle bool
	// standing is that of the least sure control that has changed it.
	standing rule.Standing
	// refused says what it means for the subject if it is.
	refused string
}

func typeOf(resource *schema.Resource) schema.TypeName {
	return schema.TypeName{APIVersion: resource.APIVersion(), Kind: resource.Kind}
}

func (j *judge) derive() []*request {
	own := &request{resource: j.Resource, written: j.Node, count: 1, refused: "the server refuses it"}
	if !j.decode(own) {
		return nil
	}
	requests := []*request{own}
	for i := 0; i < len(requests); i++ {
		for _, product := range rule.Makes(typeOf(requests[i].resource)) {
			requests = append(requests, j.requestsFor(product, requests[i])...)
		}
	}
	return requests
}

func (j *judge) requestsFor(p rule.Product, maker *request) (requests []*request) {
	if maker.pod != nil {
		return j.ephemeralClaims(maker)
	}
	templates := []*syntax.Node{maker.written.At(p.Path...)}
	if templates[0].Type() == syntax.List {
		templates = slices.Collect(templates[0].Children())
	}
	spec := maker.written.Get("spec")
	for _, template := range templates {
		r := &request{resource: j.resource(p.Kind), written: template, maker: maker, count: 1, refused: "its " + p.Kind.Kind + "s are refused"}
		if replicas, isSet := spec.Get("replicas").Int(); isSet && len(p.Path) > 0 {
			r.count = replicas
		}
		r.isIdle = maker.isIdle || r.count == 0 || isHalted(spec)
		if template.Type() == syntax.Map && j.decode(r) {
			requests = append(requests, r)
		}
	}
	return requests
}

// ephemeralClaims gives those that are made for each Pod once it is there.
func (j *judge) ephemeralClaims(maker *request) (requests []*request) {
	for i, volume := range maker.pod.Spec.Volumes {
		if volume.Ephemeral == nil {
			continue
		}
		template := maker.written.Follow([]string{"spec", "volumes", strconv.Itoa(i), "ephemeral", "volumeClaimTemplate"})
		r := &request{resource: j.resource(rule.ClaimKind), written: template, maker: maker, count: maker.count, isIdle: maker.isIdle}
		r.refused = "the claim of its ephemeral volume is refused, so no Pod starts"
		if template.Type() == syntax.Map && j.decode(r) {
			requests = append(requests, r)
		}
	}
	return requests
}

// controller gives the request whose replicas say how many of it there are, or nil.
func (r *request) controller() *request {
	if r.maker != nil && r.maker.pod != nil {
		return r.maker.maker
	}
	return r.maker
}

func isHalted(spec *syntax.Node) bool {
	parallelism, isSet := spec.Get("parallelism").Int()
	return spec.Get("suspend").True() || spec.Get("paused").True() || isSet && parallelism == 0
}

// decode fails for a Pod or a claim with a value of the wrong type.
func (j *judge) decode(r *request) bool {
	switch typeOf(r.resource) {
	case rule.PodKind:
		r.pod = j.podOf(r)
		return r.pod != nil
	case rule.ClaimKind:
		r.claim = decoded[corev1.PersistentVolumeClaim](r.written, r.resource, j.Release)
		return r.claim != nil
	}
	return true
}

// name is nil where the server or a controller makes it up.
func (r *request) name() *syntax.Node {
	if r.maker != nil {
		return nil
	}
	return r.written.At("metadata", "name")
}

// isMadeBy takes the kind of the controller that makes it.
func (r *request) isMadeBy(kind string) bool { return r.maker != nil && r.maker.resource.Kind == kind }
