package discovery

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/schema"
)

// Object reads one object of a kind. It gives nil where there is none. The namespace counts only if the kind has one.
func (c Client) Object(ctx context.Context, kind *schema.Resource, namespace, name string) ([]byte, error) {
	return c.read(ctx, kind, kind.Namespaced, namespace, name)
}

// List reads those of a kind in a namespace, or with "" in all. It gives nil where the kind is not served.
func (c Client) List(ctx context.Context, kind *schema.Resource, namespace string) ([]byte, error) {
	return c.read(ctx, kind, kind.Namespaced && namespace != "", namespace)
}

func (c Client) read(ctx context.Context, kind *schema.Resource, isInNamespace bool, namespace string, name ...string) ([]byte, error) {
	steps := []string{"apis", kind.Group, kind.Version}
	if kind.Group == "" {
		steps = []string{"api", kind.Version}
	}
	if isInNamespace {
		steps = append(steps, "namespaces", namespace)
	}
	steps = append(append(steps, kind.Plural), name...)

	// A manifest must not steer the request to another path.
	if slices.ContainsFunc(steps, isNoPlainStep) {
		return nil, nil
	}
	body, _, err := c.get(ctx, "/"+strings.Join(steps, "/"), plainJSON, "")
	if HasStatus(err, http.StatusNotFound) {
		return nil, nil
	}
	return body, err
}

func isNoPlainStep(step string) bool {
	return strings.Trim(step, ".") == "" || url.PathEscape(step) != step
}
