package rule

import "github.com/kubetrue/kubetrue/internal/schema"

// Workload is a Pod, or a built-in kind that leads to some.
type Workload struct {
	Kind  schema.TypeName
	Makes []Product
	// IsTopmost is set on a kind that keeps Pods coming, and that no other workload makes. A live cluster is asked for those.
	IsTopmost bool
}

// Product is a kind that a controller makes, with the way from its maker to its template.
type Product struct {
	Kind schema.TypeName
	Path []string
}

// The kinds that controllers make.
var (
	PodKind        = schema.TypeName{APIVersion: "v1", Kind: "Pod"}
	ClaimKind      = schema.TypeName{APIVersion: "v1", Kind: "PersistentVolumeClaim"}
	replicaSetKind = schema.TypeName{APIVersion: "apps/v1", Kind: "ReplicaSet"}
	jobKind        = schema.TypeName{APIVersion: "batch/v1", Kind: "Job"}
)

var pods = Product{PodKind, []string{"spec", "template"}}

// Workloads is the one list of them.
var Workloads = []Workload{
	{Kind: schema.TypeName{APIVersion: "apps/v1", Kind: "Deployment"}, IsTopmost: true, Makes: []Product{{replicaSetKind, nil}}},
	{Kind: schema.TypeName{APIVersion: "apps/v1", Kind: "StatefulSet"}, IsTopmost: true, Makes: []Product{{ClaimKind, []string{"spec", "volumeClaimTemplates"}}, pods}},
	{Kind: schema.TypeName{APIVersion: "apps/v1", Kind: "DaemonSet"}, IsTopmost: true, Makes: []Product{pods}},
	{Kind: schema.TypeName{APIVersion: "batch/v1", Kind: "CronJob"}, IsTopmost: true, Makes: []Product{{jobKind, []string{"spec", "jobTemplate"}}}},
	{Kind: schema.TypeName{APIVersion: "v1", Kind: "ReplicationController"}, Makes: []Product{pods}},
	{Kind: replicaSetKind, Makes: []Product{pods}},
	{Kind: jobKind, Makes: []Product{pods}},
	{Kind: PodKind, Makes: []Product{{ClaimKind, []string{"spec", "volumes"}}}},
}

// Makes gives nil for a kind that is no workload.
func Makes(kind schema.TypeName) []Product {
	for _, w := range Workloads {
		if w.Kind == kind {
			return w.Makes
		}
	}
	return nil
}
