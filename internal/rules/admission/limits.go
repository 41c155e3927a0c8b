package admission

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	amounts "k8s.io/component-helpers/resource"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file follows the plugin LimitRanger.

// side is "requests" or "limits".
type side string

const (
	requests side = "requests"
	limits   side = "limits"
)

func (s side) of(r *corev1.ResourceRequirements) *corev1.ResourceList {
	if s == requests {
		return &r.Requests
	}
	return &r.Limits
}

func (s side) noun() string { return string(s[:len(s)-1]) }

// amountID is one request or limit of a container.
type amountID struct {
	container *corev1.Container
	side      side
	name      corev1.ResourceName
}

// bounds is one item of a LimitRange.
type bounds struct {
	corev1.LimitRangeItem
	control rule.Control
	index   int
}

// part gives the nearest written value, since the server fills some fields from others.
func (b bounds) part(field string, name corev1.ResourceName) cause {
	return partOf(b.control, "the range", "spec", "limits", strconv.Itoa(b.index), field, string(name))
}

func (j *judge) boundsOf(kind corev1.LimitType) (all []bounds) {
	for _, r := range listTyped[corev1.LimitRange](j.controls, rangeKind, j.namespace) {
		for i, item := range r.value.Spec.Limits {
			if item.Type == kind {
				all = append(all, bounds{item, r.Control, i})
			}
		}
	}
	return all
}

func namesIn(list corev1.ResourceList) []corev1.ResourceName { return slices.Sorted(maps.Keys(list)) }

func (j *judge) hasDoubtfulRange() bool {
	type doubt bool
	return bool(readFor(j.controls, rangeKind, j.namespace, func() doubt {
		isDoubtful := func(c typed[corev1.LimitRange]) bool { return c.Standing == rule.Doubtful }
		return doubt(slices.ContainsFunc(listTyped[corev1.LimitRange](j.controls, rangeKind, j.namespace), isDoubtful) || j.mayGetRange())
	}))
}

func (j *judge) fillLimits(r *request) {
	for _, b := range j.boundsOf(corev1.LimitTypeContainer) {
		for _, c := range r.pod.containers {
			for name, amount := range b.Default {
				r.fill(amountID{c.Container, limits, name}, amount, b.part("default", name))
			}
			for name, amount := range b.DefaultRequest {
				r.fill(amountID{c.Container, requests, name}, amount, b.part("defaultRequest", name))
			}
		}
	}
}

func (r *request) fill(id amountID, amount resource.Quantity, from cause) {
	list := id.side.of(&id.container.Resources)
	own, isSet := (*list)[id.name]
	_, isFilled := r.pod.filled[id]
	switch {
	case from.Standing == rule.Doubtful:
	case !isSet:
		*list, r.pod.filled[id] = with(*list, id.name, amount), from
		r.standing = max(r.standing, from.Standing)
	case isFilled && own.Cmp(amount) != 0:
		r.pod.undecided[id.name] = true
	}
}

// isKnown is false for a resource of which chance, or a range that we doubt, may decide some amount.
func (p *pod) isKnown(name corev1.ResourceName) bool {
	isGiven := func(c container) bool {
		written := c.written.Get("resources")
		return written.At("limits", string(name)).IsSet()
	}
	lacksSome := slices.ContainsFunc(p.containers, func(c container) bool { return !isGiven(c) })
	return !p.undecided[name] && (!lacksSome || !p.hasDoubtfulRange())
}

// holder has some amounts: a container, a Pod as a whole, or a claim.
type holder struct {
	corev1.ResourceRequirements
	title string
	// placeOf gives where a person would change one.
	placeOf func(side, corev1.ResourceName) place
}

// placeIn takes what has resources. A request that is absent follows from its limit.
func placeIn(written *syntax.Node, s side, name corev1.ResourceName) place {
	at := placeOf(written, "resources", string(s), string(name))
	if limit := placeOf(written, "resources", string(limits), string(name)); at.missing != nil && limit.missing == nil {
		return limit
	}
	return at
}

func (c container) holder() holder {
	return holder{c.Resources, c.String(), func(s side, name corev1.ResourceName) place { return placeIn(c.written, s, name) }}
}

// whole adds up the containers that run together. The largest stands for all.
func (r *request) whole(options amounts.PodResourcesOptions) holder {
	p := r.pod
	sums := corev1.ResourceRequirements{Requests: amounts.PodRequests(p.Pod, options), Limits: amounts.PodLimits(p.Pod, options)}
	return holder{sums, "the Pod", func(s side, name corev1.ResourceName) place {
		if own := placeIn(r.written.Get("spec"), s, name); own.missing == nil || len(p.containers) == 0 {
			return own
		}
		largest := slices.MaxFunc(p.containers, func(a, b container) int {
			amount := (*s.of(&a.Resources))[name]
			return amount.Cmp((*s.of(&b.Resources))[name])
		})
		return placeIn(largest.written, s, name)
	}}
}

