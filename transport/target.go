package transport

import (
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/discovery"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// target is what a URL points at.
type target struct {
	// prefix is the escaped path before /api or /apis, which a gateway may add.
	prefix                                    string
	group, version, plural, name, subresource string
}

func (t target) isCRD() bool {
	return t.group == "apiextensions.k8s.io" && t.plural == "customresourcedefinitions"
}

// parseTarget reads a path as the server's RequestInfoFactory does. The first API root that leads to
// a resource counts: an earlier one is a gateway's, and a later one is behind a proxy subresource.
func parseTarget(r *http.Request) (target, bool) {
	parts := strings.Split(strings.TrimSuffix(r.URL.EscapedPath(), "/"), "/")
	for i := strings.Count(discovery.Prefix(r.Context()), "/"); i < len(parts); i++ {
		t, steps := targetAt(parts[i:])
		t.prefix = strings.Join(parts[:i], "/")
		endsHere := steps <= 3 // a plural, a name and a subresource
		mayProxy := slices.Contains([]string{"pods", "services", "nodes"}, t.plural)
		if carriesStream(t.subresource) && (endsHere || mayProxy) {
			break
		}
		isAnotherRoot := t.plural == "api" || t.plural == "apis"
		if endsHere && isName(t.plural) && !isAnotherRoot {
			return t, true
		}
	}
	return target{}, false
}

// targetAt reads a path that starts with an API root, and counts its steps from the plural on.
func targetAt(parts []string) (t target, steps int) {
	switch {
	case len(parts) > 2 && parts[0] == "api" && parts[1] == "v1":
		t.version, parts = parts[1], parts[2:]
	case len(parts) > 3 && parts[0] == "apis" && isName(parts[1]) && isName(parts[2]):
		t.group, t.version, parts = parts[1], parts[2], parts[3:]
	default:
		return t, 0
	}
	if isInNamespace(parts) {
		parts = parts[2:]
	}
	t.plural = parts[0]
	if len(parts) > 1 {
		t.name, _ = url.PathUnescape(parts[1]) // it was escaped by package url
	}
	if len(parts) > 2 {
		t.subresource = parts[2]
	}
	return t, len(parts)
}

// isInNamespace tells a resource in a namespace from a Namespace itself, and from its two subresources.
func isInNamespace(parts []string) bool {
	if len(parts) < 3 || parts[0] != "namespaces" {
		return false
	}
	return parts[2] != "status" && parts[2] != "finalize"
}

// carriesStream reports whether a subresource's body is meant for a program behind the server.
func carriesStream(subresource string) bool {
	return slices.Contains([]string{"proxy", "exec", "attach", "portforward"}, subresource)
}

// isName keeps all but DNS names out of the URLs that we build from a target.
func isName(text string) bool {
	return text != "" && text[0] != '.' && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789.-") == ""
}

var mediaTypes = [...]string{
	rule.Apply:          "application/apply-patch+yaml",
	rule.MergePatch:     "application/merge-patch+json",
	rule.StrategicPatch: "application/strategic-merge-patch+json",
	rule.JSONPatch:      "application/json-patch+json",
}

// parseForm returns false for a request that holds no JSON or YAML to be stored. A PATCH that names no kind of patch has rule.Object.
func parseForm(r *http.Request) (form rule.Form, ok bool) {
	whole := r.Method == http.MethodPost || r.Method == http.MethodPut
	if !whole && r.Method != http.MethodPatch {
		return form, false
	}
	if r.Header.Get("Content-Encoding") != "" || r.Header.Get("Upgrade") != "" {
		return form, false
	}
	mediaType := "application/json" // the server's default
	if header := r.Header.Get("Content-Type"); header != "" {
		mediaType, _, _ = mime.ParseMediaType(header)
	}
	if whole {
		return rule.Object, mediaType == "application/json" || mediaType == "application/yaml"
	}
	isBinary := strings.Contains(mediaType, "cbor") || strings.Contains(mediaType, "protobuf")
	// Only an apply can be forced. What is meant as one must not become a merge.
	if strings.Contains(mediaType, "apply") || r.URL.Query().Get("force") == "true" {
		return rule.Apply, !isBinary
	}
	return rule.Form(max(slices.Index(mediaTypes[:], mediaType), 0)), !isBinary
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
