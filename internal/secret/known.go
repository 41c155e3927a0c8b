package secret

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Known is the values of some Secrets, and what they are made of. It finds their copies in other objects.
type Known struct {
	// rare ones are found anywhere. Common ones, such as "admin" and 5432, stand in many places by chance.
	rare, common []string
}

var commonText = lazy.Regexp(`^(?:[a-z]{1,11}|[\d.]{1,5}[A-Za-z]{0,2})$`)

// Know leaves out the texts that are part of a public one, such as the name of a file or an object.
func Know(texts, public []string) (k Known) {
	const shortest, shortestLine = 4, 16
	all := slices.Clone(texts)
	for _, text := range texts {
		for line := range strings.Lines(text) {
			if len(strings.TrimSpace(line)) >= shortestLine {
				all = append(all, line)
			}
		}
	}
	names := strings.Join(public, "\n")
	for _, text := range slices.Compact(slices.Sorted(slices.Values(all))) {
		switch text = strings.TrimSpace(text); {
		case len(text) < shortest, strings.Contains(names, text), noValue().MatchString(text):
		case commonText().MatchString(text):
			k.common = append(k.common, text)
		default:
			k.rare = append(k.rare, text)
		}
	}
	return k
}

// Mask hides each line of a text that shows one. The common ones count only in a free text.
func (k Known) Mask(text string, isFree bool) string {
	if !k.isShownIn(text, isFree) {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if k.isShownIn(line, isFree) {
			MaskLines(&out, line, " \t")
		} else {
			out.WriteString(line)
		}
	}
	return out.String()
}

func (k Known) isShownIn(text string, isFree bool) bool {
	const unmistakable = 6
	isShown := func(secret string) bool { return Shows(text, secret) }
	if slices.ContainsFunc(k.rare, isShown) || isFree && slices.ContainsFunc(k.common, isShown) {
		return true
	}
	mayBePart := isFree && len(text) >= unmistakable && !strings.ContainsAny(text, " \n") && !commonText().MatchString(text)
	return mayBePart && slices.ContainsFunc(k.rare, func(secret string) bool { return indexOfWords(secret, text) >= 0 })
}

// IsFreeText reports whether a value is handed to a program, and means nothing to Kubernetes.
func IsFreeText(n *syntax.Node) bool {
	holders := []string{"args", "command", "data", "annotations"}
	return n.Name() == "value" || n.Parent != nil && slices.Contains(holders, n.Parent.Name())
}
