package builtin

import (
	"fmt"
	"math"
	"slices"

	"github.com/kubetrue/kubetrue/internal/rule"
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
	if !f.isSet() {
		return f
	}
	for _, key := range keys {
		f.get(key).required()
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
		} else {
			fault.GuessAmong(values)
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
		fault := f.malformed("must be " + form.wanted)
		// A kind without a schema may have its own idea of names.
		if f.subject.Resource != nil {
			respell(fault, form)
		}
	}
	return f
}

func (f field) eachIs(form *format) field { return f.each(func(item field) { item.is(form) }) }

func (f field) between(lowest, highest int64) field {
	switch value, ok := f.number(); {
	case !ok || value >= lowest && value <= highest:
	case highest == math.MaxInt64:
		f.malformed(fmt.Sprintf("must be at least %d", lowest))
	case lowest == highest:
		f.malformed(fmt.Sprintf("must be %d", lowest))
	default:
		f.malformed(fmt.Sprintf("must be from %d to %d", lowest, highest))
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
	n := f.value()
	hasSeveral := n != nil && n.First != nil && n.First.Next != nil
	if !hasSeveral {
		return f
	}
	if set := f.setAmong(keys); len(set) > 1 {
		f.with(set[1]).fail(conflict, "cannot be set together with "+set[0].Name())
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

func (f field) textOr(fallback string) string {
	if text := f.text(); text != "" {
		return text
	}
	return fallback
}
