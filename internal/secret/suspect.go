// Package secret decides what may be printed of a document.
//
// The values of a damaged Secret cannot be found reliably: a lost space makes a
// key of one, and a lost indent puts it anywhere. So both steps go the other way:
//
//  1. Suspect clears a document only if it is plainly some other object.
//  2. Conceal hides all of any other document, but the few parts known to be harmless.
//
// Messages and paths obey the marks that Conceal leaves on the nodes, a concealed
// document gets no excerpts, and Mask writes it for a diff.
package secret

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Suspicion is how near a document comes to being a Secret.
type Suspicion uint8

const (
	// Cleared is some other object, with no Secret in it.
	Cleared Suspicion = iota
	// Unnamed does not say what it is, and so may be a piece that a stray "---" cut off a Secret.
	Unnamed
	// Likely is a Secret, a damaged one, or an object that carries one.
	Likely
)

var (
	anyKind    = lazy.Regexp(`ind\W{1,12}(\w+)`)
	stringData = lazy.Regexp(`tring_?[Dd]ata`)
	ownKind    = lazy.Regexp(`(?m)(?:^kind|"kind"): *["']?(\w+)["']?(?:,|\s*$|\s+#)`)
	dataKey    = lazy.Regexp(`(?i)\bdata\W{0,2}:`)
	kindName   = lazy.Regexp(`^[A-Za-z][A-Za-z0-9]{0,62}$`)
)

// Suspect judges a document. The kind is what its URL or its patch's target says, or "".
// Near says that MayBeNear holds for its file.
func Suspect(doc *syntax.Document, kind string, near bool) Suspicion {
	own := declaredKind(doc)
	kind = cmp.Or(kind, own)
	switch {
	case isSecretLike(kind), isSecretLike(own), carriesSecret(doc):
		return Likely
	case hasStrayData(doc, kind):
		return Likely
	case slices.Contains(carriers, kind) && (doc.Root == nil || doc.Dropped > 0):
		return Likely // its values cannot be told from the rest
	case kind == "" && strings.Contains(doc.Text, "metadata"):
		return Likely // an object that has lost its kind
	case kind == "", near && startsMidway(doc):
		return Unnamed
	case isUnknownCoreKind(doc, kind):
		return Likely
	}
	return Cleared
}

func declaredKind(doc *syntax.Document) string {
	if doc.Root != nil {
		return kindOf(doc.Root)
	}
	if match := ownKind().FindStringSubmatch(doc.Text); match != nil {
		return match[1]
	}
	return ""
}

// kindOf does not take any key "kind" for an object's, since the data of a Secret may have one.
func kindOf(n *syntax.Node) string {
	kind := n.Get("kind").Str()
	if n.Get("apiVersion") == nil && n.Get("metadata") == nil && !isSecretLike(kind) {
		return ""
	}
	return kind
}

func isSecretLike(kind string) bool {
	return schema.Distance(strings.TrimSuffix(strings.ToLower(kind), "list"), "secret") <= 2
}

// carriesSecret searches the text, so that Secrets in strings and comments count too.
func carriesSecret(doc *syntax.Document) bool {
	// No encoding is known in which a NUL is harmless: it may be UTF-16 without its mark.
	if strings.Contains(doc.Text, "\x00") {
		return true
	}
	holds := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(doc.Text, word) })
	}
	// These start at the rarest letter, which makes the search fast.
	if holds("gData", "gdata", "_data") && stringData().MatchString(doc.Text) {
		return true
	}
	if !holds("cret", "CRET") {
		return false
	}
	mentions := 0
	for _, match := range anyKind().FindAllStringSubmatch(doc.Text, -1) {
		if isSecretLike(match[1]) {
			mentions++
		}
	}
	return mentions > countReferences(doc.Root)
}

// countReferences counts maps such as {kind: Secret, name: tls}, which only point to a Secret.
func countReferences(n *syntax.Node) (count int) {
	if n == nil || n.IsCopy() || n.Style == syntax.Alias {
		return 0
	}
	namesSecret := isSecretLike(n.Get("kind").Str()) && n.Get("name") != nil
	if namesSecret && n.Get("data") == nil && n.Get("metadata") == nil {
		count++
	}
	for child := range n.Children() {
		count += countReferences(child)
	}
	return count
}

// hasStrayData reports whether a document has a "data" that its kind does not explain.
func hasStrayData(doc *syntax.Document, kind string) bool {
	explained := 0
	if kind == "ConfigMap" || kind == "ControllerRevision" {
		explained = 1
	}
	if doc.Root == nil {
		return len(dataKey().FindAllStringIndex(doc.Text, 2)) > explained
	}
	for _, o := range doc.Overrides {
		// Annotations may hold a copy of the data.
		if o.Loser.Parent == doc.Root && (o.Loser.Name() == "data" || o.Loser.Get("annotations") != nil) {
			return true
		}
	}
	// Of the kinds with data, only a Secret has a type.
	return doc.Root.Get("data") != nil && (explained == 0 || doc.Root.Get("type") != nil)
}

// isUnknownCoreKind reports whether a kind cannot be right, so that it may be a Secret's gone wrong.
func isUnknownCoreKind(doc *syntax.Document, kind string) bool {
	isCore := doc.Root.Get("apiVersion").Str() == "v1"
	return isCore && !strings.HasSuffix(kind, "List") && !schema.IsBuiltin("v1", kind)
}

// MayBeNear reports whether a text may hold a Secret, quickly and erring on that side.
func MayBeNear(text string) bool {
	return strings.Contains(text, "Secret") || strings.Contains(text, "Data") && strings.Contains(text, "stringData")
}

// startsMidway reports whether a document starts as if a stray "---" had cut it off another.
func startsMidway(doc *syntax.Document) bool {
	for line := range strings.Lines(strings.TrimPrefix(doc.Text, "\ufeff")) {
		if body := strings.TrimSpace(line); body != "" && body[0] != '#' {
			key, _, _ := strings.Cut(line, ":")
			return body[0] != '{' && !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec"}, key)
		}
	}
	return false
}
