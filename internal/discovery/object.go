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
	steps := []string{"apis", kind.Group, kind.Version}
	if kind.Group == "" {
		steps = []string{"api", kind.Version}
	}
	if kind.Namespaced {
		steps = append(steps, "namespaces", namespace)
	}
	steps = append(steps, kind.Plural, name)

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
