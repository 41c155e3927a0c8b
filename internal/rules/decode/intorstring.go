package decode

import (
	"math"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var intOrString = &rule.Rule{
	Name:    "int-or-string",
	Summary: "A number in quotes stands in a field that takes a number or a string",
	Problem: "In such a field the type decides the meaning: a string is a port's name or a percentage. In a file, a quoted count " +
		"of 5 or more may be a percentage without its sign, so its fix is unsafe. A custom resource stores a " +
		"string of digits, so there it gets a warning with an unsafe fix, and a fraction has to become a string.",
	Server: "Refuses the object with 422: a port name `must contain at least one letter`, and a count must end in `%`.",
	Example: rule.Example{
		Before: rule.Service("ports:", "- port: 80", `  targetPort: "5000"`),
		After:  rule.Service("ports:", "- port: 80", "  targetPort: 5000"),
	},
}

func (w *walker) intOrString(n *syntax.Node, t *schema.Type) {
	switch {
	case n.Kind == syntax.Map && w.dumpedIntOrString(n, t):
	case n.Kind == syntax.String && t.Custom == nil:
		w.nameOrPercentage(n, t)
	case n.Kind == syntax.String:
		w.customDigits(n, t)
	case t.Custom != nil && (n.Kind == syntax.Bool || isFraction(n)):
		f := w.undecodable(intOrString, n, "%s is neither an integer nor a string", named(n))
		w.quote(f, t, rule.SafeIf(!isCount(n)))
	case isFraction(n) && !isPort(n):
		f := w.undecodable(intOrString, n, "%s is a fraction, and the server wants a count or a percentage", named(n))
		if share, _ := n.Float(); share > 0 && share < 1 {
			f.ReplaceString(rule.Unsafe, strconv.Itoa(int(math.Round(share*100)))+"%")
		}
	case n.IsNumber():
		w.wholeNumber(n, t)
	case n.Kind == syntax.Bool && isPort(n):
		f := w.undecodable(stringWanted, n, "%s is read as a boolean, and the server wants a port's number or name", named(n))
		w.quote(f, t, rule.Unsafe)
	default:
		w.wrongType(n, "an integer or a string")
	}
}

func isFraction(n *syntax.Node) bool {
	if n.Kind != syntax.Float {
		return false
	}
	value, _ := n.Float()
	return value != math.Trunc(value)
}

func isPort(n *syntax.Node) bool { return fold(n.Name()) == "port" || fold(n.Name()) == "targetport" }

func isCount(n *syntax.Node) bool {
	name := fold(n.Name())
	return strings.HasSuffix(name, "available") || strings.HasSuffix(name, "surge") || strings.HasSuffix(name, "unhealthy")
}

// lowestPercentage is the smallest share that people write.
const lowestPercentage = 5

// mayBePercentage reports whether quoted digits may have lost a % sign. On the wire, it is a serializer that adds the quotes.
func (w *walker) mayBePercentage(n *syntax.Node, t *schema.Type, value int64) bool {
	isSerialized := w.Wire && !w.SpellingLost
	if t.Kind != schema.IntOrString || isSerialized || value < lowestPercentage {
		return false
	}
	if t.Custom == nil {
		return !isPort(n)
	}
	return t.AllowsString(strconv.FormatInt(value, 10) + "%")
}

func (w *walker) nameOrPercentage(n *syntax.Node, t *schema.Type) {
	digits, _ := integerIn(n.Text)
	if digits == "" {
		return
	}
	lowest, highest, complaint := 0, math.MaxInt32, "is read as a percentage, and that needs a % sign"
	if isPort(n) {
		lowest, highest, complaint = 1, math.MaxUint16, "is read as a port name, and a name needs a letter"
	}
	f := w.quotedInteger(n, t, intOrString, complaint)
	value, _ := strconv.Atoi(digits)
	if value < lowest || value > highest {
		f.Fix = nil
	}
}

func (w *walker) customDigits(n *syntax.Node, t *schema.Type) {
	digits, _ := integerIn(n.Text)
	value, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || !t.AllowsNumber(float64(value)) {
		w.text(n, t)
		return
	}
	if t.AllowsString(n.Text) {
		w.Warnf(intOrString, n, "%s is stored as a string, which a controller may take for a name or a percentage", named(n)).
			Replace(rule.Unsafe, strconv.FormatInt(value, 10))
	} else {
		w.quotedInteger(n, t, intOrString, "is a string, and the field takes it only as a number")
	}
}
