package builtin

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// ApplySize is a rule for what is applied on the client's side.
var ApplySize = &rule.Rule{
	Name:    "apply-size",
	Summary: "An object is too large for `kubectl apply`",
	Problem: "That keeps a copy of the object in an annotation, and annotations may have 256 KiB. Use `kubectl apply --server-side`. " +
		"For Argo CD that is the sync option `ServerSideApply=true`, and an automated sync without it is an error. What Helm or Flux deploys gets no such finding.",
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
	d, name := root.subject.Deployer, root.at("metadata", "name")
	switch {
	case len(json) <= maxAnnotations || len(json) > maxRequest || !d.KeepsCopy(n):
	case d.Tool != deployer.ArgoCD:
		name.warn(ApplySize, "is too large for the annotation of `kubectl apply`; it needs --server-side")
	case d.IsManual:
		name.warn(ApplySize, tooLargeForSync)
	default:
		name.fail(ApplySize, tooLargeForSync)
	}
}

const tooLargeForSync = "is too large for the annotation that Argo CD's apply keeps; it needs the sync option ServerSideApply=true"

// appliesByKey warns of two items with the same key, which a create takes. With "", an item is its own key.
func (f field) appliesByKey(key string) field {
	var seen names
	for item := range f.when(f.count() > 1).items() {
		if key != "" {
			item = item.get(key)
		}
		isNew := seen.add(item.text())
		item.repeatedIf(item.text() != "" && !isNew)
	}
	return f
}

// repeatedIf is for the key of an item, which server-side apply takes only once.
func (f field) repeatedIf(isRepeated bool) {
	switch {
	case !isRepeated || f.subject == nil:
	case f.subject.Deployer.AppliesOnServer(f.subject.Node):
		f.fail(rule.DuplicateItem, "is there twice, which its deployer's server-side apply refuses")
	default:
		f.warn(rule.DuplicateItem, "is there twice, which server-side apply refuses, and so Helm 4 and Flux do")
	}
}
