package decode

import (
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var (
	yamlKey = &rule.Rule{
		Name:    "yaml-key",
		Summary: "YAML turns a key into another one",
		Problem: "Keys are resolved as values are: `y` and `on` become `true`, `1.10` becomes `1.1`, and `010` becomes `8`. Two such keys can collide.",
		Server:  "Stores the changed key.",
		Example: rule.Example{Before: rule.ConfigMap(`x: "10"`, `y: "20"`), After: rule.ConfigMap(`x: "10"`, `"y": "20"`)},
	}
	yamlOctal = &rule.Rule{
		Name:    "yaml-octal",
		Summary: "A number with a leading zero is read as octal",
		Problem: "`010` is 8. Dropping the zero is unsafe, since octal may have been meant. File modes get no finding.",
		Server:  "Stores the octal value.",
		Example: rule.Example{Before: rule.Service("ports:", "- port: 0443"), After: rule.Service("ports:", "- port: 443")},
	}
	// YAMLSpelling is also the rule for the files of an ApplicationSet's generators.
	YAMLSpelling = &rule.Rule{
		Name:    "yaml-spelling",
		Summary: "A value in a free-form part loses its spelling",
		Problem: "Where a schema takes anything, nothing stops `no` from becoming false, `1.10` from becoming 1.1, or `012` from becoming 10.",
		Server:  "Stores the changed value.",
		Example: rule.Example{
			CRD:    rule.WidgetCRD("x-kubernetes-preserve-unknown-fields: true"),
			Before: rule.Widget("version: 1.10"), After: rule.Widget(`version: "1.10"`),
		},
	}
)

func (w *walker) retypedKey(key *syntax.Node, severity rule.Severity) {
	spelling := w.Document.Spelling(key)
	switch {
	case !key.IsUsableKey():
		f := w.Errorf(yamlKey, key, "the key %s cannot become a JSON key", syntax.Quote(rule.Reveal(key, spelling)))
		if spelling != "" {
			f.Rename(rule.Safe, spelling)
		}
	case spelling != key.Text && !key.IsTagged():
		f := w.Report(severity, yamlKey, key, "the key %s is read as %q", rule.Reveal(key, spelling), rule.Reveal(key, key.Text))
		f.Rename(rule.Safe, spelling)
	}
}

// asOctal gives the decimal digits of a number with a leading zero, if YAML reads another value.
func asOctal(text string) (decimal string, differs bool) {
	if unsigned := strings.TrimLeft(text, "+-"); len(unsigned) < 2 || unsigned[0] != '0' {
		return "", false
	}
	octal, notOctal := strconv.ParseInt(text, 8, 64)
	value, err := strconv.ParseInt(text, 10, 64)
	return strconv.FormatInt(value, 10), notOctal == nil && err == nil && octal != value
}

// HasDoubtfulBase reports whether a number with a leading zero may be meant as decimal or as octal.
func HasDoubtfulBase(n *syntax.Node) bool {
	_, differs := asOctal(n.Text)
	return differs && !namesPermissions(n)
}

func (w *walker) octal(n *syntax.Node, t *schema.Type) {
	decimal, differs := asOctal(n.Text)
	if differs && (t.Custom == nil || !namesPermissions(n)) {
		w.Warnf(yamlOctal, n, "%s is read as octal, which makes it %s", named(n), reading(n)).Replace(rule.Unsafe, decimal)
	}
}

func namesPermissions(n *syntax.Node) bool {
	name := fold(n.Name())
	return strings.HasSuffix(name, "mode") || strings.Contains(name, "perm") || strings.HasSuffix(name, "mask") || name == "chmod"
}

// losesSpelling reports whether a scalar in a free-form part was probably meant as text, and is stored as something else.
func losesSpelling(n *syntax.Node) bool {
	text := n.Text
	switch n.Kind {
	case syntax.Bool:
		return len(text) <= len("off")
	case syntax.Int:
		_, fits := n.Int()
		if !fits || text[0] == '+' {
			return true
		}
		hasLeadingZero := len(text) > 1 && text[0] == '0' && syntax.IsDigits(text)
		return hasLeadingZero && !namesPermissions(n)
	case syntax.Float:
		whole, fraction, hasPoint := strings.Cut(text, ".")
		if !hasPoint {
			return !strings.ContainsAny(whole[1:], "+-")
		}
		hasTrailingZero := strings.HasSuffix(fraction, "0") && syntax.IsDigits(fraction)
		isWhole := strings.Trim(fraction, "0") == ""
		name := fold(n.Name())
		isVersion := strings.HasSuffix(name, "version") || strings.HasSuffix(name, "tag")
		return hasTrailingZero && (!isWhole || isVersion)
	}
	return false
}
