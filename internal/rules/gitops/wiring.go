package gitops

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/parallel"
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

// Wiring judges the names in the pointers of one cluster. It is safe for concurrent use.
type Wiring struct {
	Cluster
	// alike has, for an object that is not there, those with a name that could be taken for its own.
	alike parallel.Memo[render.Head, []render.Known]
	mutex sync.Mutex
	// isEndless says of each object whether its dependencies lead into a circle.
	isEndless map[render.Head]bool
}

// Judge takes one of them.
func (c *Wiring) Judge(pointer render.Value) (remarks render.Remarks) {
	own := render.HeadOf(pointer.Node)
	for _, ref := range referencesOf(pointer) {
		var message string
		switch {
		case !c.MayHave(ref.To):
			message = nearMiss(ref.To, own, c.likeOf(ref.To))
		case ref.IsDependency && c.mayCircle(ref.To) && c.leadsTo(ref.To, own, map[render.Head]bool{}):
			message = rule.Shorten(ref.To.Name) + " waits for " + rule.Shorten(own.Name) + " in turn, so neither is ever deployed"
		}
		if message != "" {
			remark := remarks.Warn(wiring, ref.Spot(), "%s", message)
			remark.Kind, remark.Name, remark.Path = own.Kind, own.Name, ref.Doc.Path(pointer.Node, ref.Node)
		}
	}
	return remarks
}

func (c *Wiring) likeOf(wanted render.Head) []render.Known {
	return c.alike.Value(wanted, func() []render.Known {
		return slices.DeleteFunc(slices.Clone(c.List(wanted.Kind)), func(k render.Known) bool {
			return !strings.HasPrefix(k.Head.Name, wanted.Name) && schema.Nearest(wanted.Name, []string{k.Head.Name}) == ""
		})
	})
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

func (c *Wiring) dependenciesOf(head render.Head) (heads []render.Head) {
	object, isThere := c.Get(head)
	if !isThere || object.MayDiffer {
		return nil
	}
	for _, ref := range flux.References(object.Value) {
		if ref.IsDependency {
			heads = append(heads, ref.To)
		}
	}
	return heads
}

// mayCircle visits each object once, which spares most the search of leadsTo.
func (c *Wiring) mayCircle(head render.Head) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.isEndless == nil {
		c.isEndless = map[render.Head]bool{}
	}
	var visit func(render.Head) bool
	visit = func(head render.Head) bool {
		if _, isKnown := c.isEndless[head]; !isKnown {
			c.isEndless[head] = true // for whoever comes back to it
			c.isEndless[head] = slices.ContainsFunc(c.dependenciesOf(head), visit)
		}
		return c.isEndless[head]
	}
	return visit(head)
}

func (c *Wiring) leadsTo(from, to render.Head, seen map[render.Head]bool) bool {
	if from.Name == to.Name && from.Namespace == to.Namespace {
		return true
	}
	if seen[from] {
		return false
	}
	seen[from] = true
	return slices.ContainsFunc(c.dependenciesOf(from), func(next render.Head) bool { return c.leadsTo(next, to, seen) })
}
