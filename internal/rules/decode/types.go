package decode

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var (
	stringWanted = &rule.Rule{
		Name:    "string-wanted",
		Summary: "A number or boolean stands where the server wants a string",
		Problem: "YAML reads `1234`, `1.10` and `on` as numbers and booleans, whatever the field. The fix quotes the value as it was spelled. " +
			"A number in Go's exponent form, such as `1e+06`, gets its digits back. Where there is no schema, " +
			"env values and the labels and annotations of a template get a warning with an unsafe fix.",
		Server: "Refuses the object with 400, and names only the first such value, without its list index.",
		Example: rule.Example{
			Before: rule.Container("env:", "- name: PORT", "  value: 1234"),
			After:  rule.Container("env:", "- name: PORT", `  value: "1234"`),
		},
	}
	booleanWanted = &rule.Rule{
		Name:    "boolean-wanted",
		Summary: "A string or number stands where the server wants true or false",
		Problem: "Quotes make a string of `true`. Taking them away is safe. Reading 0 and 1 as booleans is unsafe.",
		Server:  "Refuses the object with 400.",
		Example: rule.Example{Before: rule.PodWith(`hostNetwork: "true"`), After: rule.PodWith("hostNetwork: true")},
	}
	// WrongType is the rule for every type fault that has no better one.
	WrongType = &rule.Rule{
		Name:    "wrong-type",
		Summary: "A value has a type that its field cannot take",
		Problem: "Such as a map where a list belongs, often for want of a dash. A single item becomes a list, a list in a list is flattened, " +
			"and a bare name is put under `name`. A text with spaces or commas may be several items, and gets no fix.",
		Server:  "Refuses the object with 400, or with 422 for a custom resource.",
		Example: rule.Example{Before: rule.Container("args: --verbose"), After: rule.Container("args: [--verbose]")},
	}
)

func (w *walker) text(n *syntax.Node, t *schema.Type) {
	switch {
	case n.Kind == syntax.String:
		w.scanText(n)
		if t.Enum != nil {
			w.enumCase(n, t)
		}
	case n.IsScalar():
		f := w.undecodable(stringWanted, n, "%s is read as %s, and the server wants a string", named(n), kindName(n))
		mayBeField := !w.Wire && w.mayBeField(n)
		if mayBeField {
			f.Message += "; or it is the field of that name, indented too far"
		}
		w.quote(f, t, rule.SafeIf(!mayBeField && !mayMeanNone(n, t)))
	case n.Kind == syntax.List && n.Key == nil && w.MayReshape():
		w.flatten(w.wrongType(n, "a string"), n, t)
	default:
		w.wrongType(n, "a string")
	}
}

// mayMeanNone matches such as `storageClassName: false`, where no object of that name is meant.
func mayMeanNone(n *syntax.Node, t *schema.Type) bool {
	if n.Kind != syntax.Bool || n.True() || t.Enum != nil {
		return false
	}
	isFreeKey := slices.Contains([]string{"data", "stringData", "labels", "annotations", "parameters"}, n.Parent.Name())
	return strings.HasSuffix(n.Name(), "Name") && !isFreeKey
}

// quote gives a fault the fix that turns its number or boolean into a string.
func (w *walker) quote(f *rule.Fault, t *schema.Type, safety rule.Safety) {
	n, text := f.Node, f.Node.Text
	digits, isExponent := goExponent(text)
	if isExponent {
		text = digits
	}
	if t != nil && !t.AllowsString(text) {
		return
	}
	if w.SpellingLost {
		f.Message += "; the sender has already retyped the YAML, so run `kubetrue fix` on its file"
	}
	// A float on the wire has passed through a serializer, which turns 1.10 into 1.1.
	mayHaveLostZeros := w.Wire && n.Kind == syntax.Float && !isExponent
	mayHaveLostDigits := isExponent && !isExact(digits)
	if w.SpellingLost || mayHaveLostZeros || mayHaveLostDigits {
		safety = rule.Unsafe
	}
	f.ReplaceString(safety, text)
}

// enumCase warns. It becomes an error if a later pass finds that the server enforces the list.
func (w *walker) enumCase(n *syntax.Node, t *schema.Type) {
	meant := rule.OnlyByCase(n.Text, t.Enum)
	isIgnored := w.unvalidated && t.Custom == nil && w.Kind != "StatefulSet"
	if meant == "" || isIgnored || takesAnyWord(t) {
		return
	}
	f := w.Warnf(rule.Enum, n, "%s has the wrong case", named(n))
	f.ReplaceString(rule.Safe, meant)
	if w.Form != rule.Object && t.Name != "StorageMedium" {
		f.Severity = rule.Error
	}
}

// takesAnyWord reports whether a type's known values are only examples.
func takesAnyWord(t *schema.Type) bool {
	return t.Name == "SecretType" || t.Name == "ResourceName" || t.Name == "FinalizerName" || strings.HasSuffix(t.Name, "ConditionType")
}

func (w *walker) boolean(n *syntax.Node) {
	word := syntax.Node{Kind: syntax.Bool, Text: strings.ToLower(strings.TrimSpace(n.Str()))}
	switch {
	case n.Kind == syntax.Bool:
	case word.Text == "0" || word.Text == "1":
		w.undecodable(booleanWanted, n, "%s is %s, and the server wants true or false", named(n), kindName(n)).
			Replace(rule.Unsafe, strconv.FormatBool(word.Text == "1"))
	case syntax.Resolve(word.Text) == syntax.Bool:
		w.undecodable(booleanWanted, n, "%s is a string, and the server wants true or false", named(n)).
			Replace(rule.Safe, strconv.FormatBool(word.True()))
	default:
		w.wrongType(n, "true or false")
	}
}

func (w *walker) wrongType(n *syntax.Node, wanted string) *rule.Fault {
	w.LeaveUnread(n)
	subject := named(n)
	if n.First != nil {
		subject = rule.Label(n)
	}
	return w.undecodable(WrongType, n, "%s is %s, and the server wants %s", subject, kindName(n), wanted)
}

func kindName(n *syntax.Node) string {
	return [...]string{
		syntax.Null: "null", syntax.Bool: "a boolean", syntax.Int: "a number", syntax.Float: "a number",
		syntax.String: "a string", syntax.Map: "a map", syntax.List: "a list",
	}[n.Kind]
}
