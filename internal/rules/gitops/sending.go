package gitops

import (
	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Pass judges an object by the way that its deployer sends it.
func Pass() rule.Pass {
	return rule.Pass{Stage: rule.Consumer, Run: func(s *rule.Subject) {
		if s.Form != rule.Object || s.Node.Get("metadata").Type() != syntax.Map {
			return
		}
		needsNamespace(s)
		needsName(s)
		needsDecryption(s)
		if s.Resource != nil && s.Resource.Type.Custom != nil && s.Deployer.AppliesOnServer(s.Node) {
			refuseNulls(s, s.Node, s.Resource.Type)
		}
	}}
}

func needsNamespace(s *rule.Subject) {
	isNamespaced := s.Resource != nil && s.Resource.Namespaced && !s.Resource.ScopeUnknown
	metadata := s.Node.Get("metadata")
	if s.Deployer.NeedsNamespaces && isNamespaced && metadata.Get("namespace").Str() == "" && s.Deployer.Sends(s.Node) {
		f := s.Errorf(misdeployed, metadata, "this has no namespace, and Flux has no default; set one here, in the kustomization, or as targetNamespace")
		f.Missing = []string{"namespace"}
	}
}

func needsName(s *rule.Subject) {
	d, metadata := s.Deployer, s.Node.Get("metadata")
	prefix := metadata.Get("generateName")
	switch {
	case prefix.Str() == "" || metadata.Get("name").Str() != "":
	case d.Method == deployer.Release && !d.IsHook(s.Node):
		s.Errorf(misdeployed, prefix.Key, "Helm looks each object up by its name, so only a hook may have just a generateName")
	case d.Tool == deployer.ArgoCD && !d.IsHook(s.Node) && d.Updates(s.Node):
		s.Warnf(misdeployed, prefix.Key, "Argo CD applies each object by its name, so only a hook may have just a generateName")
	}
}

func needsDecryption(s *rule.Subject) {
	if s.Kind == "Secret" && s.APIVersion == "v1" && s.Node.At("sops", "mac") != nil && s.Deployer.RefusesEncrypted(s.Node) {
		s.Errorf(misdeployed, s.Node.Get("kind"), "this is encrypted with SOPS, and its Flux Kustomization has no decryption")
	}
}

// refuseNulls goes through a custom resource. A create drops the nulls that its schema does not allow, and server-side apply does not.
func refuseNulls(s *rule.Subject, n *syntax.Node, t *schema.Type) {
	for child := range n.Children() {
		own := t.Elem
		if field := t.Field(child.Name()); field != nil && t.Kind == schema.Object {
			own = field.Type
		}
		switch isDropped := n == s.Node && child.Name() == "status"; {
		case own == nil || own.Custom == nil || isDropped:
		case child.Kind != syntax.Null:
			refuseNulls(s, child, own)
		case n.Kind == syntax.Map && own.Kind != schema.Any && !own.Custom.Nullable && own.Custom.Default == nil:
			s.Errorf(misdeployed, child, "%s has no value, which its deployer's server-side apply refuses", rule.Label(child)).Remove(rule.Unsafe)
		}
	}
}
