package proxy

import (
	"encoding/json"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/cluster"
)

func isUpgrade(r *http.Request) bool { return r.Header.Get("Upgrade") != "" }

func isEndless(r *http.Request) bool {
	query := r.URL.RawQuery
	isWatch := strings.Contains(query, "watch=") || strings.Contains(r.URL.Path, "/watch/")
	followsLog := strings.Contains(query, "follow=")
	return isUpgrade(r) || r.Method == http.MethodGet && (isWatch || followsLog)
}

// upstream keeps upgrades to HTTP/1.1, which SPDY needs.
type upstream struct{ *cluster.Cluster }

func (u upstream) RoundTrip(r *http.Request) (*http.Response, error) {
	if isUpgrade(r) {
		return u.Upgrades.RoundTrip(r)
	}
	return u.Transport.RoundTrip(r)
}

// rewrite aims a request at the cluster, whatever host it names, and takes our token out of it.
func (s *Server) rewrite(r *httputil.ProxyRequest) {
	r.Out.URL.Opaque, r.Out.URL.User, r.Out.URL.RawQuery = "", nil, r.In.URL.RawQuery
	r.SetURL(s.target.URL)
	header := r.Out.Header
	header.Del("Authorization")
	if protocols, token := splitProtocols(header); token != "" {
		header.Del(protocolHeader)
		if protocols != nil {
			header.Set(protocolHeader, strings.Join(protocols, ", "))
		}
	}
	for name := range header {
		// client-go lets a request's own impersonation replace the kubeconfig's.
		if s.target.Impersonates && strings.HasPrefix(name, "Impersonate-") {
			delete(header, name)
		}
	}
}

func (s *Server) failed(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() == nil {
		s.metrics.failed.Add(1)
		s.log.Error("the cluster did not answer", "method", r.Method, "path", r.URL.Path, "error", err.Error())
	}
	writeStatus(w, http.StatusBadGateway, "ServiceUnavailable", "kubetrue: the cluster did not answer: "+err.Error())
}

// writeStatus answers as the API server would, so that clients show the message.
func writeStatus(w http.ResponseWriter, code int, reason, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(struct { // the client may have gone
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Status     string `json:"status"`
		Reason     string `json:"reason"`
		Message    string `json:"message"`
		Code       int    `json:"code"`
	}{"v1", "Status", "Failure", reason, message, code})
}

// bufferSize is a TLS record. Each open watch holds one buffer.
const bufferSize = 16 << 10

type buffers struct{ pool sync.Pool }

func (b *buffers) Get() []byte {
	if buffer, ok := b.pool.Get().(*[bufferSize]byte); ok {
		return buffer[:]
	}
	return make([]byte, bufferSize)
}

func (b *buffers) Put(buffer []byte) { b.pool.Put((*[bufferSize]byte)(buffer)) }
