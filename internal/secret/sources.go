package secret

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

var (
	secretKey    = lazy(`(?i)(pass(word|wd|phrase)?|secret|token|credentials?|(private|api|access|secret|license|encryption)[_.-]?key)$`)
	harmlessKey  = lazy(`(?i)^(existing|use|create|enable|external|automount|imagePull|pull)|bypass$`)
	secretHolder = lazy(`(?i)^(secrets?|credentials|stringData)$`)
)

// IsNamedSo reports whether the key of a value says that it is a secret, wherever it goes.
func IsNamedSo(n *syntax.Node) bool {
	if !n.IsScalar() || n.Kind == syntax.Bool || n.Text == "" {
		return false
	}
	if secretHolder().MatchString(n.Parent.Name()) && n.Name() != "name" {
		return true
	}
	return secretKey().MatchString(n.Name()) && !harmlessKey().MatchString(n.Name())
}

// IsWrittenIn reports whether a text that may not parse, such as a template, writes a Secret.
func IsWrittenIn(text string) bool {
	return strings.Contains(text, "stringData") || strings.Contains(text, "kind: Secret") && dataKey().MatchString(text)
}

// Payload gives the parts of a document that hold the values of Secrets. For a broken one that is all of it.
func Payload(doc *syntax.Document) (ranges [][2]int) {
	if doc.Root == nil || doc.Dropped > 0 || len(doc.Overrides) > 0 {
		return [][2]int{{0, len(doc.Text)}}
	}
	for n := range doc.Root.All() {
		if isPayload(n, doc.Root) {
			ranges = append(ranges, [2]int{int(n.Start), int(n.End)})
		}
	}
	return ranges
}

func isPayload(n, root *syntax.Node) bool {
	switch {
	case holdsData(n):
		return true
	case n.Kind == syntax.String && IsWrittenIn(n.Text):
		return true
	case n.Parent == root && isSecretLike(kindOf(root)):
		// A stray key of a Secret may be an entry that has slipped out of its data.
		return !slices.Contains(envelope, n.Name()) && n.Name() != "immutable"
	}
	return false
}
