package secret

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// ConcealData is Conceal for a document of one object that is printed whole. It marks no more than it must of one that is in good shape.
func ConcealData(doc *syntax.Document) {
	root := doc.Root
	switch kind := kindOf(root); {
	case isIntact(doc):
		markData(root)
	case kind == "CustomResourceDefinition", Suspect(doc, "", false) == Cleared:
	case kind == "", isSecretLike(kind), isUnknownCoreKind(doc, kind), len(doc.Overrides) > 0:
		Conceal(doc)
	default:
		markCarried(root, hasStrayData(doc, kind))
	}
}

// isIntact reports whether a document is a Secret of which no value can have slipped out of its place.
func isIntact(doc *syntax.Document) bool {
	root := doc.Root
	if root.Get("kind").Str() != "Secret" || doc.Dropped > 0 || len(doc.Overrides) > 0 || len(doc.Aliases) > 0 {
		return false
	}
	c := concealer{doc: doc}
	for n := range root.Children() {
		isHarmless := c.isHarmlessValue(n) || n.Name() == "immutable" && n.Kind == syntax.Bool || n.Name() == "metadata" || IsSOPS(n)
		if !isHarmless && !holdsData(n) {
			return false
		}
	}
	return hasOnlyTexts(&c, root.Get("data")) && hasOnlyTexts(&c, root.Get("stringData")) && isMetadata(root.Get("metadata"))
}

func hasOnlyTexts(c *concealer, data *syntax.Node) bool {
	for n := range data.Children() {
		lostItsLines := n.Style == syntax.Block && n.Text == ""
		if n.Key == nil || !c.isHarmlessKey(n.Key, 1) || !n.IsScalar() || lostItsLines {
			return false
		}
	}
	return true
}

func isMetadata(metadata *syntax.Node) bool {
	for n := range metadata.Children() {
		if !slices.Contains([]string{"name", "generateName", "namespace", "labels", "annotations", "finalizers", "creationTimestamp"}, n.Name()) {
			return false
		}
	}
	return metadata.Type() == syntax.Map
}

// markData takes an annotation with JSON too, since that may be a copy of all.
func markData(secret *syntax.Node) {
	for entry := range secret.Children() {
		if holdsData(entry) || IsSOPS(entry) {
			markValues(entry)
		}
	}
	for note := range secret.At("metadata", "annotations").Children() {
		if !note.IsScalar() || strings.Contains(note.Text, "{") {
			markValues(note)
		}
	}
}

// markCarried finds the Secrets within another object, as maps or as texts.
func markCarried(root *syntax.Node, hasStrayData bool) {
	for n := range root.All() {
		isData := holdsData(n) && (n.Parent != root || hasStrayData || n.Name() != "data")
		isText := n.Kind == syntax.String && (IsWrittenIn(n.Text) || strings.Contains(n.Text, "Secret") && dataKey().MatchString(n.Text))
		if isData || isText {
			markValues(n)
		}
	}
}

func markValues(top *syntax.Node) {
	for n := range top.All() {
		n.MarkSecret()
	}
}

// DataOf gives the values of a Secret, as they are written and as they are meant.
func DataOf(secret *syntax.Node) (texts []string) {
	for n := range secret.Get("stringData").Children() {
		texts = append(texts, n.Str(), base64.StdEncoding.EncodeToString([]byte(n.Str())))
	}
	for n := range secret.Get("data").Children() {
		plain, _ := base64.StdEncoding.DecodeString(n.Str()) // as much as decodes is enough
		texts = append(texts, n.Str(), string(plain))
	}
	return texts
}
