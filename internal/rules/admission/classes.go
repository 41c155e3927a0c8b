package admission

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// This file follows the plugins Priority, RuntimeClass and DefaultStorageClass. A class that we do not see may be made elsewhere.

type priorityClass = typed[schedulingv1.PriorityClass]

// systemPriorities are in every cluster. No other class may have their prefix.
var systemPriorities = map[string]int32{"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}

func (j *judge) priority(r *request) {
	spec := &r.pod.Spec
	class, isKnown := j.priorityClassOf(spec.PriorityClassName)
	switch {
	case isKnown && class.Standing != rule.Doubtful:
		j.takePriority(r, class)
	case isKnown:
		r.pod.unknown = append(r.pod.unknown, "priority", "priorityClassName", "preemptionPolicy")
	case spec.PriorityClassName == "":
		spec.Priority, spec.PreemptionPolicy = new(int32(0)), new(corev1.PreemptLowerPriority)
	case strings.HasPrefix(spec.PriorityClassName, "system-"):
		at := placeOf(r.written, "spec", "priorityClassName")
		j.refuse(rule.PodRefused, r, at, cause{}, "%s can be in no cluster: only system-cluster-critical and system-node-critical start so", at)
	default:
		r.pod.unknown = append(r.pod.unknown, "priority", "preemptionPolicy")
		j.nearlyNames(r, "priorityClassName", priorityKind)
	}
}

// priorityClassOf takes "" for the default class. Of several, that is the lowest.
func (c controls) priorityClassOf(name string) (priorityClass, bool) {
	if value, isBuiltin := systemPriorities[name]; isBuiltin {
		return priorityClass{rule.Control{Kind: priorityKind.Kind, Name: name}, &schedulingv1.PriorityClass{Value: value}}, true
	}
	classes := listTyped[schedulingv1.PriorityClass](c, priorityKind, "")
	if name != "" {
		return named(classes, name)
	}
	classes = slices.DeleteFunc(slices.Clone(classes), func(class priorityClass) bool { return !class.value.GlobalDefault })
	if len(classes) == 0 {
		return priorityClass{}, false
	}
	return slices.MinFunc(classes, func(a, b priorityClass) int { return int(a.value.Value) - int(b.value.Value) }), true
}

func (j *judge) takePriority(r *request, class priorityClass) {
	spec, preemption := &r.pod.Spec, corev1.PreemptLowerPriority
	if class.value.PreemptionPolicy != nil {
		preemption = *class.value.PreemptionPolicy
	}
	if spec.Priority != nil && *spec.Priority != class.value.Value {
		at := placeOf(r.written, "spec", "priority")
		j.refuse(rule.PodRefused, r, at, partOf(class.Control, "the class", "value"), "%s is not the %d of %s", at, class.value.Value, title(class.Control))
	}
	if spec.PreemptionPolicy != nil && *spec.PreemptionPolicy != preemption {
		at := placeOf(r.written, "spec", "preemptionPolicy")
		j.refuse(rule.PodRefused, r, at, partOf(class.Control, "the class", "preemptionPolicy"), "%s is not the %s of %s", at, preemption, title(class.Control))
	}
	spec.PriorityClassName, spec.Priority, spec.PreemptionPolicy = class.Name, &class.value.Value, &preemption
}

// nearlyNames warns of a class that we do not see, if we see one with almost its name.
func (j *judge) nearlyNames(r *request, field string, kind schema.TypeName) {
	name := r.written.At("spec", field)
	if meant, isNear := nearest(name.Str(), j.list(kind, "")); isNear && meant.Standing == rule.Sure {
		f := j.Warnf(rule.DeadName, name, "there is no %s %s here, and a Pod without its class is refused; did you mean %q?", kind.Kind, rule.Show(name), rule.Shorten(meant.Name))
		f.Elsewhere = partOf(meant, "the class", "metadata", "name").elsewhere()
	}
}

func nearest(name string, among []rule.Control) (rule.Control, bool) {
	i := slices.IndexFunc(among, func(c rule.Control) bool { return schema.IsSlipFor(name, c.Name) })
	if i < 0 {
		return rule.Control{}, false
	}
	return among[i], true
}

func (j *judge) runtime(r *request) {
	spec := &r.pod.Spec
	if spec.RuntimeClassName == nil {
		return
	}
	class, isKnown := named(listTyped[nodev1.RuntimeClass](j.controls, runtimeKind, ""), *spec.RuntimeClassName)
	if !isKnown {
		j.nearlyNames(r, "runtimeClassName", runtimeKind)
	}
	if !isKnown || class.Standing == rule.Doubtful {
		r.pod.unknown = append(r.pod.unknown, "overhead", "nodeSelector", "tolerations")
		return
	}

	var overhead corev1.ResourceList
	if class.value.Overhead != nil {
		overhead = class.value.Overhead.PodFixed
	}
	if len(spec.Overhead) > 0 && !equality.Semantic.DeepEqual(spec.Overhead, overhead) {
		j.refuse(rule.PodRefused, r, placeOf(r.written, "spec", "overhead"), partOf(class.Control, "the class", "overhead"), "overhead is not that of %s", title(class.Control))
	}
	spec.Overhead, r.standing = overhead, max(r.standing, class.Standing)
	if class.value.Scheduling != nil {
		j.takeScheduling(r, class)
	}
}

func (j *judge) takeScheduling(r *request, class typed[nodev1.RuntimeClass]) {
	spec, scheduling := &r.pod.Spec, class.value.Scheduling
	for _, key := range slices.Sorted(maps.Keys(scheduling.NodeSelector)) {
		wanted := scheduling.NodeSelector[key]
		if own, isSet := spec.NodeSelector[key]; isSet && own != wanted {
			at, because := placeOf(r.written, "spec", "nodeSelector", key), partOf(class.Control, "the class", "scheduling", "nodeSelector", key)
			j.refuse(rule.PodRefused, r, at, because, "%s is not the %q that %s selects", at, rule.Shorten(wanted), title(class.Control))
		}
		spec.NodeSelector = with(spec.NodeSelector, key, wanted)
	}
	if len(scheduling.Tolerations) > 0 {
		r.pod.unknown = append(r.pod.unknown, "tolerations") // the plugin drops those that another covers
	}
}

// fillStorageClass looks for the default class only where a quota may count by class.
func (j *judge) fillStorageClass(r *request) {
	if class, isSet := r.claim.Annotations[corev1.BetaStorageClassAnnotation]; isSet {
		r.claim.Spec.StorageClassName = &class // the old annotation wins
	}
	if r.claim.Spec.StorageClassName != nil || len(j.list(quotaKind, j.namespace)) == 0 {
		return
	}
	defaults := slices.DeleteFunc(slices.Clone(j.list(storageKind, "")), func(c rule.Control) bool {
		return c.Metadata.At("annotations", "storageclass.kubernetes.io/is-default-class").Str() != "true"
	})
	if len(defaults) == 1 && defaults[0].Standing == rule.Sure {
		r.claim.Spec.StorageClassName = &defaults[0].Name
	}
}
