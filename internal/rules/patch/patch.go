// Package patch holds the body of a PATCH against its Content-Type.
package patch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

const exampleOperations = `[{"op": "add", "path": "/data/mode", "value": "safe"}]`

// Type is the rule of a Mismatch. Only requests have it.
var Type = &rule.Rule{
	Name:    "patch-type",
	Summary: "A patch is not what its Content-Type says",
	Problem: "Under `run` and `proxy`, a list of operations is sent as a JSON Patch, also where a serializer has wrapped it. " +
		"An object with the wrong label is sent as a merge patch, if a strategic merge would give the same. " +
		"Where the two differ, as they do for `containers`, set the Content-Type of the one that you mean.",
	Server: "Answers 400 or 415, or takes a wrapper for an unknown field and changes nothing.",
	Example: rule.Example{
		ContentType: "application/json-patch+json",
		Before:      `{"operations": ` + exampleOperations + "}\n",
		After:       exampleOperations + "\n",
	},
	IsOccasional: true,
}

// Mismatch is a body that the server will not read as it is meant.
type Mismatch struct {
	Message string
	// Body and Form are what is meant. Body is "" where that cannot be told.
	Body string
	Form rule.Form
}

// Judge gives nil for a body that fits its label, or that is no JSON. The label is rule.Object for a
// Content-Type that names no kind of patch. The resource is nil where there is no schema.
func Judge(body string, label rule.Form, resource *schema.Resource) *Mismatch {
	isCustom := resource != nil && resource.Type.Custom != nil
	isForObject := label == rule.MergePatch || label == rule.Apply || label == rule.StrategicPatch && !isCustom
	start := strings.TrimLeft(body, " \t\r\n")
	isPlainObject := strings.HasPrefix(start, "{") && !strings.Contains(body, `"op"`)
	if label == rule.JSONPatch && strings.HasPrefix(start, "[") || isForObject && isPlainObject {
		return nil
	}

	doc := new(syntax.Parser).JSON(body)
	isQuoted := doc.Root.Type() == syntax.String
	if isQuoted {
		doc = new(syntax.Parser).JSON(doc.Root.Text)
	}
	switch operations, shape := operationsIn(doc, label, resource); {
	case operations != "" && isQuoted:
		return &Mismatch{"the operations of a JSON Patch are encoded twice, as a string", operations, rule.JSONPatch}
	case operations != "":
		return &Mismatch{shape + ", and is sent as " + nameOf(label), operations, rule.JSONPatch}
	case doc.Root.Type() != syntax.Map, isForObject && !isQuoted:
		return nil
	case isForObject:
		return &Mismatch{"the patch is encoded twice, as a string", doc.Text, label}
	}
	return asMerge(doc, label, resource)
}

func nameOf(label rule.Form) string {
	return map[rule.Form]string{
		rule.Object: "no kind of patch", rule.Apply: "an apply", rule.MergePatch: "a merge patch",
		rule.StrategicPatch: "a strategic merge patch", rule.JSONPatch: "a JSON Patch",
	}[label]
}

// operationsIn gives the JSON Patch that a body is or holds, or "". Its shape is for a message.
func operationsIn(doc *syntax.Document, label rule.Form, resource *schema.Resource) (operations, shape string) {
	root := doc.Root
	wrapped := cmp.Or(root.Get("operations"), root.Get("Operations"))
	// .NET writes that beside the operations.
	isAlone := root.Len() == 1 || root.Len() == 2 && decode.Lookup(root, "contractResolver") != nil
	isOpen := resource != nil && resource.Type.Open
	switch {
	case root == nil:
	case isOperations(root):
		return doc.Text, "the body is a list of operations"
	case label != rule.JSONPatch && (isOpen || declares(resource, root.First.Name())):
		// It may be just the merge that it says it is.
	case isOperations(wrapped) && isAlone:
		return doc.Source(wrapped), `the body has a list of operations inside "` + wrapped.Name() + `"`
	case isOperation(root):
		return "[" + doc.Text + "]", "the body is one operation without its list"
	}
	return "", ""
}

func isOperations(list *syntax.Node) bool {
	return list.Type() == syntax.List && !list.HasChild(func(n *syntax.Node) bool { return !isOperation(n) })
}

func isOperation(n *syntax.Node) bool {
	return slices.Contains([]string{"add", "remove", "replace", "move", "copy", "test"}, n.Get("op").Str()) && n.Get("path").Type() == syntax.String
}

// declares reports whether a key at the top of an object is a field of its kind.
func declares(resource *schema.Resource, key string) bool {
	isUsual := slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status"}, key)
	if resource == nil {
		return isUsual
	}
	return resource.Type.Field(key) != nil || isUsual && resource.Type.Open
}
