package decode

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var placeholder = &rule.Rule{
	Name:    "placeholder",
	Summary: "A placeholder stands in a field that cannot take that text",
	Problem: "`${VAR}`, `$VAR`, `<NAME>` or `{{ x }}` is yet to be replaced. If a later step that kubetrue does not see does that, such as envsubst, " +
		"switch this rule off. There is never a fix.",
	Server:  "Refuses the object.",
	Example: rule.Example{Before: rule.Service("ports:", "- port: ${PORT}"), After: rule.Service("ports:", "- port: 80")},
}

var placeholders = lazy.Regexp(strings.Join([]string{
	`\$\{[^}]+\}`, `(^|[^\w$])\$[A-Z_][A-Z0-9_]+\b`, `^\$[A-Za-z_]\w*$`, // shells, Flux and Terraform
	`\$\([A-Za-z_][\w.-]*\)`,      // kustomize and pipelines
	`\{\{(?s:.*)\}\}`, `\{%.*%\}`, // Go and Jinja
	`<[A-Za-z][\w .-]*>`, `<path:[^>]+>`, // people, and Argo CD's Vault plugin
	`<%.*%>`, `\b__[A-Z]\w*__\b`, `^vault:\S+#`, // ERB, sed and Bank-Vaults
	`[%#]\{[^}]+\}`, `\(\([\w./-]+\)\)`, `\bref\+\w+://`, // Terraform, Octopus, Concourse and vals
	`\bop://\S+/`, // 1Password
}, "|"))

// HoldsPlaceholder reports whether a later step may still replace a part of text.
func HoldsPlaceholder(text string) bool {
	hasMark := strings.ContainsAny(text, "$<{(") || strings.Contains(text, "__") || strings.Contains(text, "://") || strings.HasPrefix(text, "vault:")
	return hasMark && placeholders().MatchString(text)
}

// IsFilledInLater reports whether a text is encrypted, or holds a placeholder in brackets or after a "$". It is quick for all others.
func IsFilledInLater(text string) bool {
	return strings.HasPrefix(text, "ENC[") || strings.ContainsAny(text, "$<{(") && HoldsPlaceholder(text)
}

// BlamePlaceholder moves a fault to the placeholder rule if its value holds one, so that one switch silences them all.
func BlamePlaceholder(f *rule.Fault) {
	isRefusal := f.Severity == rule.Error || f.Stage == rule.Validate
	if isRefusal && isPlaceholder(f.Node) {
		f.Rule, f.Fix = placeholder, nil
		f.Message = named(f.Node) + " holds a placeholder, and the field cannot take that text"
	}
}

// IsPlaceholder reports whether a fault was blamed on one.
func IsPlaceholder(f *rule.Fault) bool { return f.Rule == placeholder }

func isPlaceholder(n *syntax.Node) bool {
	isShortLine := n.Kind == syntax.String && len(n.Text) < 1024 && !strings.Contains(strings.TrimSpace(n.Text), "\n")
	return isShortLine && !hasResidue(n.Text) && !isDirectiveKey(n.Text) && HoldsPlaceholder(n.Text)
}
