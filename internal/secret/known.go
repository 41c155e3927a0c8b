package secret

import (
	"encoding/base64"
	"index/suffixarray"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Known is the values of some Secrets, and what they are made of. It finds their copies in other objects.
type Known struct {
	// byStart has those that count within a text, by their first bytes.
	byStart map[string][]knownText
	// whole has all. Such as "admin" and 5432 stand in many places by chance, and count only as a whole value.
	whole map[string]bool
	// rare finds the parts of the rare ones.
	rare func() *suffixarray.Index
}

// knownText counts only in a free text, unless it is rare.
type knownText struct {
	text   string
	isRare bool
}

// unmistakable is the length from which a text hardly stands anywhere by chance.
const unmistakable = 6

// ordinary matches numbers with their units, and a few words as in a name, a host or a path.
var ordinary = lazy.Regexp(`^(?:\d{1,5}[A-Za-z]{0,2}|v?\d+(?:[.:]\d+){1,4}|[A-Za-z]?[a-z]+(?:[A-Z][a-z]+){0,2}|(?:https?://)?[a-z]*(?:[./_-][a-z]+){1,8}/?)$`)

// IsRare reports whether a text looks like no word, number, host or path.
func IsRare(text string) bool {
	const longestWord = 15
	isLongWord := len(text) > longestWord && !strings.ContainsAny(text, "./")
	return len(text) >= unmistakable && (isLongWord || !ordinary().MatchString(text))
}

// Know leaves out the texts that are part of a public one, such as the name of a file or an object.
func Know(texts, public []string) Known {
	const shortest, shortestWord = 4, 8
	k, names := Known{byStart: map[string][]knownText{}, whole: map[string]bool{}}, suffixarray.New([]byte(strings.Join(public, "\n")))
	var rare []string
	for _, text := range withForms(texts) {
		if len(text) < shortest || k.whole[text] || names.Lookup([]byte(text), 1) != nil || noValue().MatchString(text) {
			continue
		}
		k.whole[text] = true
		isRare := IsRare(text)
		if isRare {
			rare = append(rare, text)
		}
		if isRare || len(text) >= shortestWord && !strings.ContainsAny(text, "./") {
			k.byStart[text[:unmistakable]] = append(k.byStart[text[:unmistakable]], knownText{text, isRare})
		}
	}
	k.rare = sync.OnceValue(func() *suffixarray.Index { return suffixarray.New([]byte(strings.Join(rare, "\n"))) })
	return k
}

// withForms adds each as it stands in a URL, and the lines of a key.
func withForms(texts []string) (all []string) {
	const shortestLine = 24
	for _, text := range texts {
		all = append(all, strings.TrimSpace(text))
		if !strings.Contains(text, "\n") {
			all = append(all, url.QueryEscape(text))
		}
		for line := range strings.Lines(text) {
			if body := strings.TrimSpace(line); len(body) >= shortestLine && !strings.ContainsAny(body, " :") {
				all = append(all, body)
			}
		}
	}
	return all
}

// Mask hides them in a text, line for line.
func (k Known) Mask(text string, isFree bool) string {
	var ranges []Range
	for at := 0; len(k.byStart) > 0 && at+unmistakable <= len(text); at++ {
		for _, known := range k.byStart[text[at:at+unmistakable]] {
			if (isFree || known.isRare) && strings.HasPrefix(text[at:], known.text) {
				ranges = append(ranges, Range{at, at + len(known.text)})
			}
		}
	}
	if plain, err := base64.StdEncoding.DecodeString(text); err == nil && isFree && len(plain) > 0 && k.Mask(string(plain), true) != string(plain) {
		ranges = append(ranges, Range{0, len(text)})
	}
	if isFree {
		ranges = append(ranges, k.valuesIn(text)...)
	}
	return Merge(ranges...).Mask(text)
}

// valuesIn looks at each line, and at what follows its key. A rare one may also be a part of a known text.
func (k Known) valuesIn(text string) (ranges []Range) {
	isKnown := func(value string) bool {
		mayBePart := len(value) >= unmistakable && !strings.ContainsFunc(value, unicode.IsSpace)
		return k.whole[value] || mayBePart && k.rare().Lookup([]byte(value), 1) != nil && IsRare(value)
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

var word = lazy.Regexp(`"[^"\n]*"|'[^'\n]*'|[^\s,\[\]{}"']+`)

// MaskWords hides, however short, the values in a text of YAML that are among some.
func MaskWords(text string, values map[string]bool) string {
	var ranges []Range
	for _, match := range word().FindAllStringIndex(text, -1) {
		if value := strings.Trim(text[match[0]:match[1]], `"'`); value != "" && values[value] {
			ranges = append(ranges, Range{match[0], match[1]})
		}
	}
	return Merge(ranges...).Mask(text)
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
