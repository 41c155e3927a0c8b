package decode

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var residue = &rule.Rule{
	Name:    "template-residue",
	Summary: "A string holds what Go's templates print for a missing value",
	Problem: "`<no value>` and `%!s(<nil>)` mean that a chart was rendered without one of its values.",
	Server:  "Stores the text.",
	Aside:   true,
	Example: rule.Example{Before: rule.ConfigMap("url: https://<no value>/api"), After: rule.ConfigMap("url: https://example.com/api")},
}

// scanText looks into a string for what a template has damaged. It is on the hot path.
func (w *walker) scanText(n *syntax.Node) {
	text := n.Text
	if len(text) < len("1e+06") || !hasSuspectByte(text) {
		return
	}
	if n.Name() == "description" || isAppliedCopy(n) {
		return
	}
	if hasResidue(text) {
		w.Warnf(residue, n, "%s holds what a Go template prints for a missing or mistyped value", rule.Label(n))
	} else if digits, whole := goExponent(text); whole {
		w.Warnf(floatNumber, n, "%s looks like a whole number that passed through a float", named(n)).ReplaceString(rule.Unsafe, digits)
	} else if hasExponent(text) && n.Name() != "expr" {
		w.Warnf(floatNumber, n, "%s holds a number in Go's exponent form, as Helm prints a large integer", rule.Label(n))
	}
}

func isAppliedCopy(n *syntax.Node) bool {
	return strings.HasSuffix(n.Name(), "/last-applied-configuration")
}

func hasSuspectByte(text string) bool {
	if len(text) > 32 {
		return strings.IndexByte(text, '+') >= 0 || strings.IndexByte(text, '%') >= 0 || strings.IndexByte(text, '<') >= 0
	}
	for i := range len(text) {
		if c := text[i]; c == '+' || c == '%' || c == '<' {
			return true
		}
	}
	return false
}

var printfError = lazy.Regexp(`^%![a-zA-Z]?\((<nil>|MISSING|EXTRA |NOVERB|BADINDEX|[\w.\[\]* {}]+=)`)

func hasResidue(text string) bool {
	for rest := text; ; rest = rest[len("%!"):] {
		i := strings.Index(rest, "%!")
		if i < 0 {
			return hasNoValue(text)
		}
		rest = rest[i:]
		if printfError().MatchString(rest[:min(len(rest), 64)]) {
			return true
		}
	}
}

func hasNoValue(text string) bool {
	if !strings.Contains(text, "<no value>") {
		return false
	}
	// A template that tests for the words has them in quotes.
	isTest := strings.Contains(text, `"<no value>"`) && strings.Contains(text, "{{")
	return !isTest
}

func hasExponent(text string) bool {
	for from := 0; ; {
		i := strings.Index(text[from:], "e+")
		e := from + i
		end := e + len("e+06")
		if i < 0 || end > len(text) {
			return false
		}
		start := len(strings.TrimRight(text[:e], "0123456789."))
		_, isNumber := goExponent(text[start:end])
		if isNumber && standsAlone(text, start, end) {
			return true
		}
		from = e + len("e+")
	}
}

// standsAlone reports whether the number in text[start:end] is no part of a longer word.
func standsAlone(text string, start, end int) bool {
	switch {
	case !isWordByte(text, end):
		return true
	case syntax.IsDigits(text[end : end+1]):
		return false
	}
	// A short unit may follow, as in 1e+06Mi, but base64 has letters all around.
	return !isWordByte(text, start-1) && !isWordByte(text, end+2)
}

func isWordByte(text string, i int) bool {
	if i < 0 || i >= len(text) {
		return false
	}
	c := text[i]
	isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	isDigit := '0' <= c && c <= '9'
	return isLetter || isDigit || c == '+'
}
