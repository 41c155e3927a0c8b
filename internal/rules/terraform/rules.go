package terraform

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

func example(before, after string) rule.Example {
	inNamespace := strings.NewReplacer("metadata:\n", "metadata:\n  namespace: default\n")
	return rule.Example{Flags: "--for terraform", Before: inNamespace.Replace(before), After: inNamespace.Replace(after)}
}

func layoutExample() rule.Example {
	e := example(rule.ConfigMap("a: b")+"---\n"+rule.Service("ports: [{port: 80}]"), rule.ConfigMap("a: b"))
	e.Remedy = "with the Service in a file of its own"
	return e
}

func mixedListExample() rule.Example {
	ports := func(target string) string {
		return rule.Service("ports:", "- {name: http, port: 80, targetPort: 8080}", "- {name: dns, port: 53, targetPort: "+target+"}")
	}
	e := example(ports("dns"), ports("8600"))
	e.Flags += "@2.7.1"
	e.Remedy = "with the number that the Pods give that port"
	return e
}

var (
	rewritten = &rule.Rule{
		Name:    "terraform-rewritten",
		Summary: "The server stores a value in another form than Terraform planned",
		Problem: "The provider compares the stored object with its plan. A quantity that is not canonical, a zero value that the server " +
			"omits, and `stringData` all end in \"inconsistent result after apply\", and the object is tainted.",
		Server:       "Takes the object, and normalises it.",
		Example:      example(rule.Container("resources:", "  limits: {memory: 1024Mi}"), rule.Container("resources:", "  limits: {memory: 1Gi}")),
		IsOccasional: true,
	}
	retyped = &rule.Rule{
		Name:         "terraform-retyped",
		Summary:      "`yamldecode` reads a value differently from kubectl",
		Problem:      "It reads `0400` as four hundred, and turns a date into a full timestamp. The plan is clean, and the value is wrong.",
		Server:       "Stores what Terraform sends.",
		Example:      example(rule.ConfigMap("since: 2024-01-02"), rule.ConfigMap(`since: "2024-01-02"`)),
		IsOccasional: true,
	}
	unmanaged = &rule.Rule{
		Name:         "terraform-unmanaged",
		Summary:      "The manifest has a part that Terraform cannot manage",
		Problem:      "`status` is refused. A null, or metadata that the server sets, shows as a change in every plan.",
		Server:       "Ignores these parts.",
		Example:      example(rule.ConfigMap("mode: fast")+"immutable: null\n", rule.ConfigMap("mode: fast")),
		IsOccasional: true,
	}
	layout = &rule.Rule{
		Name:    "terraform-layout",
		Aside:   true,
		Summary: "A file is not one object with its name and namespace, or an object needs another of the same apply",
		Problem: "`yamldecode` takes one document, and `kubernetes_manifest` one object that names its namespace. " +
			"`fix --out DIR` writes one object to a file. The provider's `manifest_decode_multi` reads several. " +
			"Terraform does not know that a namespace must come before its objects, and plans a custom resource only once its CRD is in the cluster.",
		Server:       "Never sees the object.",
		Example:      layoutExample(),
		IsOccasional: true,
	}
	mixedList = &rule.Rule{
		Name:    "terraform-mixed-list",
		Summary: "A list mixes numbers and names, which crashes a provider before 2.8.0",
		Problem: "The provider panics with \"lists must only contain one type of element\". Upgrading it loses nothing. The unsafe fix " +
			"writes a Service's target ports as numbers, where the workloads that it selects are among the inputs and agree.",
		Server:       "Takes the object.",
		Example:      mixedListExample(),
		IsOccasional: true,
	}
)