func (r *request) claimed() holder {
	needs := corev1.ResourceRequirements{Requests: r.claim.Spec.Resources.Requests}
	return holder{needs, "the claim", func(s side, name corev1.ResourceName) place {
		return placeOf(r.written, "spec", "resources", string(s), string(name))
	}}
}

// describe gives such as `the memory limit 2Gi of the container "web"`.
func (h holder) describe(s side, name corev1.ResourceName) string {
	amount := (*s.of(&h.ResourceRequirements))[name]
	return fmt.Sprintf("the %s %s %s of %s", rule.Shorten(string(name)), s.noun(), rule.Reveal(h.placeOf(s, name).node, amount.String()), h.title)
}

func (j *judge) limitPod(r *request) {
	for _, c := range r.pod.containers {
		j.holdFilled(r, c)
		for _, b := range j.boundsOf(corev1.LimitTypeContainer) {
			j.holdWithin(b, r, c.holder())
		}
	}
	for _, b := range j.boundsOf(corev1.LimitTypePod) {
		j.holdWithin(b, r, r.whole(amounts.PodResourcesOptions{ExcludeOverhead: true}))
	}
}

// holdFilled is for a Pod that its defaults make invalid.
func (j *judge) holdFilled(r *request, c container) {
	h := c.holder()
	for _, name := range namesIn(c.Resources.Limits) {
		from, isFilled := r.pod.filled[amountID{c.Container, limits, name}]
		limit, request := c.Resources.Limits[name], c.Resources.Requests[name]
		ofPod, hasOwn := r.pod.ownLimits()[name]
		switch {
		case !isFilled || !r.pod.isKnown(name):
		case request.Cmp(limit) > 0:
			j.refuse(limitRange, r, h.placeOf(requests, name), from, "%s is above the default limit %s that %s gives it", h.describe(requests, name), &limit, title(from.Control))
		case hasOwn && limit.Cmp(ofPod) > 0 && c.written.Parent.Name() == "containers":
			at := placeIn(r.written.Get("spec"), limits, name)
			j.refuse(limitRange, r, at, from, "the Pod's limit %s is below the default limit %s that %s gives %s", at, &limit, title(from.Control), c)
		}
	}
}

func (j *judge) limitClaim(r *request) {
	for _, b := range j.boundsOf(corev1.LimitTypePersistentVolumeClaim) {
		j.holdWithin(b, r, r.claimed())
	}
}

// holdWithin gives at most one refusal for each resource.
func (j *judge) holdWithin(b bounds, r *request, h holder) {
	all := corev1.ResourceList{}
	for _, list := range []corev1.ResourceList{b.Min, b.Max, b.MaxLimitRequestRatio} {
		maps.Copy(all, list)
	}
	for _, name := range namesIn(all) {
		if r.pod != nil && !r.pod.isKnown(name) {
			continue
		}
		if e := b.excessOf(h, name); e.field != "" {
			bound := b.amount(e.field, name)
			j.refuse(limitRange, r, h.placeOf(e.side, name), b.part(e.field, name), "%s the %s %s of %s", e.words, e.field, &bound, title(b.control))
		}
	}
}

func (b bounds) amount(field string, name corev1.ResourceName) resource.Quantity {
	return map[string]corev1.ResourceList{"min": b.Min, "max": b.Max, "maxLimitRequestRatio": b.MaxLimitRequestRatio}[field][name]
}

// excess is an amount that breaks a field of a range. Its words lead up to that field.
type excess struct {
	field, words string
	side         side
}

// excessOf gives the zero value where there is none.
func (b bounds) excessOf(h holder, name corev1.ResourceName) excess {
	request, hasRequest := h.Requests[name]
	limit, hasLimit := h.Limits[name]
	least, hasLeast := b.Min[name]
	most, hasMost := b.Max[name]
	ratio, hasRatio := b.MaxLimitRequestRatio[name]
	lacks := func(field string, s side) excess {
		return excess{field, fmt.Sprintf("%s needs a %s %s for", h.title, rule.Shorten(string(name)), s.noun()), s}
	}
	is := func(field string, s side, relation string) excess {
		return excess{field, h.describe(s, name) + " is " + relation, s}
	}

	switch isClaim := b.Type == corev1.LimitTypePersistentVolumeClaim; {
	case hasLeast && !hasRequest:
		return lacks("min", requests)
	case hasLeast && request.Cmp(least) < 0:
		return is("min", requests, "below")
	case hasLeast && hasLimit && limit.Cmp(least) < 0:
		return is("min", limits, "below")
	case hasMost && !hasLimit && !isClaim:
		return lacks("max", limits)
	case hasMost && limit.Cmp(most) > 0:
		return is("max", limits, "above")
	case hasMost && request.Cmp(most) > 0:
		return is("max", requests, "above")
	case !hasRatio || isClaim:
	case request.IsZero():
		return lacks("maxLimitRequestRatio", requests)
	case limit.IsZero():
		return lacks("maxLimitRequestRatio", limits)
	case float64(limit.MilliValue())/float64(request.MilliValue())*1000 > float64(ratio.MilliValue()):
		return is("maxLimitRequestRatio", limits, "too many times its request for")
	}
	return excess{}
}
