package secret

import (
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Phrases is the gate for another tool's messages, which may quote anything that it has read.
// Each pattern matches a start of a message that is known to hold no value. The function gives that start, or "".
func Phrases(patterns ...string) func(message string) string {
	known := lazy.Regexp(`^(?:` + strings.Join(patterns, "|") + `)`)
	return func(message string) string { return known().FindString(message) }
}

var verb = lazy.Regexp(`%[-+#\d.]*[a-zA-Z]`)

// Recite gives those parts of a message that some literals spell, which may be formats. All else is hidden.
func Recite(message string, literals []string) string {
	var parts []string
	for _, literal := range literals {
		for _, piece := range verb().Split(literal, -1) {
			piece = strings.Join(strings.Fields(piece), " ")
			at := indexOfWords(message, piece)
			if at < 0 {
				continue
			}
			parts = append(appendHidden(parts, message[:at]), piece)
			message = message[at+len(piece):]
		}
	}
	return strings.Join(appendHidden(parts, message), " ")
}

func appendHidden(parts []string, text string) []string {
	if strings.TrimSpace(text) == "" {
		return parts
	}
	return append(parts, syntax.Hidden)
}

// Shows reports whether a text has a secret in it. A short one may be a part of any word by chance.
func Shows(text, secret string) bool {
	if len(secret) >= unmistakable {
		return strings.Contains(text, secret)
	}
	return indexOfWords(text, secret) >= 0
}

// indexOfWords finds a part that neither starts nor ends within a word, or gives -1.
func indexOfWords(text, part string) int {
	isWithinWord := func(at int) bool {
		return at > 0 && at < len(text) && isLetter(text[at-1]) && isLetter(text[at])
	}
	for from := 0; part != ""; {
		found := strings.Index(text[from:], part)
		if found < 0 {
			break
		}
		from += found
		if !isWithinWord(from) && !isWithinWord(from+len(part)) {
			return from
		}
		from++
	}
	return -1
}

func isLetter(c byte) bool { return unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) }
