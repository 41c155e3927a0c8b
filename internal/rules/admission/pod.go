package admission

import (
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	amounts "k8s.io/component-helpers/resource"

	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// pod is one on its way through the plugins. Its lists start with the items of its template, in their order.
type pod struct {
	*corev1.Pod
	containers []container
	// filled has the default behind each amount that a LimitRange has given.
	filled map[amountID]cause
	// undecided has the resources for which ranges give different defaults, so that chance decides.
	undecided map[corev1.ResourceName]bool
	// hasDoubtfulRange is true where nothing is known of the amounts that it lacks. To ask may render other targets.
	hasDoubtfulRange func() bool
	// sums gives what a quota counts. It is first asked once all other plugins are done.
	sums func() holder
	// unknown has the fields of its spec that hang on a control which we do not see.
	unknown []string
}

// container is an init container too.
type container struct {
	*corev1.Container
	written *syntax.Node
}

func (c container) String() string { return "the container " + rule.Show(c.written.Get("name")) }

// podOf gives nil where a value has the wrong type.
func (j *judge) podOf(r *request) *pod {
	p := &pod{Pod: decoded[corev1.Pod](r.written, r.resource, j.Release), filled: map[amountID]cause{}, undecided: map[corev1.ResourceName]bool{}}
	written := r.written.Get("spec")
	if p.Pod == nil || written.Type() != syntax.Map {
		return nil
	}
	p.hasDoubtfulRange = sync.OnceValue(j.hasDoubtfulRange)
	p.sums = sync.OnceValue(func() holder { return r.whole(amounts.PodResourcesOptions{}) })
	p.addContainers(p.Spec.InitContainers, written.Get("initContainers"))
	p.addContainers(p.Spec.Containers, written.Get("containers"))

	if r.isMadeBy("StatefulSet") {
		p.addClaims(r.maker.written.At("spec", "volumeClaimTemplates"))
	}
	if !j.Gates.IsOn(gate.PodLevelResources, j.Release) {
		p.Spec.Resources = nil
	}
	p.fillOwnRequests()
	return p
}

func (p *pod) addContainers(containers []corev1.Container, written *syntax.Node) {
	for i := range containers {
		p.containers = append(p.containers, container{&containers[i], written.Follow([]string{strconv.Itoa(i)})})
	}
}

// addClaims lets each take the place of a volume of its name.
func (p *pod) addClaims(templates *syntax.Node) {
	for template := range templates.Children() {
		volume := corev1.Volume{Name: template.At("metadata", "name").Str()}
		volume.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: madeUp}
		if i := slices.IndexFunc(p.Spec.Volumes, func(other corev1.Volume) bool { return other.Name == volume.Name }); i >= 0 {
			p.Spec.Volumes[i] = volume
		} else {
			p.Spec.Volumes = append(p.Spec.Volumes, volume)
		}
	}
}

// ownLimits gives those that it has as a whole.
func (p *pod) ownLimits() corev1.ResourceList {
	if p.Spec.Resources == nil {
		return nil
	}
	return p.Spec.Resources.Limits
}

// fillOwnRequests follows defaultPodRequests, for a Pod that has limits as a whole.
func (p *pod) fillOwnRequests() {
	own := p.Spec.Resources
	if len(p.ownLimits()) == 0 {
		return
	}
	for _, source := range []corev1.ResourceList{amounts.AggregateContainerRequests(p.Pod, amounts.PodResourcesOptions{}), own.Limits} {
		for name, amount := range source {
			if _, isSet := own.Requests[name]; !isSet && amounts.IsSupportedPodLevelResource(name) {
				own.Requests = with(own.Requests, name, amount)
			}
		}
	}
}

// with makes the map if it is nil.
func with[M ~map[K]V, K comparable, V any](entries M, key K, value V) M {
	if entries == nil {
		entries = M{}
	}
	entries[key] = value
	return entries
}

// ownerOf names the container or the volume that a value of a Pod lies in, or gives "".
func ownerOf(n *syntax.Node) string {
	for ; n.Parent != nil; n = n.Parent {
		switch name := rule.Show(n.Get("name")); n.Parent.Name() {
		case "containers", "initContainers":
			return " of the container " + name
		case "volumes":
			return " of the volume " + name
		}
	}
	return ""
}
