package decode

import (
	"regexp"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var (
	placeholder = &rule.Rule{
		Name:    "placeholder",
		Summary: "A placeholder stands in a field that cannot take that text",
		Problem: "`${VAR}`, `$VAR`, `<NAME>` or `{{ x }}` is yet to be replaced. If a later step that kubetrue does not see does that, such as envsubst, " +
			"switch this rule off. There is never a fix.",
		Server:  "Refuses the object.",
		Example: rule.Example{Before: rule.Service("ports:", "- port: ${PORT}"), After: rule.Service("ports:", "- port: 80")},
	}
	residue = &rule.Rule{
		Name:    "template-residue",
		Summary: "A string holds what Go's templates print for a missing value",
		Problem: "`<no value>` and `%!s(<nil>)` mean that a chart was rendered without one of its values.",
		Server:  "Stores the text.",
		Aside:   true,
		Example: rule.Example{Before: rule.ConfigMap("url: https://<no value>/api"), After: rule.ConfigMap("url: https://example.com/api")},
	}
)

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	placeholders = lazy(strings.Join([]string{
		`\$\{[^}]+\}`, `(^|[^\w$])\$[A-Z_][A-Z0-9_]+\b`, `^\$[A-Za-z_]\w*$`, // shells, Flux and Terraform
		`\$\([A-Za-z_][\w.-]*\)`,      // kustomize and pipelines
		`\{\{(?s:.*)\}\}`, `\{%.*%\}`, // Go and Jinja
		`<[A-Za-z][\w .-]*>`, `<path:[^>]+>`, // people, and Argo CD's Vault plugin
		`<%.*%>`, `\b__[A-Z]\w*__\b`, `^vault:\S+#`, // ERB, sed and Bank-Vaults
		`[%#]\{[^}]+\}`, `\(\([\w./-]+\)\)`, `\bref\+\w+://`, // Terraform, Octopus, Concourse and vals
		`\bop://\S+/`, // 1Password
	}, "|"))
	printfError = lazy(`^%![a-zA-Z]?\((<nil>|MISSING|EXTRA |NOVERB|BADINDEX|[\w.\[\]* {}]+=)`)
)

// HoldsPlaceholder reports whether a later step may still replace a part of text.
func HoldsPlaceholder(text string) bool {
	return strings.ContainsAny(text, "$<{(+_#/") && placeholders().MatchString(text)
}

// IsFilledInLater reports whether a text is encrypted, or holds a placeholder in brackets or after a "$". It is quick for all others.
func IsFilledInLater(text string) bool {
	return strings.HasPrefix(text, "ENC[") || strings.ContainsAny(text, "$<{(") && HoldsPlaceholder(text)
}

// BlamePlaceholder puts a fault under that rule if its value holds one, so that one switch silences them all.
func BlamePlaceholder(f *rule.Fault) {
	isRefusal := f.Severity == rule.Error || f.Stage == rule.Validate
	if isRefusal && isPlaceholder(f.Node) {
		f.Rule, f.Fix = placeholder, nil
		f.Message = named(f.Node) + " holds a placeholder, and the field cannot take that text"
	}
}

func isPlaceholder(n *syntax.Node) bool {
	isShortLine := n.Kind == syntax.String && len(n.Text) < 1024 && !strings.Contains(strings.TrimSpace(n.Text), "\n")
	return isShortLine && !hasResidue(n.Text) && HoldsPlaceholder(n.Text)
}

// scanText looks into a string for what a template has damaged. It is on the hot path.
func (w *walker) scanText(n *syntax.Node) {
	text := n.Text
	if len(text) < len("1e+06") || !hasSuspectByte(text) || n.Name() == "description" || isAppliedCopy(n) {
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

func hasResidue(text string) bool {
	for rest := text; ; rest = rest[len("%!"):] {
		i := strings.Index(rest, "%!")
		if i < 0 {
			// A template that tests for the words has them in quotes.
			return strings.Contains(text, "<no value>") && (!strings.Contains(text, `"<no value>"`) || !strings.Contains(text, "{{"))
		}
		rest = rest[i:]
		if printfError().MatchString(rest[:min(len(rest), 64)]) {
			return true
		}
	}
}

func hasExponent(text string) bool {
	isWordByte := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i]|0x20-'a' < 26 || text[i]-'0' <= 9 || text[i] == '+')
	}
	for from := 0; ; {
		i := strings.Index(text[from:], "e+")
		if i < 0 || from+i+len("e+06") > len(text) {
			return false
		}
		start, end := len(strings.TrimRight(text[:from+i], "0123456789.")), from+i+len("e+06")
		// A unit may follow, as in -Xmx1e+06k, but base64 has letters all around.
		if _, ok := goExponent(text[start:end]); ok && (!isWordByte(start-1) && !isWordByte(end+2) || !isWordByte(end)) && (end == len(text) || text[end]-'0' > 9) {
			return true
		}
		from += i + len("e+")
	}
}
