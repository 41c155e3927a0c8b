package decode

import (
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var (
	quantity = &rule.Rule{
		Name:    "quantity",
		Summary: "A quantity has a unit or a form that the server does not know",
		Problem: "The units are `m`, `k`, `M`, `G`, `T`, `P`, `E` and `Ki` to `Ei`. Repairing `GiB`, `gi` or an inner space is safe where " +
			"the unit suits the resource. `GB` and `K` may mean either kind of unit, and `500mi` of CPU is no amount of bytes, so those fixes are unsafe.",
		Server: "Refuses the object with 400, and does not say which field it was.",
		Example: rule.Example{
			Before: rule.Container("resources:", "  limits: {memory: 2GiB}"),
			After:  rule.Container("resources:", "  limits: {memory: 2Gi}"),
		},
	}
	quantityUnit = &rule.Rule{
		Name:    "quantity-unit",
		Summary: "A valid quantity is far from what it looks like",
		Problem: "`512m` of memory is half a byte, storage of `20` is twenty bytes, `500M` of CPU is millions of cores, and a unit without a number is zero.",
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
	case !n.IsNumber() || strings.ContainsAny(n.Text, "nN"): // as in .inf and .nan
		w.wrongType(n, "a quantity")
	case t.Custom != nil && isFraction(n):
		f := w.undecodable(intOrString, n, "%s is a fraction, which this field takes only as a string", named(n))
		w.quote(f, t, rule.Safe)
	default:
		w.octal(n, t)
		w.oddUnit(n, n.Text, "")
	}
}

func (w *walker) quantityText(n *syntax.Node, t *schema.Type) {
	text := strings.TrimSpace(n.Text)
	rest := strings.TrimLeft(text, "+-0123456789.")
	number := text[:len(text)-len(rest)]
	// For a built-in kind the server trims spaces. Other white space is escaped in the JSON, and stays.
	isBare := text == n.Text || t.Custom == nil && text == strings.Trim(n.Text, " ")
	isCommon := syntax.IsDigits(number) && isCommonUnit(rest)
	if isBare && (isCommon || takesQuantity(t, text)) {
		w.oddUnit(n, number, rest)
		return
	}
	f := w.undecodable(quantity, n, "%s is no quantity, such as 500m, 2 or 1Gi", named(n))
	unit, certain := meantUnit(strings.TrimSpace(rest), measureOf(n))
	if number != "" && takesQuantity(t, number+unit) {
		f.ReplaceString(rule.SafeIf(certain && !mayBeThousands(number)), number+unit)
	}
}

func isCommonUnit(unit string) bool { return unit == "" || unit == "m" || unit == "Mi" || unit == "Gi" }

func takesQuantity(t *schema.Type, text string) bool { return isQuantity(text) && t.AllowsString(text) }

func isQuantity(text string) bool {
	_, ok := schema.ParseQuantity(text)
	return ok
}

func (w *walker) oddUnit(n *syntax.Node, number, unit string) {
	if strings.Trim(number, "+-.") == "" {
		w.Warnf(quantityUnit, n, "%s has no number, and is read as zero", named(n))
		return
	}
	switch measureOf(n) {
	case bytesOf:
		w.fewBytes(n, number, unit)
	case cores:
		w.manyCores(n, number, unit)
	}
}

func (w *walker) fewBytes(n *syntax.Node, number, unit string) {
	isSmallUnit := unit == "" || unit == "m"
	if !isSmallUnit || n.Name() == "divisor" {
		return
	}
	// Larger ones are counted out on purpose, or by the server, which writes 0.1Gi as 107374182400m.
	value, _ := strconv.ParseFloat(number, 64)
	switch {
	case value <= 0 || value >= 100_000:
	case unit == "m":
		w.Warnf(quantityUnit, n, "%s is in thousandths of a byte", named(n)).ReplaceString(rule.Unsafe, number+"Mi")
	default:
		w.Warnf(quantityUnit, n, "%s has no unit, and is read as bytes", named(n))
	}
}

func (w *walker) manyCores(n *syntax.Node, number, unit string) {
	if !isByteUnit(unit) || strings.Trim(number, "0.") == "" {
		return
	}
	f := w.Warnf(quantityUnit, n, "%s counts cores in a unit for bytes; a thousandth of a core is 1m", named(n))
	f.ReplaceString(rule.Unsafe, number+coreUnit(unit))
}
