package check

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var (
	quantity = &rule.Rule{
		Name:    "quantity",
		Summary: "A quantity has a unit or a form that the server does not know",
		Problem: "The units are `m`, `k`, `M`, `G`, `T`, `P`, `E` and `Ki` to `Ei`. Repairing `GiB`, `gi` or an inner space is safe. " +
			"`GB` and `K` may mean either kind of unit, so their fix is unsafe.",
		Server: "Refuses the object with 400, and does not say which field it was.",
		Example: rule.Example{
			Before: rule.Container("resources:", "  limits: {memory: 2GiB}"),
			After:  rule.Container("resources:", "  limits: {memory: 2Gi}"),
		},
	}
	quantityUnit = &rule.Rule{
		Name:    "quantity-unit",
		Summary: "A valid quantity is far smaller than it looks",
		Problem: "`512m` of memory is half a byte, storage of `20` is twenty bytes, and a unit without a number is zero.",
		Server:  "Stores it as written.",
		Example: rule.Example{
			Before: rule.Container("resources:", "  limits: {memory: 512m}"),
			After:  rule.Container("resources:", "  limits: {memory: 512Mi}"),
		},
	}
)

func (w *walker) quantity(n *syntax.Node, t *schema.Type) {
	switch {
	case n.Kind == syntax.Map && w.dumpedQuantity(n):
	case n.Kind == syntax.String:
		w.quantityText(n, t)
	case !n.IsNumber() || strings.ContainsAny(n.Text, "nN"):
		w.wrongType(n, "a quantity")
	case t.Custom != nil && isFraction(n):
		f := w.undecodable(intOrString, n, "%s is a fraction, which this field takes only as a string", named(n))
		w.quote(f, t, rule.Safe)
	default:
		w.octal(n, t)
		w.tinyQuantity(n, n.Text, "")
	}
}

func (w *walker) quantityText(n *syntax.Node, t *schema.Type) {
	text := strings.TrimSpace(n.Text)
	rest := strings.TrimLeft(text, "+-0123456789.")
	number := text[:len(text)-len(rest)]
	// The server trims the JSON, in which only a space is itself.
	plain := t.Custom == nil && text == strings.Trim(n.Text, " ") || text == n.Text
	if plain && (syntax.IsDigits(number) && isCommonUnit(rest) || isQuantity(text) && t.AllowsString(text)) {
		w.tinyQuantity(n, number, rest)
		return
	}
	f := w.undecodable(quantity, n, "%s is no quantity, such as 500m, 2 or 1Gi", named(n))
	if unit, certain := meantUnit(strings.TrimSpace(rest)); number != "" && isQuantity(number+unit) && t.AllowsString(number+unit) {
		f.ReplaceString(rule.SafeIf(certain), number+unit)
	}
}

func isCommonUnit(unit string) bool { return unit == "" || unit == "m" || unit == "Mi" || unit == "Gi" }

// ParseQuantity reads text as the server does.
func ParseQuantity(text string) (resource.Quantity, bool) {
	// The parser's time grows with the exponent, so that 1e-999999999 would hang it.
	if e := strings.IndexAny(text, "eE"); e >= 0 && len(strings.TrimLeft(text[e+1:], "+-0")) > 4 || len(text) > 1000 {
		return resource.Quantity{}, false
	}
	q, err := resource.ParseQuantity(text)
	return q, err == nil
}

func isQuantity(text string) bool {
	_, ok := ParseQuantity(text)
	return ok
}

// meantUnit repairs a unit, or gives it back as it is.
func meantUnit(unit string) (meant string, certain bool) {
	prefix := strings.TrimSuffix(strings.ToUpper(unit), "B")
	letter, binary := strings.CutSuffix(prefix, "I")
	switch {
	case isQuantity("1"+unit) || len(letter) > 1 || !strings.Contains("KMGTPE", letter) || binary && letter == "":
		return unit, true
	case binary:
		return letter + "i", true
	}
	return strings.Replace(letter, "K", "k", 1), false
}

func (w *walker) tinyQuantity(n *syntax.Node, number, unit string) {
	if strings.Trim(number, "+-.") == "" {
		w.Warnf(quantityUnit, n, "%s has no number, and is read as zero", named(n))
		return
	}
	if unit != "" && unit != "m" || !countsBytes(n) {
		return
	}
	// Larger ones are counted out on purpose, or by the server, which writes 0.1Gi as 107374182400m.
	switch value, _ := strconv.ParseFloat(number, 64); {
	case value <= 0 || value >= 100_000:
	case unit == "m":
		w.Warnf(quantityUnit, n, "%s is in thousandths of a byte", named(n)).ReplaceString(rule.Unsafe, number+"Mi")
	default:
		w.Warnf(quantityUnit, n, "%s has no unit, and is read as bytes", named(n))
	}
}

func countsBytes(n *syntax.Node) bool {
	name := n.Name()
	return (strings.HasSuffix(name, "memory") && !strings.Contains(name, "/") || strings.HasSuffix(name, "storage") ||
		name == "sizeLimit" || strings.HasPrefix(name, "hugepages-")) && n.Parent.Name() != "maxLimitRequestRatio"
}
