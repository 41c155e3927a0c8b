package builtin

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

// ApplySize is a rule that does not apply to what Helm, Flux or Argo CD deploys.
var ApplySize = &rule.Rule{
	Name:    "apply-size",
	Summary: "An object is too large for `kubectl apply`",
	Problem: "That keeps a copy of the object in an annotation, and annotations may have 256 KiB. Use `kubectl apply --server-side`. " +
		"What a chart, Flux or Argo CD deploys gets no such finding.",
	Server: "Takes a create, and refuses a client-side apply.",
	Aside:  true,
	Example: rule.Example{
		Before: largeRevision(),
		After:  "# kubetrue: ignore-document apply-size\n" + largeRevision(),
		Remedy: "once you deploy it with `kubectl apply --server-side`",
	},
}

// largeRevision gets its size from aliases, so that the example is short.
func largeRevision() string {
	tenTimes := func(item string) string { return "[" + strings.Repeat(item+", ", 9) + item + "]" }
	return rule.Manifest("apps/v1", "ControllerRevision", "revision: 1", "data:",
		"  a: &a "+strings.Repeat("x", 1400), "  b: &b "+tenTimes("*a"), "  c: &c "+tenTimes("*b"), "  d: *c")
}

const (
	maxAnnotations = 256 << 10
	maxRequest     = 3 << 20
)

func objectSize(root field) {
	// Only a large text can be too much, so others are spared the conversion.
	n := root.node
	if n.End-n.Start < maxAnnotations/2 && len(root.subject.Document.Aliases) == 0 {
		return
	}
	json, _ := n.AppendJSON(make([]byte, 0, n.End-n.Start)) // what JSON lacks is reported elsewhere
	root.invalidIf(len(json) > maxRequest, "is larger than the 3 MiB that the server takes in one request")
	options := root.at("metadata", "annotations", "argocd.argoproj.io/sync-options").text()
	isAppliedOtherwise := strings.Contains(options, "ServerSideApply=true") || strings.Contains(options, "Replace=true")
	if len(json) > maxAnnotations && len(json) <= maxRequest && !isAppliedOtherwise {
		root.at("metadata", "name").warnIf(true, ApplySize, "is too large for the annotation of `kubectl apply`; it needs --server-side")
	}
}

// appliesByKey warns of two items with the same key, which a create takes. With "", an item is its own key.
func (f field) appliesByKey(key string) field {
	var seen names
	for item := range f.when(f.count() > 1).items() {
		if key != "" {
			item = item.get(key)
		}
		isNew := seen.add(item.text())
		item.warnIf(item.text() != "" && !isNew, rule.DuplicateItem, twice)
	}
	return f
}

const twice = "is there twice, which server-side apply refuses, and so Helm 4 and Flux do"
