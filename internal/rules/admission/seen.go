package admission

import (
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubetrue/kubetrue/internal/rules/cel"
	"github.com/kubetrue/kubetrue/internal/stored"
)

// This file gives a request as a policy sees it, with all that its deployer, its controller and the server have added by then.

// madeUp stands for a name that is generated, where only a text can. No result that hangs on a placeholder counts.
const madeUp = "${generated}"

// fields is an object, or a map within one.
type fields map[string]any

func unknownFields(keys ...string) fields {
	f := fields{}
	f.hide(keys...)
	return f
}

// at makes the maps on its way.
func (f fields) at(keys ...string) fields {
	for _, key := range keys {
		inner, isMap := f[key].(map[string]any)
		if !isMap {
			inner = map[string]any{}
			f[key] = inner
		}
		f = inner
	}
	return f
}

// items gives the maps in some lists.
func (f fields) items(keys ...string) (items []fields) {
	for _, key := range keys {
		list, _ := f[key].([]any)
		for _, item := range list {
			if inner, isMap := item.(map[string]any); isMap {
				items = append(items, inner)
			}
		}
	}
	return items
}

func (f fields) hide(keys ...string) {
	for _, key := range keys {
		f[key] = cel.Unknown{}
	}
}

func (f fields) hideIfAbsent(keys ...string) {
	for _, key := range keys {
		if f[key] == nil {
			f.hide(key)
		}
	}
}

// formsOf gives each that a request may have once the plugins have changed it. A policy's refusal is certain only if it holds for all.
func (j *judge) formsOf(r *request) []func() fields {
	add := func(form func() fields) {
		r.forms = append(r.forms, sync.OnceValue(func() fields { return j.complete(r, form()) }))
	}
	switch {
	case r.forms != nil:
	case r.claim != nil:
		add(func() fields { return unstructured(r.claim) })
	case r.pod == nil:
		add(func() fields { return stored.Seen(r.written, r.resource, j.Release) })
	case r.pod.Spec.AutomountServiceAccountToken != nil:
		add(func() fields { return seenPod(r, *r.pod.Spec.AutomountServiceAccountToken) })
	default:
		// Its account decides whether it gets a token.
		add(func() fields { return seenPod(r, true) })
		add(func() fields { return seenPod(r, false) })
	}
	return r.forms
}

func (j *judge) complete(r *request, object fields) fields {
	object["apiVersion"], object["kind"] = r.resource.APIVersion(), r.resource.Kind
	j.completeMetadata(r, object.at("metadata"))
	hideAllocated(r, object)
	return object
}

func unstructured[T any](object *T) fields {
	converted, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object) // it fails on no built-in type
	return converted
}

func (j *judge) completeMetadata(r *request, metadata fields) {
	metadata.hide("uid", "creationTimestamp", "generation", "resourceVersion", "managedFields")
	if j.namespace != "" {
		metadata["namespace"] = j.namespace
	}
	if r.name().Str() == "" {
		metadata.hide("name", "generateName")
	}

	labels, annotations := j.Deployer.Adds(j.Node)
	if r.maker != nil {
		labels, annotations = controllersLabels(r), nil
		metadata["ownerReferences"] = []any{ownerReference(r.maker)}
		metadata.hideIfAbsent("finalizers")
	}
	if labels != nil {
		metadata.at("labels").hide(labels...)
	}
	if annotations != nil {
		metadata.at("annotations").hide(annotations...)
	}
	if r.maker != nil && r.pod == nil {
		// Those of a ReplicaSet, a Job or a claim come from several places.
		metadata.hide("labels", "annotations", "ownerReferences")
	}
}

func ownerReference(maker *request) map[string]any {
	reference := unknownFields("name", "uid")
	maps.Copy(reference, fields{"apiVersion": maker.resource.APIVersion(), "kind": maker.resource.Kind, "controller": true, "blockOwnerDeletion": true})
	return reference
}

var jobLabels = []string{"controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name"}

func controllersLabels(r *request) []string {
	switch {
	case r.isMadeBy("ReplicaSet") && r.maker.maker != nil:
		return []string{"pod-template-hash"}
	case r.isMadeBy("DaemonSet"):
		return []string{"controller-revision-hash", "pod-template-generation"}
	case r.isMadeBy("StatefulSet"):
		return []string{"controller-revision-hash", "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index"}
	case r.isMadeBy("Job"):
		return jobLabels
	}
	return nil
}

