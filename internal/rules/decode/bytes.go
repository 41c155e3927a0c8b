package decode

import (
	"encoding/base64"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func secretExample(value string) string {
	return rule.Manifest("v1", "Secret", "data:", "  password: "+value)
}

var (
	base64Rule = &rule.Rule{
		Name:    "base64",
		Summary: "A field of bytes is not in standard, padded base64",
		Problem: "Restoring lost padding or the standard alphabet is safe only where the value then decodes to text of eight bytes or more, " +
			"such as PEM. Anything else may be a token or a password that was never encoded, so its fix is unsafe.",
		Server:  "Refuses the object with 400, `illegal base64 data`.",
		Example: rule.Example{Before: secretExample("c2FtcGxlLXdvcmQ"), After: secretExample("c2FtcGxlLXdvcmQ=")},
	}
	secretEncoding = &rule.Rule{
		Name:    "secret-encoding",
		Summary: "A Secret's value is valid base64, but probably not of what was meant",
		Problem: "`echo word | base64` encodes a newline too. And some words, such as `password`, are base64 by chance.",
		Server:  "Stores the decoded bytes, and logins fail.",
		Example: rule.Example{Before: secretExample("c2FtcGxlLXdvcmQK"), After: secretExample("c2FtcGxlLXdvcmQ=")},
	}
)

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func (w *walker) bytes(n *syntax.Node, t *schema.Type) {
	if !n.IsScalar() {
		if t.Custom != nil || !isByteList(n) {
			w.wrongType(n, "base64 text")
		}
		return
	}
	decoded, err := base64.StdEncoding.DecodeString(n.Text)
	switch {
	case n.Kind != syntax.String:
		w.undecodable(base64Rule, n, "%s is read as %s, and the server wants base64 text", rule.Label(n), kindName(n)).
			ReplaceString(rule.Unsafe, encode(n.Text))
	case err != nil:
		w.brokenBase64(n)
	case w.Kind == "Secret":
		w.suspectSecret(n, string(decoded))
	}
}

// isByteList reports whether a value is a list of numbers that Go's JSON takes as bytes.
func isByteList(n *syntax.Node) bool {
	for item := range n.Children() {
		value, isWhole := item.Int()
		isWrongType := !isWhole && item.IsSet()
		if isWrongType || value < 0 || value > 255 {
			return false
		}
	}
	return n.Kind == syntax.List
}

// minPlainText is the length from which random bytes hardly ever pass for text.
const minPlainText = 8

func (w *walker) brokenBase64(n *syntax.Node) {
	decoded, decodes := decodeLeniently(n.Text)
	isPlain := isText(decoded) && len(decoded) >= minPlainText
	isEncoded := decodes && (isPlain || w.looksEncoded(n.Text, decoded))
	if !isEncoded {
		f := w.undecodable(base64Rule, n, "%s is not base64; plain text has to be encoded", rule.Label(n))
		f.ReplaceString(rule.Unsafe, encode(n.Text))
		return
	}
	// Some tokens are themselves base64 of JSON, and the program wants them that way.
	mayBeToken := strings.HasPrefix(decoded, "{") && strings.Contains(fold(n.Name()), "token")
	f := w.undecodable(base64Rule, n, "%s is base64, but not in the standard alphabet with its padding", rule.Label(n))
	f.ReplaceString(rule.SafeIf(isPlain && !mayBeToken), encode(decoded))
}

// decodeLeniently takes white space, any padding, and either alphabet, but not both at once.
func decodeLeniently(text string) (decoded string, ok bool) {
	bare := strings.TrimRight(strings.Join(strings.Fields(text), ""), "=")
	alphabet := base64.RawStdEncoding
	if strings.ContainsAny(bare, "-_") {
		alphabet = base64.RawURLEncoding
	}
	data, err := alphabet.Strict().DecodeString(bare)
	return string(data), err == nil && bare != ""
}

// looksEncoded chooses the likelier of two guesses. In a Secret, random letters are more likely a token than binary data.
func (w *walker) looksEncoded(text, decoded string) bool {
	switch {
	case strings.HasSuffix(strings.TrimSpace(text), "="):
		return true
	case isWord(text):
		return false
	case isText(decoded):
		return true
	}
	return w.Kind != "Secret" && isMixedCase(text)
}

func (w *walker) suspectSecret(n *syntax.Node, decoded string) {
	line, ended := strings.CutSuffix(decoded, "\n")
	line = strings.TrimSuffix(line, "\r")
	switch {
	case isWord(n.Text) && !isText(decoded):
		w.Warnf(secretEncoding, n, "%s looks like plain text that is base64 by chance, and decodes to no text", rule.Label(n)).
			ReplaceString(rule.Unsafe, encode(n.Text))
	case ended && isOneToken(line) && !isFileName(n.Name()):
		w.Warnf(secretEncoding, n, "%s was encoded with a newline at its end", rule.Label(n)).ReplaceString(rule.Unsafe, encode(line))
	}
}

// isOneToken matches a password or the like, and no sentence or document.
func isOneToken(text string) bool {
	return text != "" && isText(text) && !strings.ContainsAny(text, " \n{")
}

// isFileName reports whether a key is probably mounted as a file, which may well end in a newline.
func isFileName(key string) bool {
	if key == "auth" || strings.Contains(key, "htpasswd") {
		return true
	}
	dot := strings.LastIndexByte(key, '.')
	if dot < 0 {
		return false
	}
	isDotFile, extension := dot == 0, key[dot:]
	return isDotFile || len(extension) <= len(".yaml") || extension == ".properties"
}

func isText(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && !unicode.IsSpace(r) })
}

// isWord matches such as "admin", "Password" and "secret12".
func isWord(text string) bool {
	if text == "" || len(text) > 24 {
		return false
	}
	letters := strings.TrimRight(text, "0123456789")
	if letters == "" {
		return true
	}
	isNotLower := func(r rune) bool { return r < 'a' || r > 'z' }
	return unicode.IsLetter(rune(letters[0])) && !strings.ContainsFunc(letters[1:], isNotLower)
}

// isMixedCase reports whether capitals are about as common as they are in random base64.
func isMixedCase(text string) bool {
	capitals := 0
	for _, r := range text {
		if unicode.IsUpper(r) {
			capitals++
		}
	}
	return capitals*5 >= len(text) && strings.ContainsFunc(text, unicode.IsLower)
}
