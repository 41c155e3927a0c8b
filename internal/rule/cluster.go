package rule

import (
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/source"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Cluster is what a rule knows of the cluster that its subject goes to. It is safe for concurrent use.
type Cluster interface {
	// Namespace is that of the objects that name none.
	Namespace() string
	// List gives those of a kind in a namespace, or with "" in all. A Namespace is in itself. Several may have one name.
	List(kind *schema.Resource, namespace string) []Control
	// IsLive reports whether it has what a server has now, too.
	IsLive() bool
	// Excuse says that a refusal is left out, since a control may change the object first.
	Excuse(Control)
	// Readings is where a rule keeps what it has worked out from the lists.
	Readings() *parallel.Readings
}

// Standing is how sure we are that a control is in a cluster. A greater one is less sure.
type Standing uint8

const (
	// Sure gives errors, and Likely warnings.
	Sure Standing = iota
	Likely
	// Doubtful gives no finding. It only keeps us from being sure of what it could change.
	Doubtful
)

// Control is an object that admission goes by, such as a Namespace, a quota or a policy. Its trees are shared, and must not be marked.
type Control struct {
	Kind, Name, Namespace string
	// Node is nil for a Namespace that a deployer makes, which has only Metadata.
	Node, Metadata *syntax.Node
	Standing       Standing
	// Place is nil for one that is only in a live cluster.
	Place func(*syntax.Node) source.Place
	// Readings is shared with its copies.
	Readings *parallel.Readings
}

// Elsewhere is a place in another object that a fault follows from.
type Elsewhere struct {
	source.Place
	Message string
}

// PodRefused is for what neither a Namespace nor a policy has a part in.
var PodRefused = &Rule{
	Name:    "pod-refused",
	Summary: "A workload is stored, and its Pods are refused",
	Problem: "The server asks more of a Pod than of its template: an image without spaces, a `priority` and an `overhead` that are those of " +
		"its classes, a name short enough for a label, and a ServiceAccount that is there before a hook runs.",
	Server: "Stores the workload. No Pod comes, and only an event says why.",
	Example: Example{
		File:   "web.yaml",
		Before: Deployment("containers:", "- name: web", `  image: "nginx "`),
		After:  Deployment("containers:", "- name: web", `  image: "nginx"`),
	},
	IsOccasional: true,
}
