package transport

import (
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

// target is what a URL points at.
type target struct {
	// prefix is the escaped path before /api or /apis, which a gateway may add.
	prefix                              string
	group, version, plural, subresource string
}

func (t target) isCRD() bool {
	return t.group == "apiextensions.k8s.io" && t.plural == "customresourcedefinitions"
}

// parseTarget reads a path as the server's RequestInfoFactory does. The first
// API root counts, since a later one belongs to whatever is behind a proxy subresource.
func parseTarget(u *url.URL) (t target, ok bool) {
	parts := strings.Split(strings.TrimSuffix(u.EscapedPath(), "/"), "/")
	for i := range parts {
		rest := parts[i:]
		switch {
		case len(rest) > 2 && rest[0] == "api" && rest[1] == "v1":
			t.version, rest = rest[1], rest[2:]
		case len(rest) > 3 && rest[0] == "apis" && isName(rest[1]) && isName(rest[2]):
			t.group, t.version, rest = rest[1], rest[2], rest[3:]
		default:
			continue
		}
		t.prefix = strings.Join(parts[:i], "/")
		if len(rest) > 2 && rest[0] == "namespaces" && rest[2] != "status" && rest[2] != "finalize" {
			rest = rest[2:]
		}
		t.plural = rest[0]
		if len(rest) > 2 {
			t.subresource = rest[2]
		}
		return t, len(rest) <= 3 && isName(t.plural) && !carriesStream(t.subresource)
	}
	return t, false
}

// carriesStream reports whether a subresource's body is meant for a program behind the server.
func carriesStream(subresource string) bool {
	return slices.Contains([]string{"proxy", "exec", "attach", "portforward"}, subresource)
}

// isName keeps all but DNS names out of the URLs that we build from a target.
func isName(text string) bool {
	return text != "" && text[0] != '.' && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789.-") == ""
}

// parseForm returns false for a request that holds no JSON or YAML to be stored.
func parseForm(r *http.Request) (form rule.Form, ok bool) {
	whole := r.Method == http.MethodPost || r.Method == http.MethodPut
	if !whole && r.Method != http.MethodPatch || r.Header.Get("Content-Encoding") != "" || r.Header.Get("Upgrade") != "" {
		return form, false
	}
	mediaType := "application/json" // the server's default
	if header := r.Header.Get("Content-Type"); header != "" {
		mediaType, _, _ = mime.ParseMediaType(header)
	}
	switch mediaType {
	case "application/json", "application/yaml":
		return rule.Object, whole
	case "application/apply-patch+yaml":
		return rule.Apply, !whole
	case "application/merge-patch+json":
		return rule.MergePatch, !whole
	case "application/strategic-merge-patch+json":
		return rule.StrategicPatch, !whole
	case "application/json-patch+json":
		return rule.JSONPatch, !whole
	}
	return form, false
}

// retypesYAML reports whether the sender has read its body from YAML, so that
// the 493 in it may have been written as 0755.
func retypesYAML(header http.Header) bool {
	// kubectl names itself after its file, but marks its requests too.
	if header.Get("Kubectl-Command") != "" {
		return true
	}
	agent := strings.ToLower(header.Get("User-Agent"))
	return slices.ContainsFunc([]string{"kubectl", "helm", "oc/", "oc.exe/", "kustomize", "argocd"}, func(name string) bool {
		return strings.HasPrefix(agent, name)
	})
}
