package argo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// ProjectKind is that of the objects which say what Applications may do.
const ProjectKind = "AppProject"

// Project is the spec of one.
type Project struct{ render.Value }

// ForbiddenSources gives the repoURLs of an Application that the project does not allow.
func (p Project) ForbiddenSources(application render.Value) (urls []render.Value) {
	for _, written := range sourcesOf(application) {
		url := written.Field("repoURL")
		isAllowed, isDenied := false, false
		for entry := range p.Get("sourceRepos").Children() {
			pattern, denies := strings.CutPrefix(entry.Str(), "!")
			fits := matchesURL(normalURL(pattern), normalURL(url.Str()))
			isAllowed = isAllowed || fits != denies
			isDenied = isDenied || fits && denies
		}
		if url.Str() != "" && (!isAllowed || isDenied) {
			urls = append(urls, url)
		}
	}
	return urls
}

// matchesURL lets a star stop at a slash, unless it stands alone or beside another.
func matchesURL(pattern, url string) bool {
	if pattern == "*" || strings.Contains(pattern, "**") {
		return matches(pattern, url)
	}
	return doublestar.MatchUnvalidated(pattern, url)
}

func normalURL(url string) string {
	url = strings.ToLower(strings.TrimSpace(url))
	if _, rest, hasScheme := strings.Cut(url, "://"); !hasScheme {
		url = strings.Replace(url, ":", "/", 1)
	} else if strings.HasPrefix(url, "ssh://") {
		url = rest
	}
	return strings.TrimSuffix(url, ".git")
}

// AllowsNamespace takes an Application's destination. A cluster that one names by its address and the other by its name may be the same.
func (p Project) AllowsNamespace(destination *syntax.Node, namespace string) (isAllowed bool) {
	for entry := range p.Get("destinations").Children() {
		isCluster, isSurelyCluster := true, false
		for _, key := range []string{"server", "name"} {
			if wanted, pattern := destination.Get(key).Str(), entry.Get(key).Str(); wanted != "" && pattern != "" {
				isCluster = permits(pattern, wanted) || entry.Get("server").Str() != "" && entry.Get("name").Str() != ""
				isSurelyCluster = permits(pattern, wanted)
			}
		}
		pattern := entry.Get("namespace").Str()
		if isSurelyCluster && strings.HasPrefix(pattern, "!") && !permits(pattern, namespace) {
			return false
		}
		isAllowed = isAllowed || isCluster && permits(pattern, namespace)
	}
	return isAllowed
}

func permits(pattern, text string) bool {
	pattern, denies := strings.CutPrefix(pattern, "!")
	return matches(pattern, text) != denies
}

// AllowsKind goes by the lists for the kind's scope. Without a list, all kinds in a namespace are allowed, and no others.
func (p Project) AllowsKind(object render.Head, isNamespaced bool) bool {
	scope := "cluster"
	if isNamespaced {
		scope = "namespace"
	}
	lists := func(key string) bool {
		return slices.ContainsFunc(slices.Collect(p.Get(key).Children()), func(entry *syntax.Node) bool {
			isNamed := matches(cmp.Or(entry.Get("name").Str(), "*"), object.Name)
			return isNamed && matches(entry.Get("group").Str(), object.Group()) && matches(entry.Get("kind").Str(), object.Kind)
		})
	}
	allowsAll := isNamespaced && !p.Get("namespaceResourceWhitelist").IsSet()
	return (allowsAll || lists(scope+"ResourceWhitelist")) && !lists(scope+"ResourceBlacklist")
}
