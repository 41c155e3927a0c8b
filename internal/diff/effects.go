package diff

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// This file says what follows from a delta in a running cluster.

// outcome is the same for the deltas of one change.
type outcome struct {
	restarts, losesData, isRefused bool
	pruner                         string
}

func (o outcome) effects() (effects []change.Effect) {
	if o.restarts {
		effects = append(effects, change.Restart)
	}
	if o.losesData {
		effects = append(effects, change.DataLoss)
	}
	return effects
}

// namespace is one in a cluster.
type namespace struct {
	cluster render.ClusterID
	name    string
}

// deletedNamespaces has the tool that deletes each.
func deletedNamespaces(deltas []*delta) map[namespace]string {
	pruners := map[namespace]string{}
	for _, d := range deltas {
		if o := d.before; d.after == nil && o.kind() == "/Namespace" && o.isDeleted() {
			pruners[namespace{o.cluster(), o.Head.Name}] = o.Target.Deployer.Tool.String()
		}
	}
	return pruners
}

func (d *delta) outcome(isRefused bool, deleted map[namespace]string) (o outcome) {
	switch {
	case d.before == nil:
	case d.after == nil:
		o.pruner = deleted[namespace{d.before.cluster(), d.before.Head.Namespace}]
		if d.before.isDeleted() {
			o.pruner = d.before.Target.Deployer.Tool.String()
		}
		o.losesData = o.pruner != "" && holdsData(d.before)
	case isRefused:
		o.isRefused = true
	default:
		o.restarts, o.losesData = d.restartsFor(d.differences), d.makesClaimAnew() || d.dropsClaims()
	}
	return o
}

func (o *object) kind() string { return o.Head.Group() + "/" + o.Head.Kind }

func holdsData(o *object) bool {
	kinds := []string{"/PersistentVolumeClaim", "/PersistentVolume", "/Namespace", "apiextensions.k8s.io/CustomResourceDefinition"}
	return slices.Contains(kinds, o.kind()) || o.deletesClaims("whenDeleted")
}

func (o *object) deletesClaims(when string) bool {
	return o.kind() == "apps/StatefulSet" && o.At("spec", "persistentVolumeClaimRetentionPolicy", when).Str() == "Delete"
}

// replicas gives 1 for a kind without any.
func (o *object) replicas() int64 {
	if count, isKnown := o.stored.Root.At("spec", "replicas").Int(); isKnown {
		return count
	}
	return 1
}

func (d *delta) restartsFor(differences []difference) bool {
	kinds := []string{"apps/Deployment", "apps/StatefulSet", "apps/DaemonSet", "argoproj.io/Rollout", "apps.openshift.io/DeploymentConfig"}
	spec := d.after.Get("spec")
	spared, _ := spec.At("updateStrategy", "rollingUpdate", "partition").Int()
	runs := min(d.before.replicas(), d.after.replicas()) > spared
	waits := spec.Get("paused").True() || spec.At("updateStrategy", "type").Str() == "OnDelete"
	isOfPods := func(x difference) bool { return strings.HasPrefix(x.path, "spec.template.") }
	return slices.Contains(kinds, d.after.kind()) && slices.ContainsFunc(differences, isOfPods) && runs && !waits && d.after.Target.Deployer.Sends(d.after.Node)
}

// dropsClaims leaves out a set whose replicas are now left to an autoscaler.
func (d *delta) dropsClaims() bool {
	spec := d.after.Get("spec")
	return d.after.deletesClaims("whenScaled") && spec.Get("volumeClaimTemplates").Len() > 0 && spec.Get("replicas").IsSet() && d.after.replicas() < d.before.replicas()
}

// makesClaimAnew minds that Flux forces only what the server refuses, and Argo CD every change.
func (d *delta) makesClaimAnew() bool {
	isRefused := func(x difference) bool {
		if x.path == "spec.resources.requests.storage" {
			from, _ := schema.ParseQuantity(x.before.Str())
			to, _ := schema.ParseQuantity(x.after.Str())
			return to.Cmp(from) < 0
		}
		return strings.HasPrefix(x.path, "spec.") && x.path != "spec.volumeAttributesClassName"
	}
	by := d.after.Target.Deployer
	return d.after.kind() == "/PersistentVolumeClaim" && by.Recreates(d.after.Node) && (by.Tool == deployer.ArgoCD || slices.ContainsFunc(d.differences, isRefused))
}
