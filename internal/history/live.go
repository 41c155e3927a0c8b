package history

import (
	"cmp"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/kubetrue/kubetrue/internal/cluster"
	"github.com/kubetrue/kubetrue/internal/discovery"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Live is the objects that a cluster has now. It only reads, and only what some rule asks for.
type Live struct {
	cluster *cluster.Cluster
	objects parallel.Memo[liveName, *rule.Earlier]
	lists   parallel.Memo[liveName, []rule.Control]
	refused parallel.Set[string]
	// failure is the first that is no refusal. After it, nothing more is asked.
	failure atomic.Pointer[error]
}

type liveName struct{ apiVersion, kind, namespace, name string }

// ofTarget gives nil for a chart's defaults and its test values, which are not what anybody has said is deployed.
func (l *Live) ofTarget(t *render.Target) rule.History {
	if t.IsOwnSet() {
		return nil
	}
	return l.history(t.Deployer.Namespace)
}

func (l *Live) history(namespace string) rule.History {
	return func(s *rule.Subject) *rule.Earlier {
		head := render.HeadOf(s.Node)
		id := liveName{
			apiVersion: s.Resource.APIVersion(), kind: s.Resource.Kind,
			namespace: strings.Clone(cmp.Or(head.Namespace, namespace, l.cluster.Namespace)), name: strings.Clone(head.Name),
		}
		return l.objects.Value(id, func() *rule.Earlier { return l.read(s.Resource, id) })
	}
}

func (l *Live) read(kind *schema.Resource, id liveName) *rule.Earlier {
	if l.failure.Load() != nil {
		return nil
	}
	body, err := l.cluster.Object(kind, id.namespace, id.name)
	if discovery.HasStatus(err, http.StatusForbidden) {
		l.refused.Add("the cluster does not let this user get " + kind.Plural + ", so some are not checked as updates")
	} else if err != nil {
		l.failure.CompareAndSwap(nil, &err)
	}

	root := new(syntax.Parser).JSON(string(body)).Root
	isOnItsWayOut := root.At("metadata", "deletionTimestamp").IsSet()
	if root == nil || isOnItsWayOut {
		return nil
	}
	return &rule.Earlier{Node: root, IsStored: true}
}
