package history

import (
	"net/http"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/discovery"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Live gives nil unless there is a cluster to ask. The history may be nil.
func (h *History) Live() *Live {
	if h == nil {
		return nil
	}
	return h.live
}

// Beside adds the cluster's controls to those of a view. Both may be nil, and the target is nil for a loose file.
func (l *Live) Beside(view *plan.View, t *render.Target) rule.Cluster {
	switch {
	case view == nil:
		return nil
	case l == nil || t != nil && t.IsOwnSet():
		return view
	}
	return liveView{view, l}
}

// liveView is a cluster as it will be once the repository is applied.
type liveView struct {
	*plan.View
	live *Live
}

func (liveView) IsLive() bool { return true }

func (v liveView) List(kind *schema.Resource, namespace string) []rule.Control {
	own := v.View.List(kind, namespace)
	isReplaced := map[liveName]bool{}
	for _, c := range own {
		name := liveName{namespace: c.Namespace, name: c.Name}
		isReplaced[name] = isReplaced[name] || c.Standing == rule.Sure
	}
	theirs := slices.Clone(v.live.controls(kind, namespace))
	return slices.Concat(own, slices.DeleteFunc(theirs, func(c rule.Control) bool { return isReplaced[liveName{namespace: c.Namespace, name: c.Name}] }))
}

// controls never reads a Secret.
func (l *Live) controls(kind *schema.Resource, namespace string) []rule.Control {
	if kind.Plural == "" || kind.Kind == "Secret" {
		return nil
	}
	id := liveName{apiVersion: kind.APIVersion(), kind: kind.Kind, namespace: strings.Clone(namespace)}
	return l.lists.Value(id, func() (controls []rule.Control) {
		for _, object := range l.list(kind, id.namespace) {
			head := render.HeadOf(object)
			c := rule.Control{Kind: kind.Kind, Name: head.Name, Namespace: head.Namespace, Node: object, Metadata: object.Get("metadata"), Readings: new(parallel.Readings)}
			if kind.Kind == "Namespace" {
				c.Namespace = c.Name
			}
			controls = append(controls, c)
		}
		return controls
	})
}

// list asks for a Namespace by its name, since many users may get their own and list none.
func (l *Live) list(kind *schema.Resource, namespace string) (objects []*syntax.Node) {
	if l.failure.Load() != nil {
		return nil
	}
	isOne, verb := kind.Kind == "Namespace" && namespace != "", "list "
	var body []byte
	var err error
	if isOne {
		body, err = l.cluster.Object(kind, "", namespace)
		verb = "get "
	} else {
		body, err = l.cluster.List(kind, namespace)
	}
	if discovery.HasStatus(err, http.StatusForbidden) {
		l.refused.Add("the cluster does not let this user " + verb + kind.Plural + ", so admission is judged without them")
	} else if err != nil {
		l.failure.CompareAndSwap(nil, &err)
	}

	root := new(syntax.Parser).JSON(string(body)).Root
	if isOne && root != nil {
		return []*syntax.Node{root}
	}
	return slices.Collect(root.Get("items").Children())
}
