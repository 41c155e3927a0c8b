package engine

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// toolGroups are the API groups of files that a program reads itself, and that no server stores.
var toolGroups = []string{
	"backstage.io", "scaffolder.backstage.io", "score.dev", "garden.io", "zarf.dev", "tanka.dev", "deploy.cloud.google.com",
	"eksctl.io", "kind.x-k8s.io", "kind.sigs.k8s.io", "k3d.io", "ctlptl.dev", "kops.k8s.io", "kubeone.k8c.io", "k0sctl.k0sproject.io",
	"kubeadm.k8s.io", "audit.k8s.io", "config.kubernetes.io", "kpt.dev", "fn.kpt.dev", "clusterctl.cluster.x-k8s.io",
	"kuttl.dev", "chainsaw.kyverno.io", "cli.kyverno.io", "meta.pkg.crossplane.io", "mirror.openshift.io", "client.authentication.k8s.io",
	"vendir.k14s.io", "kbld.k14s.io", "kapp.k14s.io", "imgpkg.carvel.dev",
}

// isForeignType tells the files of other tools by their apiVersion and kind.
func isForeignType(apiVersion, kind string) bool {
	group, _ := schema.SplitAPIVersion(apiVersion)
	switch {
	case schema.IsBuiltin(apiVersion, kind):
		return false
	case strings.HasPrefix(kind, sopsMark):
		return true
	case strings.Contains(group, "."):
		return strings.HasSuffix(group, ".config.k8s.io") || slices.Contains(toolGroups, group)
	case strings.HasSuffix(kind, "List"):
		return false
	}
	// A CRD's group has a dot, so this is either a built-in kind gone wrong or none at all.
	_, isBuiltin := schema.Newest().Unserved(apiVersion, kind)
	return !isBuiltin
}

// isForeign also tells those files from objects that lack their apiVersion or their kind.
func (o Object) isForeign() bool {
	switch {
	case o.APIVersion != "" && o.Kind != "":
		return isForeignType(o.APIVersion, o.Kind)
	case o.APIVersion == "" && o.Kind == "":
		return true
	case isLowerCase(o.Kind) && o.APIVersion == "" && decode.Lookup(o.Node, "apiVersion") == nil:
		return true
	case o.Kind == "List" && o.Node.Get("items") != nil:
		return false
	case o.Node.Get("metadata").Type() != syntax.Map:
		return true
	}
	return strings.Contains(o.APIVersion, "/") && isForeignType(o.APIVersion, "")
}

// isLowerCase holds for the kinds of Drone and its like. Those of Kubernetes start with a capital.
func isLowerCase(kind string) bool { return kind != "" && kind[0] >= 'a' && kind[0] <= 'z' }

// looksLikeObject judges a document's text without parsing it, since it may be broken.
func looksLikeObject(text string) bool {
	if usualKind(text) != "" {
		return true
	}
	apiVersion, versionOnTop := findKey(text, "apiVersion")
	kind, kindOnTop := findKey(text, "kind")
	switch {
	case kindOnTop && !versionOnTop && isLowerCase(kind):
		return false
	case apiVersion != "" && kind != "":
		isTemplated := strings.ContainsAny(apiVersion+kind, "{$<#")
		return (versionOnTop || kindOnTop) && (isTemplated || !isForeignType(apiVersion, kind))
	case versionOnTop || kindOnTop:
		return strings.Contains(text, "\nmetadata:")
	}
	return strings.IndexByte(text, 0) >= 0 // it may be UTF-16 that has lost its mark
}

// usualKind is a shortcut for the first two lines of most manifests. It gives a built-in kind, or "".
func usualKind(text string) string {
	_, rest, _ := strings.Cut(text, "apiVersion: ")
	apiVersion, rest, _ := strings.Cut(rest, "\n")
	line, _, _ := strings.Cut(rest, "\n")
	kind, found := strings.CutPrefix(line, "kind: ")
	if !found || !schema.IsBuiltin(apiVersion, kind) {
		return ""
	}
	return kind
}

// findKey gives the first word after a key. It prefers one that is on top, and not nested in another tool's file.
func findKey(text, key string) (value string, onTop bool) {
	body := afterComments(text)
	isFlow := opensWith(body, '{') || opensWith(body, '[') || opensWith(body, '/')
	for from := 0; !onTop; {
		found := strings.Index(text[from:], key)
		if found < 0 {
			break
		}
		start := from + found
		from = start + len(key)
		rest, isKey := strings.CutPrefix(strings.TrimLeft(text[from:], `"' `), ":")
		if !isKey {
			continue
		}
		startsLine := start == 0 || text[start-1] == '\n'
		onTop = isFlow || startsLine || value == "" && isBlank(text[:start])
		if isFlow {
			rest = strings.TrimLeft(rest, " \r\n")
		}
		if onTop || value == "" {
			value = firstWord(rest)
		}
	}
	return value, onTop
}

// isBlank reports whether a text has nothing but comments and white space.
func isBlank(text string) bool { return afterComments(text) == "" }

// afterComments gives a text from its first line with more than those.
func afterComments(text string) string {
	for line := range strings.Lines(text) {
		if body := strings.Trim(line, "\ufeff \t\r\n\"'"); body != "" && body[0] != '#' {
			break
		}
		text = text[len(line):]
	}
	return text
}

func firstWord(text string) string {
	text = strings.TrimLeft(text, "\"' \t\u00a0")
	if end := strings.IndexAny(text, "\"', \t\r\n}"); end >= 0 {
		return text[:end]
	}
	return text
}

// IsForeign reports whether a map is another tool's, and no object.
func IsForeign(n *syntax.Node) bool { return identify(n, "", "").isForeign() }
