package proxy

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/kubetrue/kubetrue/transport"
)

type metrics struct {
	unauthorized, unchecked, failed atomic.Int64

	mutex  sync.Mutex
	faults map[series]int64
}

// series is bounded by the rules and the cluster's kinds, since a fault's kind comes from the URL.
type series struct {
	rule, kind string
	repaired   bool
}

func (m *metrics) count(f transport.Fault) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.faults == nil {
		m.faults = map[series]int64{}
	}
	m.faults[series{f.Rule, f.Kind, f.Repaired}]++
}

func (m *metrics) samples(repaired bool) (samples []string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for s, count := range m.faults {
		if s.repaired == repaired {
			samples = append(samples, fmt.Sprintf("{kind=%q,rule=%q} %d", s.kind, s.rule, count))
		}
	}
	slices.Sort(samples)
	return samples
}

// Status serves /healthz and /metrics. Neither tells anything about an object or a credential.
func (s *Server) Status() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if s.stopping.Err() != nil {
			http.Error(w, "stopping", http.StatusServiceUnavailable)
		} else {
			_, _ = io.WriteString(w, "ok\n") // the client may have gone
		}
	})
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = io.WriteString(w, s.exposition()) // the client may have gone
	})
	return mux
}

func (s *Server) exposition() string {
	var out strings.Builder
	counter := func(name, help string, samples ...string) {
		fmt.Fprintf(&out, "# HELP kubetrue_%s_total %s\n# TYPE kubetrue_%[1]s_total counter\n", name, help)
		for _, sample := range samples {
			fmt.Fprintf(&out, "kubetrue_%s_total%s\n", name, sample)
		}
	}
	plain := func(count *atomic.Int64) string { return fmt.Sprint(" ", count.Load()) }
	counter("repairs", "Faults that were repaired.", s.metrics.samples(true)...)
	counter("unrepaired", "Faults whose fix was unsafe, or only reported.", s.metrics.samples(false)...)
	counter("requests", "Requests that were let in.", plain(&s.requests))
	counter("unauthorized", "Requests without the token.", plain(&s.metrics.unauthorized))
	counter("unchecked", "Writes that passed unchecked, for want of a schema or the version.", plain(&s.metrics.unchecked))
	counter("upstream_failures", "Requests that the cluster did not answer.", plain(&s.metrics.failed))
	return out.String()
}
