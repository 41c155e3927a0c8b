package builtin

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func (f field) required() field {
	if f.isUnset() {
		f.fail(rule.Required, "is required")
	}
	return f
}

// needs requires each of some fields, if f is set.
func (f field) needs(keys ...string) field {
	for i := 0; f.isSet() && i < len(keys); i++ {
		f.get(keys[i]).required()
	}
	return f
}

// requiredIf takes a reason such as "when type is Local".
func (f field) requiredIf(condition bool, reason string) field {
	if condition && f.isUnset() {
		f.fail(rule.Required, "is required "+reason)
	}
	return f
}

func (f field) forbiddenIf(condition bool, reason string) field {
	if condition && f.isSet() {
		f.fail(conflict, "is not allowed "+reason)
	}
	return f
}

// onlyIf requires a field under a condition, and forbids it otherwise.
func (f field) onlyIf(condition bool, what string) field {
	if condition != f.isSet() {
		f.requiredIf(condition, "when "+what).forbiddenIf(!condition, "unless "+what)
	}
	return f
}

func (f field) enum(values ...string) field {
	if text, ok := f.str(); ok && !slices.Contains(values, text) {
		fault := f.report(rule.Enum, f.shown()+" must be "+rule.OneOf(values))
		if meant := rule.OnlyByCase(text, values); meant != "" {
			fault.ReplaceString(rule.Safe, meant)
		}
	}
	return f
}

// eachOf holds every item of a list against an enum.
func (f field) eachOf(values ...string) field {
	return f.each(func(item field) { item.enum(values...) })
}

func (f field) is(form *format) field {
	if text, ok := f.str(); ok && !form.matches(text) {
		f.fail(rule.InvalidValue, "must be "+form.wanted)
	}
	return f
}

func (f field) eachIs(form *format) field { return f.each(func(item field) { item.is(form) }) }

func (f field) between(lowest, highest int64) field {
	switch value, ok := f.number(); {
	case !ok || value >= lowest && value <= highest:
	case highest == math.MaxInt64:
		f.fail(rule.InvalidValue, fmt.Sprintf("must be at least %d", lowest))
	case lowest == highest:
		f.fail(rule.InvalidValue, fmt.Sprintf("must be %d", lowest))
	default:
		f.fail(rule.InvalidValue, fmt.Sprintf("must be from %d to %d", lowest, highest))
	}
	return f
}

func (f field) positive() field { return f.between(1, math.MaxInt64) }

func (f field) notNegative() field { return f.between(0, math.MaxInt64) }

func (f field) port() field { return f.between(1, math.MaxUint16) }

// portOrName is for an int-or-string.
func (f field) portOrName() field {
	if f.isString() {
		return f.is(portName)
	}
	return f.port()
}

func (f field) id() field { return f.between(0, math.MaxInt32) }

func (f field) maxLength(limit int) field {
	if len(f.text()) > limit {
		f.fail(rule.InvalidValue, fmt.Sprintf("must have at most %d bytes", limit))
	}
	return f
}

func (f field) maxItems(limit int) field {
	if f.count() > limit {
		f.fail(rule.InvalidValue, fmt.Sprintf("must have at most %d items", limit))
	}
	return f
}

// setAmong lists the keys, of some pointer fields, that are set.
func (f field) setAmong(keys []string) (set []*syntax.Node) {
	for entry := range f.value().Children() {
		if entry.IsSet() && slices.Contains(keys, entry.Name()) {
			set = append(set, entry)
		}
	}
	return set
}

func (f field) atMostOne(keys ...string) field {
	if n := f.value(); n != nil && n.First != nil && n.First.Next != nil {
		if set := f.setAmong(keys); len(set) > 1 {
			f.with(set[1]).fail(conflict, "cannot be set together with "+set[0].Name())
		}
	}
	return f
}

func (f field) atLeastOne(keys ...string) field {
	if !f.isSet() || f.node.IsScalar() {
		return f
	}
	for entry := range f.node.Children() {
		if entry.IsSet() && slices.Contains(keys, entry.Name()) {
			return f
		}
	}
	f.fail(rule.Required, "needs "+rule.OneOf(keys))
	return f
}

func (f field) exactlyOne(keys ...string) field { return f.atLeastOne(keys...).atMostOne(keys...) }

// names is a set that does not allocate while it is small.
type names struct {
	few   [8]string
	count int
	many  map[string]bool
}

func (s *names) has(name string) bool {
	return slices.Contains(s.few[:s.count], name) || s.many[name]
}

// add returns false if the name is there already.
func (s *names) add(name string) bool {
	switch {
	case s.has(name):
		return false
	case s.count < len(s.few):
		s.few[s.count] = name
		s.count++
	case s.many == nil:
		s.many = map[string]bool{name: true}
	default:
		s.many[name] = true
	}
	return true
}

// distinct reports a value that is in the set already.
func (f field) distinct(seen *names) field {
	if text := f.text(); text != "" && !seen.add(text) {
		f.fail(rule.DuplicateItem, "is used twice")
	}
	return f
}

// distinctBy is distinct for an item whose identity has several parts.
func (f field) distinctBy(seen *names, what string, parts ...string) {
	if !seen.add(strings.Join(parts, "\x00")) {
		f.fail(rule.DuplicateItem, "has the same "+what+" as an earlier one")
	}
}

// unique requires the items of a list to differ: in a key, or with "" as a whole.
func (f field) unique(key string) field {
	var seen names
	for item := range f.items() {
		if key != "" {
			item = item.get(key)
		}
		item.distinct(&seen)
	}
	return f
}

func (f field) textOr(fallback string) string {
	if text := f.text(); text != "" {
		return text
	}
	return fallback
}

func (f field) quantity() (q resource.Quantity, ok bool) {
	n := f.value()
	text := strings.TrimSpace(n.Str())
	if n.IsNumber() || n.Type() == syntax.Null {
		json, _ := n.AppendJSON(nil)
		text = strings.Replace(string(json), "null", "0", 1)
	}
	return decode.ParseQuantity(text)
}

func (f field) notNegativeQuantity() field {
	if strings.HasPrefix(f.text(), "-") {
		q, _ := f.quantity()
		f.invalidIf(q.Sign() < 0, "must not be negative")
	}
	return f
}

// notAbove reports a quantity that is larger than another.
func (f field) notAbove(other field, what string) {
	if !f.isSet() || !other.isSet() || f.text() == other.text() {
		return
	}
	low, lowOK := f.quantity()
	if high, ok := other.quantity(); ok && lowOK && low.Cmp(high) > 0 {
		// The server rounds both up to thousandths first.
		low.RoundUp(resource.Milli)
		high.RoundUp(resource.Milli)
		if low.Cmp(high) > 0 {
			f.fail(conflict, "is above "+what+" "+rule.Show(other.node))
		}
	}
}
