package check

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
		Problem: "Restoring lost padding or the standard alphabet is safe where the value is plainly base64: it decodes to text, " +
			"has padding, or is long and random. Encoding what looks like plain text is unsafe.",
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
	case n.IsSecret():
		w.suspectSecret(n, string(decoded))
	}
}

// isByteList reports whether a value is a list of numbers that Go's JSON takes as bytes.
func isByteList(n *syntax.Node) bool {
	for item := range n.Children() {
		if value, ok := item.Int(); !ok && item.IsSet() || value < 0 || value > 255 {
			return false
		}
	}
	return n.Kind == syntax.List
}

func (w *walker) brokenBase64(n *syntax.Node) {
	packed := strings.Join(strings.Fields(n.Text), "")
	bare := strings.TrimRight(packed, "=")
	standard := strings.NewReplacer("-", "+", "_", "/").Replace(bare)
	mixed := standard != bare && strings.ContainsAny(bare, "+/")
	if decoded, err := base64.RawStdEncoding.Strict().DecodeString(standard); err == nil && !mixed && bare != "" && (!isToken(packed) || isText(string(decoded))) {
		// A short password can be random too, and is more likely under a Secret than short binary data.
		random := isMixedCase(bare) && (len(bare) >= 40 || !n.IsSecret())
		certain := isText(string(decoded)) && !isWord(bare) || random || bare != packed && len(packed)%4 == 0
		if certain || isMixedCase(bare) && len(bare) >= 20 {
			w.undecodable(base64Rule, n, "%s is base64, but not in the standard alphabet with its padding", rule.Label(n)).
				ReplaceString(rule.SafeIf(certain), encode(string(decoded)))
			return
		}
	}
	w.undecodable(base64Rule, n, "%s is not base64; plain text has to be encoded", rule.Label(n)).ReplaceString(rule.Unsafe, encode(n.Text))
}

func (w *walker) suspectSecret(n *syntax.Node, decoded string) {
	line, ended := strings.CutSuffix(decoded, "\n")
	line = strings.TrimSuffix(line, "\r")
	switch {
	case isWord(n.Text) && !isText(decoded):
		w.Warnf(secretEncoding, n, "%s looks like plain text that is base64 by chance, and decodes to no text", rule.Label(n)).
			ReplaceString(rule.Unsafe, encode(n.Text))
	case ended && line != "" && isText(line) && !strings.ContainsAny(line, " \n{") && !isFileName(n.Name()):
		w.Warnf(secretEncoding, n, "%s was encoded with a newline at its end", rule.Label(n)).ReplaceString(rule.Unsafe, encode(line))
	}
}

// isFileName reports whether a key is probably mounted as a file, which may well end in a newline.
func isFileName(key string) bool {
	dot := strings.LastIndexByte(key, '.')
	return key == "auth" || strings.Contains(key, "htpasswd") || dot >= 0 && (dot == 0 || len(key)-dot <= len(".yaml") || key[dot:] == ".properties")
}

func isText(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && !unicode.IsSpace(r) })
}

// isWord matches such as "admin", "Password" and "secret12".
func isWord(text string) bool {
	letters := strings.TrimRight(text, "0123456789")
	return text != "" && len(text) <= 24 && (letters == "" || unicode.IsLetter(rune(letters[0])) &&
		!strings.ContainsFunc(letters[1:], func(r rune) bool { return r < 'a' || r > 'z' }))
}

// isToken matches such as "ghp_…" and "sk-…", which are random, and are plain text all the same.
func isToken(text string) bool {
	rest := strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz")
	return len(text)-len(rest) >= 2 && strings.IndexAny(rest, "-_") == 0 && !strings.HasSuffix(text, "=")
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
