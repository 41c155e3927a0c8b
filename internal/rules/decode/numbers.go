package decode

import (
	"math"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var (
	numberWanted = &rule.Rule{
		Name:    "number-wanted",
		Summary: "A quoted number stands where the server wants a number",
		Problem: "Quotes make a string of a number. Taking them away is safe, unless a leading zero leaves the base in doubt.",
		Server:  "Refuses the object with 400.",
		Example: rule.Example{Before: rule.Service("ports:", `- port: "80"`), After: rule.Service("ports:", "- port: 80")},
	}
	floatNumber = &rule.Rule{
		Name:    "float-number",
		Summary: "A whole number has passed through a float",
		Problem: "Helm and other tools that hold all numbers as floats print `1e+06` or `1.0`. In an integer field the digits are " +
			"restored. Inside a string the damage is stored as it is, so it gets a warning.",
		Server: "Refuses the float in JSON with 400. kubectl converts it when it reads YAML.",
		Example: rule.Example{
			Before: rule.PodWith("securityContext:", `  runAsUser: "1.00017e+09"`),
			After:  rule.PodWith("securityContext:", "  runAsUser: 1000170000"),
		},
	}
	overflow = &rule.Rule{
		Name:    "overflow",
		Summary: "An integer is too large for its field",
		Problem: "Most integer fields have 32 bits, and the others 64. There is no fix.",
		Server:  "Refuses a create with 400. Server-side apply and strategic merge patches wrap the number around in silence.",
		Example: rule.Example{Before: rule.Service("ports:", "- port: 4294967376"), After: rule.Service("ports:", "- port: 80")},
	}
)

func (w *walker) integer(n *syntax.Node, t *schema.Type) {
	switch {
	case isModeField(n, t) && w.fileMode(n, t):
	case n.IsNumber():
		w.wholeNumber(n, t)
	default:
		f := w.quotedInteger(n, t, numberWanted, "is a string, and the server wants a number")
		if f == nil {
			w.wrongType(n, "an integer")
		}
	}
}

func (w *walker) wholeNumber(n *syntax.Node, t *schema.Type) {
	// Most numbers are too short to overflow, and have no sign or leading zero.
	if n.Kind == syntax.Int && len(n.Text) < 10 && n.Text[0]-'1' < 9 {
		return
	}
	value, whole := n.Int()
	float, _ := n.Float()
	switch {
	case float != math.Trunc(float):
		w.wrongType(n, "a whole number")
	case !whole || !fits(value, t):
		w.overflow(n, t)
	case n.Kind == syntax.Int:
		w.octal(n, t)
	default:
		f := w.Warnf(floatNumber, n, "%s is written as a float, and the server wants an integer", named(n))
		if w.Document.JSON && t.Custom == nil {
			f.Severity = rule.Error
		}
		digits := strconv.FormatInt(value, 10)
		f.Replace(rule.SafeIf(isExact(digits) && !mayBeThousands(n.Text)), digits)
	}
}

func is32Bits(t *schema.Type) bool { return t.Kind != schema.Int64 && t.Custom == nil }

func fits(value int64, t *schema.Type) bool { return !is32Bits(t) || value == int64(int32(value)) }

// mayBeThousands matches 1.024, where much of the world reads the point as a thousands separator.
func mayBeThousands(text string) bool {
	whole, fraction, _ := strings.Cut(strings.TrimSpace(text), ".")
	return len(fraction) == 3 && len(whole) <= 3 && strings.Trim(whole, "0") != ""
}

func (w *walker) overflow(n *syntax.Node, t *schema.Type) *rule.Fault {
	bits := 64
	if is32Bits(t) {
		bits = 32
	}
	return w.undecodable(overflow, n, "%s does not fit in the field's %d bits", named(n), bits)
}

// quotedInteger reports a string that holds a whole number, and gives nil for any other value.
func (w *walker) quotedInteger(n *syntax.Node, t *schema.Type, r *rule.Rule, complaint string) *rule.Fault {
	digits, wasFloat := integerIn(n.Str())
	if digits == "" {
		return nil
	}
	value, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || !fits(value, t) {
		return w.overflow(n, t)
	}
	if wasFloat {
		r = floatNumber
	}
	report := w.undecodable
	if t.Kind == schema.IntOrString {
		report = w.invalid
	}
	f := report(r, n, "%s %s", named(n), complaint)
	if !t.AllowsNumber(float64(value)) {
		return f
	}
	_, mayBeOctal := asOctal(digits)
	mayHaveLostDigits := wasFloat && !isExact(digits)
	mayBeShare := wasFloat && value == 1 && isCount(n)
	mayBeOtherNumber := mayBeOctal || mayHaveLostDigits || mayBeThousands(n.Text)
	doubtful := mayBeOtherNumber || mayBeShare || w.mayBePercentage(n, t, value)
	f.Replace(rule.SafeIf(!doubtful), strconv.FormatInt(value, 10))
	return f
}

// integerIn gives the digits of the whole number that text spells as 80, 80.0 or 1e+06, or "".
func integerIn(text string) (digits string, wasFloat bool) {
	text = strings.TrimSpace(text)
	if digits, ok := goExponent(text); ok {
		return digits, true
	}
	digits, fraction, wasFloat := strings.Cut(text, ".")
	if len(digits) > 1 && digits[0] == '+' && digits[1] != '-' {
		digits = digits[1:]
	}
	if !syntax.IsDigits(strings.TrimPrefix(digits, "-")) || strings.Trim(fraction, "0") != "" {
		return "", false
	}
	return digits, wasFloat
}

// goExponent gives the digits of a whole number such as 1e+06, which is how Go's %v prints a float from a million up.
func goExponent(text string) (digits string, ok bool) {
	if len(text) < len("1e+06") || text[len(text)-3] != '+' {
		return "", false
	}
	value, err := strconv.ParseFloat(text, 64)
	size := math.Abs(value)
	isLargeWhole := size >= 1e6 && size < 1e21 && value == math.Trunc(value)
	if err != nil || !isLargeWhole || strconv.FormatFloat(value, 'e', -1, 64) != text {
		return "", false
	}
	return strconv.FormatFloat(value, 'f', -1, 64), true
}

// isExact reports whether a float holds every number of that size, so that no digit can have been lost.
func isExact(digits string) bool {
	value, err := strconv.ParseInt(digits, 10, 64)
	return err == nil && value > -1<<53 && value < 1<<53
}

func (w *walker) float(n *syntax.Node, t *schema.Type) {
	number := syntax.Node{Kind: syntax.Float, Text: strings.TrimSpace(n.Str())}
	_, err := strconv.ParseFloat(number.Text, 64)
	json, notJSON := number.AppendJSON(nil)
	kind := syntax.Resolve(number.Text)
	isNumeric := kind == syntax.Int || kind == syntax.Float
	spellsNumber := isNumeric && err == nil && notJSON == nil
	switch {
	case n.IsNumber() && notJSON == nil:
		w.octal(n, t)
	case n.Kind != syntax.String || !spellsNumber:
		w.wrongType(n, "a finite number")
	default:
		f := w.undecodable(numberWanted, n, "%s is a string, and the server wants a number", named(n))
		value, _ := number.Float()
		if _, doubtful := asOctal(number.Text); !doubtful && t.AllowsNumber(value) {
			f.Replace(rule.Safe, string(json))
		}
	}
}
