package decode

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var serializedObject = &rule.Rule{
	Name:    "serialized-object",
	Summary: "An IntOrString or a Quantity was written out as the object that holds it",
	Problem: "Jackson, Gson and Go's reflection dump the fields of these classes when the SDK's own serializer is not used.",
	Server:  "Refuses the object with 400.",
	Example: rule.Example{
		Before: rule.Service("ports:", "- port: 80", "  targetPort: {isInt: true, intValue: 7070}"),
		After:  rule.Service("ports:", "- port: 80", "  targetPort: 7070"),
	},
}

// dump gives a map's values by folded key, if it has no keys but the known ones.
func dump(n *syntax.Node, known ...string) map[string]*syntax.Node {
	values := map[string]*syntax.Node{}
	for entry := range n.Children() {
		switch key := fold(entry.Name()); {
		case slices.Contains(known, key) && entry.Kind < syntax.Map:
			values[key] = entry
		case key != "additionalproperties" || entry.First != nil:
			return nil
		}
	}
	return values
}

func firstSet(values map[string]*syntax.Node, keys ...string) *syntax.Node {
	for _, key := range keys {
		if values[key].IsSet() {
			return values[key]
		}
	}
	return nil
}

func (w *walker) dumpedIntOrString(n *syntax.Node, t *schema.Type) bool {
	values := dump(n, "isint", "integer", "isinteger", "type", "kind", "intvalue", "intval", "strvalue", "strval", "value")
	number, text := firstSet(values, "intvalue", "intval"), firstSet(values, "strvalue", "strval")
	value, isNumber := number.Int()
	isInt := firstSet(values, "isint", "integer", "isinteger")
	tag := firstSet(values, "type", "kind").Str()
	var chosen *syntax.Node
	switch {
	case isInt.True() || tag == "0":
		chosen = number
	case isInt != nil || tag == "1":
		chosen = text
	case text.Str() != "" && value != 0:
		// Both halves are set, and nothing tells which counts.
	case text.Str() != "":
		chosen = text
	case isNumber:
		chosen = number
	default:
		chosen = firstSet(values, "value")
	}
	if chosen == nil {
		return false
	}
	f := w.undecodable(serializedObject, n, "%s is a dumped IntOrString, and the server wants its value", rule.Label(n))
	// A tag that points at the empty half was probably never set.
	losesText := chosen == number && value == 0 && text.Str() != ""
	losesNumber := chosen == text && text.Text == "" && value != 0
	safety := rule.SafeIf(!losesText && !losesNumber)
	whole, isWhole := chosen.Int()
	if isWhole && fits(whole, t) && t.AllowsNumber(float64(whole)) {
		f.Replace(safety, strconv.FormatInt(whole, 10))
	} else if chosen.Kind == syntax.String && t.AllowsString(chosen.Text) {
		f.ReplaceString(safety, chosen.Text)
	}
	return true
}

var quantityFormats = map[string]resource.Format{
	"binarysi": resource.BinarySI, "decimalsi": resource.DecimalSI, "decimalexponent": resource.DecimalExponent,
}

func (w *walker) dumpedQuantity(n *syntax.Node) bool {
	values := dump(n, "number", "amount", "format", "numericalamount", "s", "string")
	if len(values) == 0 {
		return false
	}
	f := w.undecodable(serializedObject, n, "%s is a dumped Quantity, and the server wants its value", rule.Label(n))
	text, format := firstSet(values, "number", "amount", "s", "string").Str(), values["format"].Str()
	style, isStyle := quantityFormats[fold(format)]
	if !isStyle {
		text += format // fabric8 keeps the unit there
	}
	if strings.ContainsAny(text, "0123456789") && isQuantity(text) {
		if isStyle {
			value, written := resource.MustParse(text), resource.Quantity{}
			written.Add(value)
			written.Format = style
			text = written.String()
		}
		f.ReplaceString(rule.Safe, text)
	}
	return true
}