// hideAllocated is for what the server or a plugin fills in from the state of the cluster.
func hideAllocated(r *request, object fields) {
	if r.resource.Type.Custom != nil {
		return
	}
	object.hide("status")
	switch r.resource.Kind {
	case "Service":
		spec := object.at("spec")
		spec.hideIfAbsent("clusterIP", "clusterIPs", "ipFamilies", "healthCheckNodePort")
		for _, port := range spec.items("ports") {
			port.hideIfAbsent("nodePort")
		}
	case "Ingress":
		object.at("spec").hideIfAbsent("ingressClassName")
	case "PersistentVolumeClaim":
		object.at("spec").hideIfAbsent("storageClassName")
		object.at("metadata").hide("finalizers")
	case "PersistentVolume":
		object.at("metadata").hide("finalizers")
	case "Job":
		object.at("spec").hideIfAbsent("selector")
		object.at("spec", "template", "metadata", "labels").hide(jobLabels...)
		if r.written.At("metadata", "labels").Len() == 0 {
			object.at("metadata").hide("labels") // it shares those of its template
		}
	case "ReplicaSet":
		if r.maker != nil {
			object.at("spec").hide("selector", "replicas")
			object.at("spec", "template", "metadata", "labels").hide("pod-template-hash")
		}
	}
}

func seenPod(r *request, mountsToken bool) fields {
	p := r.pod.DeepCopy()
	addAccount(p, mountsToken)
	addTolerations(p)
	object := unstructured(p)
	hideInPod(r, object)
	return object
}

func hideInPod(r *request, object fields) {
	spec := object.at("spec")
	spec.hide(r.pod.unknown...)
	spec.hideIfAbsent("imagePullSecrets")
	if len(r.pod.filled) > 0 {
		object.at("metadata", "annotations").hide("kubernetes.io/limit-ranger")
	}
	isIndexed := r.isMadeBy("Job") && r.maker.written.At("spec", "completionMode").Str() == "Indexed"
	for _, c := range spec.items("initContainers", "containers") {
		if r.pod.hasDoubtfulRange() || len(r.pod.undecided) > 0 {
			c.hide("resources")
		}
		if isIndexed {
			c.hide("env")
		}
		if name, _ := c["name"].(string); r.pod.Annotations[corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix+name] != "" {
			c.at("securityContext").hideIfAbsent("appArmorProfile")
		}
	}
	switch {
	case isIndexed:
		spec.hide("hostname")
		object.at("metadata").hide("annotations")
		object.at("metadata", "labels").hide("batch.kubernetes.io/job-completion-index")
	case r.isMadeBy("StatefulSet"):
		spec.hide("hostname", "subdomain")
	case r.isMadeBy("DaemonSet"):
		spec.hide("affinity", "tolerations")
	}
}

// addAccount follows the plugin ServiceAccount.
func addAccount(p *corev1.Pod, mountsToken bool) {
	if p.Spec.ServiceAccountName == "" {
		p.Spec.ServiceAccountName, p.Spec.DeprecatedServiceAccount = "default", "default"
	}
	if !mountsToken {
		return
	}

	mount := corev1.VolumeMount{Name: "kube-api-access-xxxxx", ReadOnly: true, MountPath: "/var/run/secrets/kubernetes.io/serviceaccount"}
	isNeeded := false
	for _, containers := range [][]corev1.Container{p.Spec.InitContainers, p.Spec.Containers} {
		for i := range containers {
			c := &containers[i]
			if !slices.ContainsFunc(c.VolumeMounts, func(own corev1.VolumeMount) bool { return own.MountPath == mount.MountPath }) {
				c.VolumeMounts, isNeeded = append(c.VolumeMounts, mount), true
			}
		}
	}
	if isNeeded {
		projected := &corev1.ProjectedVolumeSource{DefaultMode: new(int32(0o644)), Sources: tokenSources()}
		p.Spec.Volumes = append(p.Spec.Volumes, corev1.Volume{Name: mount.Name, VolumeSource: corev1.VolumeSource{Projected: projected}})
	}
}

func tokenSources() []corev1.VolumeProjection {
	authority := &corev1.ConfigMapProjection{Items: []corev1.KeyToPath{{Key: "ca.crt", Path: "ca.crt"}}}
	authority.Name = "kube-root-ca.crt"
	namespace := corev1.DownwardAPIVolumeFile{Path: "namespace", FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.namespace"}}
	return []corev1.VolumeProjection{
		{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token", ExpirationSeconds: new(int64(3607))}},
		{ConfigMap: authority},
		{DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{namespace}}},
	}
}

// addTolerations follows the plugin DefaultTolerationSeconds.
func addTolerations(p *corev1.Pod) {
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		covers := func(t corev1.Toleration) bool {
			return (t.Key == key || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		}
		if !slices.ContainsFunc(p.Spec.Tolerations, covers) {
			added := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(300))}
			p.Spec.Tolerations = append(p.Spec.Tolerations, added)
		}
	}
}
