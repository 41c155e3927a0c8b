package schema

import (
	"slices"
	"strings"
	"unicode"
)

// Distance counts the edits between two names, a swap of neighbours as one. Past 2 it is not exact.
func Distance(a, b string) int {
	const far = 3
	for edits := range far {
		if isWithin(a, b, edits) {
			return edits
		}
	}
	return far
}

// isWithin reports whether so many edits can turn a into b.
func isWithin(a, b string, edits int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) <= edits
	}
	if edits == 0 {
		return false
	}
	// The first letter is dropped, added or replaced.
	if isWithin(a[1:], b, edits-1) || isWithin(a, b[1:], edits-1) || isWithin(a[1:], b[1:], edits-1) {
		return true
	}
	isSwapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return isSwapped && isWithin(a[2:], b[2:], edits-1)
}

var withoutJoints = strings.NewReplacer("_", "", "-", "")

// Fold makes alike the spellings of a key that differ only in case, underscores and dashes.
func Fold(key string) string { return strings.ToLower(withoutJoints.Replace(key)) }

// Nearest gives the one known key that differs in case or in a few letters, or "".
func Nearest(key string, known []string) (meant string) {
	slices.Sort(known)
	fewest := min(len(key)/4, 2) + 1
	for _, other := range known {
		if edits := Distance(Fold(key), Fold(other)); edits < fewest && other != key {
			meant, fewest = other, edits
		}
	}
	return meant
}

// IsSlipFor reports whether the name of an object is nearly another. Those of a series, which differ in a number, are not.
func IsSlipFor(name, other string) bool {
	withoutDigits := func(text string) string { return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "") }
	isAsLong := max(len(name)-len(other), len(other)-len(name)) <= 2
	return isAsLong && Nearest(name, []string{other}) != "" && withoutDigits(name) != withoutDigits(other)
}
