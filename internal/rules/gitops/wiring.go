package gitops

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/argo"
	"github.com/kubetrue/kubetrue/internal/render/flux"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// Cluster is the one that a pointer lives in.
type Cluster interface {
	// Get gives an object that is surely there, and List all such of a kind.
	Get(render.Head) (render.Known, bool)
	List(kind string) []render.Known
	// MayHave reports whether anything in the repository may be that object.
	MayHave(render.Head) bool
}

func referencesOf(pointer render.Value) []render.Reference {
	if argo.IsApplication(render.HeadOf(pointer.Node)) {
		return argo.References(pointer)
	}
	return flux.References(pointer)
}

// Wiring judges the names in a pointer.
func Wiring(pointer render.Value, c Cluster) (remarks render.Remarks) {
	own := render.HeadOf(pointer.Node)
	for _, ref := range referencesOf(pointer) {
		var message string
		switch {
		case !c.MayHave(ref.To):
			message = nearMiss(ref.To, own, c.List(ref.To.Kind))
		case ref.IsDependency && leadsTo(c, ref.To, own, map[render.Head]bool{}):
			message = rule.Shorten(ref.To.Name) + " waits for " + rule.Shorten(own.Name) + " in turn, so neither is ever deployed"
		}
		if message != "" {
			remark := remarks.Warn(wiring, ref.Spot(), "%s", message)
			remark.Kind, remark.Name, remark.Path = own.Kind, own.Name, ref.Doc.Path(pointer.Node, ref.Node)
		}
	}
	return remarks
}

// nearMiss gives "" unless one of some objects is plainly the one that is meant.
func nearMiss(wanted, own render.Head, objects []render.Known) string {
	start := "there is no " + wanted.Kind + " " + rule.Shorten(wanted.Name)
	// Names that differ in a digit are two of a kind.
	withoutDigits := func(name string) string { return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "") }
	var names []string
	for _, object := range objects {
		head := object.Head
		isBeside := wanted.Namespace == "" || head.Namespace == "" || head.Namespace == wanted.Namespace
		isCopied := wanted.Kind == "Secret" || wanted.Kind == "ConfigMap" // controllers copy those between namespaces
		switch {
		case head.Kind == own.Kind && head.Name == own.Name && head.Namespace == own.Namespace:
		case head.Name == wanted.Name && !isCopied:
			return start + " in " + rule.Shorten(wanted.Namespace) + "; did you mean that in the namespace " + rule.Shorten(head.Namespace) + "?"
		case head.Namespace == wanted.Namespace && head.Name != wanted.Name && kustomize.WithoutHash(head.Name) == wanted.Name:
			return start + ", since kustomize adds a hash to its name; set disableNameSuffixHash, or a nameReference for this field"
		case isBeside && withoutDigits(head.Name) != withoutDigits(wanted.Name):
			names = append(names, head.Name)
		}
	}
	if meant := schema.Nearest(wanted.Name, names); meant != "" {
		return start + "; did you mean " + rule.Shorten(meant) + "?"
	}
	return ""
}

// leadsTo follows the dependencies of an object.
func leadsTo(c Cluster, from, to render.Head, seen map[render.Head]bool) bool {
	if from.Name == to.Name && from.Namespace == to.Namespace {
		return true
	}
	object, isThere := c.Get(from)
	if !isThere || seen[from] || object.MayDiffer {
		return false
	}
	seen[from] = true
	return slices.ContainsFunc(flux.References(object.Value), func(ref render.Reference) bool {
		return ref.IsDependency && leadsTo(c, ref.To, to, seen)
	})
}
