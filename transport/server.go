package transport

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/kubetrue/kubetrue/internal/discovery"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// maxSchemas is far above the kinds of any cluster. It bounds what made-up URLs can cost.
const maxSchemas = 4096

// server is what is known of one API server.
type server struct {
	client  discovery.Client
	version *fact[discovery.Version]

	mutex   sync.Mutex
	schemas map[customID]*fact[customSchema]
}

type customID struct {
	release                schema.Release
	group, version, plural string
}

// customSchema has no resource where the server has no such kind.
type customSchema struct {
	resource *schema.Resource
	// revision tells whether a CRD has changed, and etag whether an OpenAPI document has.
	revision discovery.Revision
	etag     string
}

func (t *repairer) serverOf(r *http.Request, target target) *server {
	key := r.URL.Scheme + "://" + r.URL.Host + target.prefix
	if known, ok := t.servers.Load(key); ok {
		return known.(*server)
	}
	prefix, _ := url.PathUnescape(target.prefix) // it was escaped by package url
	base := &url.URL{Scheme: r.URL.Scheme, Host: r.URL.Host, Path: prefix, RawPath: target.prefix}
	s, _ := t.servers.LoadOrStore(key, &server{
		client:  discovery.Client{Transport: t.next, Base: base, Patience: patience},
		version: newFact(askVersion, func(time.Duration) time.Duration { return time.Minute }),
	})
	return s.(*server)
}

func askVersion(ctx context.Context, c discovery.Client, _ discovery.Version) (discovery.Version, error) {
	return c.Version(ctx)
}

// clientFor asks with the identity of a request, since client-go adds that above its wrappers.
func (s *server) clientFor(r *http.Request) discovery.Client {
	client := s.client
	client.Header = http.Header{}
	for name, values := range r.Header {
		if name == "Authorization" || name == "User-Agent" || strings.HasPrefix(name, "Impersonate-") {
			client.Header[name] = values
		}
	}
	return client
}

// schemaAt gives a nil resource for a URL whose body has no known schema.
func (s *server) schemaAt(r *http.Request, t target) (schema.Release, *schema.Resource, error) {
	now := time.Now()
	var version discovery.Version
	var err error
	if known := s.version.trusted(); known != nil {
		version, err = known.value, known.err
	} else {
		version, err = s.version.since(r.Context(), now, s.clientFor(r))
	}
	// The last known version is better than none.
	release := version.Release
	if release == 0 {
		return 0, nil, err
	}
	switch {
	case release.ResourceAt(t.group, t.version, t.plural, "") != nil || !strings.Contains(t.group, "."):
		return release, release.ResourceAt(t.group, t.version, t.plural, t.subresource), nil
	case t.subresource == "scale":
		return release, release.Resource("autoscaling/v1", "Scale"), nil
	case t.subresource != "" && t.subresource != "status":
		return release, nil, nil
	}
	custom := s.factFor(customID{release, t.group, t.version, t.plural})
	// That a kind is missing is never trusted: its CRD may have come a moment ago.
	known := custom.trusted()
	if known != nil && known.err == nil && known.value.resource != nil {
		return release, known.value.resource, nil
	}
	found, err := custom.since(r.Context(), now, s.clientFor(r))
	if err != nil {
		return release, nil, err
	}
	return release, found.resource, nil
}

func (s *server) factFor(id customID) *fact[customSchema] {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.schemas == nil || len(s.schemas) >= maxSchemas {
		s.schemas = map[customID]*fact[customSchema]{}
	}
	if s.schemas[id] == nil {
		s.schemas[id] = newFact(id.ask, shortTrust)
	}
	return s.schemas[id]
}

func (s *server) doubtSchemas() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, f := range s.schemas {
		f.doubt()
	}
}

// ask prefers the CRD, which is never out of date. An aggregated API has
// none, and many service accounts may read only the OpenAPI document.
func (id customID) ask(ctx context.Context, c discovery.Client, last customSchema) (customSchema, error) {
	name := id.plural + "." + id.group
	revision, err := c.Revision(ctx, name)
	switch {
	case discovery.HasStatus(err, http.StatusForbidden), discovery.HasStatus(err, http.StatusNotFound):
		return id.askOpenAPI(ctx, c, last)
	case err != nil || revision == last.revision:
		return last, err
	}
	crd, err := c.CRD(ctx, name)
	if err != nil {
		return last, err
	}
	found, err := id.release.Compile(string(crd.JSON), id.group, id.version, crd.Kind)
	return customSchema{resource: found.Resource, revision: crd.Revision}, err
}

func (id customID) askOpenAPI(ctx context.Context, c discovery.Client, last customSchema) (customSchema, error) {
	body, etag, err := c.OpenAPI(ctx, id.group+"/"+id.version, last.etag)
	switch {
	case discovery.HasStatus(err, http.StatusNotModified):
		return last, nil
	case discovery.HasStatus(err, http.StatusNotFound):
		return customSchema{}, nil
	case err != nil:
		return last, err
	}
	document := string(body)
	found, err := id.release.Compile(document, id.group, id.version, id.kindIn(document))
	return customSchema{resource: found.Resource, etag: etag}, err
}

// kindIn finds the kind that an OpenAPI document takes at the plural's URL.
func (id customID) kindIn(document string) string {
	paths := new(syntax.Parser).JSON(document).Root.Get("paths")
	for _, scope := range []string{"/", "/namespaces/{namespace}/"} {
		for operation := range paths.Get("/apis/" + id.group + "/" + id.version + scope + id.plural).Children() {
			if kind := operation.At("x-kubernetes-group-version-kind", "kind").Str(); kind != "" {
				return kind
			}
		}
	}
	return ""
}
