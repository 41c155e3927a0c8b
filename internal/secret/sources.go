package secret

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var (
	secretKey   = lazy.Regexp(`(?i)(pass(word|wd|phrase)?|secret|token|credentials?|(private|api|access|secret|license|encryption)[_.-]?key)$`)
	harmlessKey = lazy.Regexp(`(?i)^(existing|use|create|enable|external|automount|imagePull|pull)|bypass$`)
	secretLine  = lazy.Regexp(`(?im)^[ -]*[\w.-]*(?:pass(?:word|wd|phrase)?|secret|token|credentials?|[a-z_.-]key)"?:(.+)`)

	secretEnds    = []string{"pass", "password", "passwd", "passphrase", "secret", "token", "credential", "credentials", "key"}
	secretHolders = []string{"secret", "secrets", "credentials", "stringData"}
)

// IsNamedSo reports whether the key of a value says that it is a secret, wherever it goes.
func IsNamedSo(n *syntax.Node) bool {
	hasText := n.IsScalar() && n.Kind != syntax.Bool && n.Text != ""
	return hasText && IsKeyOfOne(n.Parent.Name(), n.Name())
}

// IsKeyOfOne reports whether a key, below another, looks like that of a secret.
func IsKeyOfOne(parent, key string) bool {
	if isHolder(parent) && key != "name" {
		return true
	}
	return endsAsSecret(key) && secretKey().MatchString(key) && !harmlessKey().MatchString(key)
}

// endsAsSecret spares most keys the patterns, which are slow.
func endsAsSecret(key string) bool {
	return slices.ContainsFunc(secretEnds, func(end string) bool { return strings.EqualFold(key[max(len(key)-len(end), 0):], end) })
}

func isHolder(key string) bool {
	return slices.ContainsFunc(secretHolders, func(holder string) bool { return strings.EqualFold(key, holder) })
}

// payloadEnd is the next key of the object, the next document, or the next define.
var payloadEnd = lazy.Regexp(`(?m)^(?:---|(?:apiVersion|kind|metadata|type|immutable):)|\{\{-?\s*define `)

var payloadStart = lazy.Regexp(`\b(?:data|stringData)"?:`)

// WrittenPayloads gives the parts of a template that may write the values of a Secret.
func WrittenPayloads(text string) (ranges Ranges) {
	offset := 0
	for part := range strings.SplitAfterSeq(text, "\n---") {
		var keys [][]int
		if IsWrittenIn(part) {
			keys = payloadStart().FindAllStringIndex(part, -1)
		}
		for _, key := range keys {
			end := len(part)
			if found := payloadEnd().FindStringIndex(part[key[1]:]); found != nil {
				end = key[1] + found[0]
			}
			ranges = append(ranges, Range{offset + key[1], offset + end})
		}
		offset += len(part)
	}
	return Merge(ranges...)
}

// IsWrittenIn reports whether a text that may not parse, such as a template, writes a Secret.
func IsWrittenIn(text string) bool {
	return strings.Contains(text, "stringData") || strings.Contains(text, "kind: Secret") && dataKey().MatchString(text)
}

// Payload gives the parts of a document that hold the values of Secrets. For a broken one that is all of it.
func Payload(doc *syntax.Document) (ranges []Range) {
	if doc.Root == nil || doc.Dropped > 0 || len(doc.Overrides) > 0 {
		return []Range{{0, len(doc.Text)}}
	}
	for n := range doc.Root.All() {
		if isPayload(n, doc.Root) {
			ranges = append(ranges, Range{int(n.Start), int(n.End)})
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
