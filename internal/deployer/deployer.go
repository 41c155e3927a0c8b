// Package deployer says how each tool takes an object to its cluster. Rules ask it, and read no tool's annotations themselves.
package deployer

// Tool is a program that deploys.
type Tool uint8

// Kubectl also stands for all that nothing is known to deploy.
const (
	Kubectl Tool = iota
	Helm
	Flux
	ArgoCD
	Helmfile
	Terraform
)

func (t Tool) String() string {
	return [...]string{Kubectl: "kubectl", Helm: "Helm", Flux: "Flux", ArgoCD: "Argo CD", Helmfile: "helmfile", Terraform: "Terraform"}[t]
}

// Method is how objects are sent.
type Method uint8

const (
	// ClientSide keeps a copy of each object in an annotation, as `kubectl apply` does.
	ClientSide Method = iota
	ServerSide
	// Release is through Helm, which has hooks, and keeps its copy elsewhere.
	Release
)

// Deployer is a tool with what it is told.
type Deployer struct {
	Tool   Tool
	Method Method
	// Namespace is that of the objects that name none, or "".
	Namespace string
	// Destination is "" for the cluster that the tool runs in.
	Destination string
	// Release is where Flux keeps a HelmRelease's. With another, it uninstalls the old one.
	Release string
	// Replaces is set where an object is made anew if it cannot be changed.
	Replaces bool
	// Prunes is set where it deletes what leaves a target, as a Release always does. Cascades is set where all goes with the target.
	Prunes, Cascades bool
	// AddsValues is set where it gives a chart more than one of its own values files.
	AddsValues bool
	// IsManual is set where a person starts each sync, and may then choose another method.
	IsManual bool
	// SkipsTests is set where Helm's test hooks are never applied, and SkipsHooks where its others are not.
	SkipsTests, SkipsHooks bool
	// NeedsNamespaces is set where an object without one is refused, and RefusesSOPS where an encrypted Secret is.
	NeedsNamespaces, RefusesSOPS bool
}

// Manner leaves out what has no say in the verdict on an object, so that targets can share that.
func (d Deployer) Manner() Deployer {
	d.Namespace, d.Destination, d.AddsValues = "", "", false
	d.Release, d.Prunes, d.Cascades = "", false, false
	return d
}

// mayBe reports whether a tool's annotations count. What is only tried by hand may be deployed by any.
func (d Deployer) mayBe(tool Tool) bool { return d.Tool == tool || d.Tool == Kubectl || d.Tool == Helm }
