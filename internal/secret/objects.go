package secret

import (
	"encoding/base64"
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
	c, hasData := concealer{doc: doc}, false
	for n := range root.Children() {
		isHarmless := c.isHarmlessValue(n) || n.Name() == "immutable" && n.Kind == syntax.Bool || IsSOPS(n)
		isData := (n.Name() == "data" || n.Name() == "stringData") && c.hasOnlyTexts(n)
		if !isHarmless && !isData && !c.isMetadata(n) {
			return false
		}
		hasData = hasData || isData
	}
	return hasData || root.Get("type").Str() == "kubernetes.io/service-account-token"
}

func (c *concealer) hasOnlyTexts(holder *syntax.Node) bool {
	for n := range holder.Children() {
		lostItsLines := n.Style == syntax.Block && n.Text == ""
		if n.Key == nil || !c.isHarmlessKey(n.Key, 1) || !n.IsScalar() || lostItsLines {
			return false
		}
	}
	return holder.Kind == syntax.Map
}

func (c *concealer) isMetadata(metadata *syntax.Node) bool {
	for n := range metadata.Children() {
		isNotes := (n.Name() == "labels" || n.Name() == "annotations") && c.hasOnlyTexts(n)
		if !isNotes && !c.isHarmlessValue(n) && (n.Kind != syntax.Null || !c.isHarmlessKey(n.Key, 0)) {
			return false
		}
	}
	return metadata.Name() == "metadata" && metadata.Kind == syntax.Map
}

// markData takes JSON in the metadata too, since that may be a copy of all.
func markData(secret *syntax.Node) {
	for entry := range secret.Children() {
		if holdsData(entry) || IsSOPS(entry) {
			markValues(entry)
		}
	}
	for note := range secret.Get("metadata").All() {
		if strings.Contains(note.Text, "{") {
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
