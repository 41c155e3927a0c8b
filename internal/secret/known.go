package secret

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Known is the values of some Secrets, and what they are made of. It finds their copies in other objects.
type Known struct {
	// rare ones count anywhere in a text. Common ones, such as "admin" and 5432, stand in many places by chance, and count only as a whole value.
	rare   []string
	common map[string]bool
}

// ordinary matches numbers with their units, and a few words as in a name, a host or a path.
var ordinary = lazy.Regexp(`^(?:v?[\d.:]{1,15}[A-Za-z]{0,2}|[A-Za-z]?[a-z]+(?:[A-Z][a-z]+){0,2}|(?:https?://)?[a-z]*(?:[./_-][a-z]+){1,8}/?)$`)

func isRare(text string) bool {
	const shortest, longestWord = 6, 15
	isLongWord := len(text) > longestWord && !strings.ContainsAny(text, "./")
	return len(text) >= shortest && (isLongWord || !ordinary().MatchString(text))
}

// Know leaves out the texts that are part of a public one, such as the name of a file or an object.
func Know(texts, public []string) Known {
	const shortest, shortestLine = 4, 24
	all := slices.Clone(texts)
	for _, text := range texts {
		for line := range strings.Lines(text) {
			if body := strings.TrimSpace(line); len(body) >= shortestLine && !strings.ContainsAny(body, " :") {
				all = append(all, body)
			}
		}
	}
	k, names := Known{common: map[string]bool{}}, strings.Join(public, "\n")
	for _, text := range slices.Compact(slices.Sorted(slices.Values(all))) {
		switch text = strings.TrimSpace(text); {
		case len(text) < shortest, strings.Contains(names, text), noValue().MatchString(text):
		case isRare(text):
			k.rare = append(k.rare, text)
		default:
			k.common[text] = true
		}
	}
	return k
}

// Mask hides them in a text, line for line. The common ones count only in a free text.
func (k Known) Mask(text string, isFree bool) string {
	var ranges []Range
	for _, secret := range k.rare {
		for from := 0; ; {
			at := indexOfWords(text[from:], secret)
			if at < 0 {
				break
			}
			from += at + len(secret)
			ranges = append(ranges, Range{from - len(secret), from})
		}
	}
	if isFree {
		ranges = append(ranges, k.valuesIn(text)...)
	}
	return Merge(ranges...).Mask(text)
}

// valuesIn looks at each line, and at what follows its key. A rare one may also be a part of a known text.
func (k Known) valuesIn(text string) (ranges []Range) {
	isKnown := func(value string) bool {
		isPart := func(secret string) bool { return indexOfWords(secret, value) >= 0 }
		return k.common[value] || !strings.ContainsFunc(value, unicode.IsSpace) && slices.ContainsFunc(k.rare, isPart) && isRare(value)
	}
	offset := 0
	for line := range strings.Lines(text) {
		for _, start := range []int{0, strings.IndexAny(line, ":=") + 1} {
			isWhole := len(line) == len(text)
			if value := strings.Trim(line[start:], " \t\r\n\"',;"); (start > 0 || isWhole) && value != "" && isKnown(value) {
				at := offset + start + strings.Index(line[start:], value)
				ranges = append(ranges, Range{at, at + len(value)})
			}
		}
		offset += len(line)
	}
	return ranges
}

// IsFreeText reports whether a value is handed to a program, and means nothing to Kubernetes.
func IsFreeText(n *syntax.Node) bool {
	holders := []string{"args", "command", "data", "annotations"}
	return n.Name() == "value" || n.Parent != nil && slices.Contains(holders, n.Parent.Name())
}

// IsName reports whether a value only names something, as all may know.
func IsName(n *syntax.Node) bool {
	isReference := n.Name() == "key" && (strings.HasSuffix(n.Parent.Name(), "KeyRef") || n.Parent.Get("path") != nil || n.Parent.Get("operator") != nil)
	return isReference || slices.Contains([]string{"apiVersion", "kind", "name", "namespace", "image"}, n.Name()) && !IsFreeText(n)
}
