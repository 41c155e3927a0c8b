// Package argo turns the sources of Argo CD's Applications into targets.
package argo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// IsApplication reports whether an object is Argo CD's kind of that name.
func IsApplication(head render.Head) bool {
	return head.Kind == "Application" && head.Group() == "argoproj.io"
}

// IsApplicationSet is the same for the kind that makes Applications.
func IsApplicationSet(head render.Head) bool {
	return head.Kind == "ApplicationSet" && head.Group() == "argoproj.io"
}

func sourcesOf(application render.Value) []render.Value {
	spec := application.Field("spec")
	if dry := spec.Field("sourceHydrator", "drySource"); dry.IsSet() {
		return []render.Value{dry}
	}
	if sources := slices.Collect(spec.Field("sources").Items()); sources != nil || !spec.Get("source").IsSet() {
		return sources
	}
	return []render.Value{spec.Field("source")}
}

// applicationOf is the reverse of sourcesOf.
func applicationOf(written render.Value) render.Value {
	spec := written.Parent
	if spec.Name() != "spec" {
		spec = spec.Parent
	}
	return written.Doc.Value(spec.Parent)
}

// deploys is false for a source that only lends its files, and for that of a mere patch.
func deploys(p render.Pointer, written render.Value) bool {
	isWhole := written.Name() == "source" && !p.MayDiffer && !p.MayBeStale && p.At("spec", "project").IsSet()
	return written.Get("repoURL").Str() != "" && (written.Get("chart") != nil || written.Get("path") != nil || isWhole)
}

// Application plans a target for each source.
func Application(p render.Pointer) (targets []*render.Target) {
	sources := sourcesOf(p.Value)
	for number, written := range sources {
		if !deploys(p, written) {
			continue
		}
		target := p.Target(deployer.ArgoCD, written.FieldOrSelf("chart").FieldOrSelf("path"))
		target.ID.Part, target.Deployer = number, deployerOf(p)
		target.NamespaceMetadata = managedMetadata(p)
		if len(sources) > 1 {
			target.Label += fmt.Sprintf(", source %d", number+1)
		}
		s := &source{Pointer: p, target: target, number: number}
		s.plan(written)
		targets = append(targets, target)
		if s.hasJsonnet {
			jsonnet := p.Target(deployer.ArgoCD, written.FieldOrSelf("path")).Leave("its Jsonnet files are never run")
			jsonnet.ID.Part, jsonnet.Deployer = len(sources)+number, target.Deployer
			targets = append(targets, jsonnet)
		}
	}
	return targets
}

func deployerOf(p render.Pointer) deployer.Deployer {
	destination, policy := p.At("spec", "destination"), p.At("spec", "syncPolicy")
	d := deployer.Deployer{Tool: deployer.ArgoCD, Namespace: destination.Get("namespace").Str(), Destination: destinationOf(destination), SkipsTests: true}
	isOff := policy.At("automated", "enabled").IsSet() && !policy.At("automated", "enabled").True()
	d.IsManual = !policy.Get("automated").IsSet() || isOff || p.MayDiffer
	d.Prunes = policy.At("automated", "prune").True() && !isOff
	for finalizer := range p.At("metadata", "finalizers").Children() {
		d.Cascades = d.Cascades || strings.HasPrefix(finalizer.Text, deployer.ArgoFinalizer)
	}
	for option := range policy.Get("syncOptions").Children() {
		switch option.Text {
		case "Replace=true", "Force=true":
			d.Replaces = true
		case "ServerSideApply=true":
			d.Method = deployer.ServerSide
		}
	}
	return d
}

// managedMetadata gives none unless Argo CD is told to make the Namespace.
func managedMetadata(p render.Pointer) render.Value {
	policy := p.Field("spec", "syncPolicy")
	for option := range policy.Get("syncOptions").Children() {
		if option.Text == "CreateNamespace=true" && p.At("spec", "destination", "namespace").Str() != "" {
			return policy.Field("managedNamespaceMetadata")
		}
	}
	return render.Value{}
}

// destinationOf gives "" for the cluster that Argo CD runs in.
func destinationOf(destination *syntax.Node) string {
	name := strings.TrimSuffix(cmp.Or(destination.Get("server").Str(), destination.Get("name").Str()), "/")
	if name == "in-cluster" || strings.HasPrefix(name, "https://kubernetes.default.svc") {
		return ""
	}
	return name
}

// References gives that to an Application's project, unless it is the one that every Argo CD has.
func References(application render.Value) []render.Reference {
	project := application.Field("spec", "project")
	if project.Str() == "" || project.Str() == "default" || strings.Contains(project.Str(), "${") {
		return nil
	}
	return []render.Reference{{Value: project, To: render.Head{Kind: ProjectKind, Name: project.Str()}}}
}
