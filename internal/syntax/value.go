package syntax

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// ErrNotJSON is the error for the values that YAML has and JSON lacks.
var ErrNotJSON = errors.New("JSON has no infinity, no NaN, and no null or huge number as a key")

// AppendJSON appends the JSON that kubectl sends for the node, keys in source order.
func (n *Node) AppendJSON(out []byte) ([]byte, error) {
	switch n.Type() {
	case Bool:
		return strconv.AppendBool(out, n.True()), nil
	case Int:
		return append(out, n.decimal()...), nil
	case Float:
		value, _ := n.Float()
		if math.IsInf(value, 0) || math.IsNaN(value) {
			return out, ErrNotJSON
		}
		text, err := json.Marshal(value)
		return append(out, text...), err
	case String:
		return AppendQuoted(out, n.Text), nil
	case Map:
		return n.appendChildren(out, '{', '}')
	case List:
		return n.appendChildren(out, '[', ']')
	}
	return append(out, "null"...), nil
}

// JSON is AppendJSON as a text. It ends early at what JSON cannot say, and is then equal to no value.
func (n *Node) JSON() string {
	var buffer [64]byte
	text, _ := n.AppendJSON(buffer[:0])
	return string(text)
}

func (n *Node) appendChildren(out []byte, open, closing byte) ([]byte, error) {
	out = append(out, open)
	for child := range n.Children() {
		if child != n.First {
			out = append(out, ',')
		}
		if child.Key != nil {
			if !child.Key.IsUsableKey() {
				return out, ErrNotJSON
			}
			out = append(AppendQuoted(out, child.Key.Text), ':')
		}
		var err error
		out, err = child.AppendJSON(out)
		if err != nil {
			return out, err
		}
	}
	return append(out, closing), nil
}

// IsUsableKey reports whether kubectl can turn the node into a JSON key.
func (n *Node) IsUsableKey() bool {
	if n.Kind == Int {
		_, fits := n.Int()
		return fits
	}
	return n.Kind != Null
}

func (n *Node) decimal() string {
	value, unsigned, _ := parseInteger(strings.ReplaceAll(n.Text, "_", ""))
	if unsigned {
		return strconv.FormatUint(uint64(value), 10)
	}
	return strconv.FormatInt(value, 10)
}

// keyName mirrors convertToJSONableObject in sigs.k8s.io/yaml.
func (n *Node) keyName() string {
	switch n.Kind {
	case Bool:
		return strconv.FormatBool(n.True())
	case Int:
		return n.decimal()
	case Float:
		value, _ := n.Float()
		name := strconv.FormatFloat(value, 'g', -1, 32)
		switch name {
		case "+Inf":
			return ".inf"
		case "-Inf":
			return "-.inf"
		case "NaN":
			return ".nan"
		}
		return name
	}
	return n.Text
}

// Quote writes text in double quotes, in a form that YAML and JSON read alike.
func Quote(text string) string { return string(AppendQuoted(nil, text)) }

// AppendQuoted is Quote into a buffer.
func AppendQuoted(out []byte, text string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	for text != "" {
		plain := 0
		for plain < len(text) && isPlainInQuotes(text[plain]) {
			plain++
		}
		r, size := utf8.DecodeRuneInString(text[plain:])
		out, text = append(out, text[:plain]...), text[plain+size:]
		switch {
		case size == 0:
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\t':
			out = append(out, `\t`...)
		case needsEscape(r):
			out = append(out, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
		default:
			out = append(out, string(r)...)
		}
	}
	return append(out, '"')
}

func isPlainInQuotes(c byte) bool { return c >= ' ' && c < 0x7f && c != '"' && c != '\\' }

// needsEscape matches control characters, line and paragraph separators, the byte order mark, and what YAML forbids.
func needsEscape(r rune) bool {
	switch r {
	case 0x2028, 0x2029, 0xfeff, 0xfffe, 0xffff:
		return true
	}
	return r < ' ' || r >= 0x7f && r < 0xa0
}

// Equal reports whether two nodes read as the same value. The order of keys does not count.
func Equal(a, b *Node) bool {
	if a.Type() == String || b.Type() == String {
		return a.Type() == b.Type() && a.Text == b.Text
	}
	return string(a.AppendCanonical(nil)) == string(b.AppendCanonical(nil))
}

// AppendCanonical appends a form of the value that is the same for equal ones.
func (n *Node) AppendCanonical(out []byte) []byte {
	if n.Type() < Map {
		out, _ = n.AppendJSON(out) // all that JSON lacks is then alike
		return out
	}
	children := slices.Collect(n.Children())
	slices.SortStableFunc(children, func(a, b *Node) int { return strings.Compare(a.Name(), b.Name()) })
	out = append(out, '(', byte(n.Kind))
	for _, child := range children {
		out = child.AppendCanonical(AppendQuoted(out, child.Name()))
	}
	return append(out, ')')
}
