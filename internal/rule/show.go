package rule

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Show writes a value for a message: short, on one line, and never a secret.
func Show(n *syntax.Node) string {
	switch {
	case !n.IsSet():
		return "null"
	case n.Kind == syntax.Map && n.First == nil:
		return "{}"
	case n.Kind == syntax.Map:
		return "{…}"
	case n.Kind == syntax.List && n.First == nil:
		return "[]"
	case n.Kind == syntax.List:
		return "[…]"
	case n.IsSecret():
		return syntax.Hidden
	case n.Kind == syntax.String:
		return strconv.Quote(Shorten(n.Text))
	}
	return Shorten(n.Text)
}

// Label names a value for a message by its key, such as `port` or `args[2]`.
func Label(n *syntax.Node) string {
	switch {
	case n.IsKey():
		return "key"
	case n.Key != nil:
		return Reveal(n.Key, n.Key.Text)
	case n.Parent != nil:
		return Reveal(n.Parent.Key, n.Parent.Name()) + "[" + strconv.Itoa(int(n.Index)) + "]"
	}
	return "the document"
}

// Reveal gives a text that was made from a node, for a message, unless that node is secret.
func Reveal(from *syntax.Node, text string) string {
	if from.IsSecret() {
		return syntax.Hidden
	}
	return Shorten(text)
}

// Plural gives "1 file" or "2 files".
func Plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}

// Shorten cuts text that is too long for a message.
func Shorten(text string) string { return syntax.Clip(text, 60) }

// Printable writes out the characters that a terminal or a log would obey or hide.
func Printable(text string) string {
	if rest, found := strings.CutPrefix(strings.TrimLeft(text, " "), "::"); found {
		text = `\x3a:` + rest // at the start of a line, GitHub's runner takes that for a command
	}
	return WithoutCommands(Escape(text, isVisible))
}

func isVisible(r rune) bool {
	if unicode.IsSpace(r) {
		return r == ' '
	}
	return r != utf8.RuneError && unicode.IsGraphic(r)
}

// WithoutCommands breaks up what the runners of GitHub and Azure obey anywhere in a line.
func WithoutCommands(text string) string {
	text = strings.ReplaceAll(text, "##[", `##\x5b`)
	return strings.ReplaceAll(text, "##vso[", `##vso\x5b`)
}

// Escape turns each character that does not show into its escape in Go. Bytes that are not UTF-8 become U+FFFD.
func Escape(text string, shows func(rune) bool) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == utf8.RuneError || !shows(r) }) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if shows(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}
