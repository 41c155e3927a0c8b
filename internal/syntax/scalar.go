package syntax

import (
	"math"
	"strconv"
	"strings"
)

// Resolve tells how kubectl reads an unquoted scalar. It follows YAML 1.1
// as go-yaml v2's resolve does: no base 60, and dates stay strings.
func Resolve(plain string) Kind {
	if plain == "" {
		return Null
	}
	switch plain[0] {
	case 'y', 'Y', 'n', 'N', 't', 'T', 'f', 'F', 'o', 'O', '~':
		return resolveWord(plain)
	case '+', '-', '.', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return resolveNumber(plain)
	}
	return String
}

func resolveWord(plain string) Kind {
	switch plain {
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON",
		"n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return Bool
	case "~", "null", "Null", "NULL":
		return Null
	}
	return String
}

func resolveNumber(plain string) Kind {
	if len(plain) < 19 && plain[0] != '0' && IsDigits(plain) {
		return Int
	}
	if _, ok := nonFinite(plain); ok {
		return Float
	}
	if plain[0] == '.' {
		if _, err := strconv.ParseFloat(plain, 64); err == nil {
			return Float
		}
		return String
	}
	digits := strings.ReplaceAll(plain, "_", "")
	if _, _, ok := parseInteger(digits); ok {
		return Int
	}
	if isDecimal(digits) {
		if _, err := strconv.ParseFloat(digits, 64); err == nil {
			return Float
		}
	}
	return String
}

// IsDigits reports whether text is one or more decimal digits.
func IsDigits(text string) bool {
	return text != "" && skipDigits(text, 0) == len(text)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' }

func skipDigits(text string, i int) int {
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return i
}

func skipSign(text string, i int) int {
	if i < len(text) && (text[i] == '+' || text[i] == '-') {
		return i + 1
	}
	return i
}

// isDecimal matches a signed decimal with an optional fraction and exponent.
func isDecimal(text string) bool {
	start := skipSign(text, 0)
	i := skipDigits(text, start)
	digits := i - start
	if i < len(text) && text[i] == '.' {
		end := skipDigits(text, i+1)
		digits += end - i - 1
		i = end
	}
	if digits > 0 && i < len(text) && text[i]|0x20 == 'e' {
		return IsDigits(text[skipSign(text, i+1):])
	}
	return digits > 0 && i == len(text)
}

// parseInteger reads any base. With unsigned set, the value is a uint64 past the range of int64.
func parseInteger(text string) (value int64, unsigned, ok bool) {
	// strconv allocates its errors, and quantities such as 100m are everywhere.
	digits := text[skipSign(text, 0):]
	mayHaveBase := strings.HasPrefix(digits, "0") && !strings.Contains(digits, ".")
	if !mayHaveBase && !IsDigits(digits) {
		return 0, false, false
	}
	base := 0
	if rest, found := strings.CutPrefix(text, "0b"); found {
		text, base = rest, 2 // go-yaml takes a sign after this prefix
	}
	if value, err := strconv.ParseInt(text, base, 64); err == nil {
		return value, false, true
	}
	large, err := strconv.ParseUint(text, base, 64)
	return int64(large), true, err == nil
}

func nonFinite(text string) (float64, bool) {
	switch text {
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return math.Inf(1), true
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1), true
	case ".nan", ".NaN", ".NAN":
		return math.NaN(), true
	}
	return 0, false
}

// True reports whether the node is a boolean that reads as true.
func (n *Node) True() bool {
	if n.Type() != Bool {
		return false
	}
	first := n.Text[0] | 0x20
	return first == 't' || first == 'y' || first == 'o' && len(n.Text) == len("on")
}

// Int returns the value of a whole number that fits in 64 bits, also where it
// is written as a float.
func (n *Node) Int() (int64, bool) {
	switch n.Type() {
	case Int:
		value, unsigned, ok := parseInteger(strings.ReplaceAll(n.Text, "_", ""))
		return value, ok && !unsigned
	case Float:
		value, _ := n.Float()
		return int64(value), value == math.Trunc(value) && math.Abs(value) < 1<<63
	}
	return 0, false
}

// Float returns the value of any number.
func (n *Node) Float() (float64, bool) {
	if !n.IsNumber() {
		return 0, false
	}
	if value, ok := nonFinite(n.Text); ok {
		return value, true
	}
	digits := strings.ReplaceAll(n.Text, "_", "")
	if value, unsigned, ok := parseInteger(digits); ok {
		if unsigned {
			return float64(uint64(value)), true
		}
		return float64(value), true
	}
	value, _ := strconv.ParseFloat(digits, 64) // out of range gives an infinity
	return value, true
}
