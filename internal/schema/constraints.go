package schema

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/kube-openapi/pkg/validation/strfmt"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Constraints is what a CRD says about a value besides its type.
type Constraints struct {
	Description string
	Nullable    bool
	// Embedded is set on a whole object: the root, or one with x-kubernetes-embedded-resource.
	Embedded bool
	Default  *syntax.Node
	// Enum is the list of allowed values, or nil.
	Enum   *syntax.Node
	Format string
	// Pattern is compiled on first use. It is nil, or gives nil, where there is none that Go can read.
	Pattern func() *regexp.Regexp

	// Value bounds a number, Length a string, Items a list, and Properties a map.
	Value, Length, Items, Properties Bounds
	MultipleOf                       float64
	Required                         []string
	// Unique is set on a list whose items must differ: in MapKeys, or else as a whole.
	Unique  bool
	MapKeys []string

	AllOf, AnyOf, OneOf []*Type
	Not                 *Type
	// Metadata is what the schema of an embedded object says about its name.
	Metadata *Type
}

// Bounds is a range. An end that is not limited is infinite.
type Bounds struct {
	Min, Max         float64
	OpenMin, OpenMax bool
}

// Below reports whether x is too small.
func (b Bounds) Below(x float64) bool { return x < b.Min || b.OpenMin && x == b.Min }

// Above reports whether x is too large.
func (b Bounds) Above(x float64) bool { return x > b.Max || b.OpenMax && x == b.Max }

func (b Bounds) holds(x float64) bool { return !b.Below(x) && !b.Above(x) }

// MatchesPattern reports whether the pattern, if any, takes text.
func (c *Constraints) MatchesPattern(text string) bool {
	return c.Pattern == nil || c.Pattern() == nil || c.Pattern().MatchString(text)
}

// enforcedFormats mirrors supportedFormats in apiextensions-apiserver. It ignores all others.
var enforcedFormats = []string{
	"bsonobjectid", "uri", "email", "hostname", "ipv4", "ipv6", "cidr", "mac", "uuid", "uuid3", "uuid4", "uuid5", "isbn",
	"isbn10", "isbn13", "creditcard", "ssn", "hexcolor", "rgbcolor", "byte", "date", "duration", "datetime",
}

// IsEnforcedFormat reports whether the server checks the strings of a format.
func IsEnforcedFormat(format string) bool {
	return slices.Contains(enforcedFormats, strings.ReplaceAll(format, "-", ""))
}

// MatchesFormat reports whether the format, if any, takes text.
func (c *Constraints) MatchesFormat(text string) bool {
	return c.Format == "" || !IsEnforcedFormat(c.Format) || strfmt.Default.Validates(c.Format, text)
}

// IsMultiple reports whether multipleOf, if any, takes x.
func (c *Constraints) IsMultiple(x float64) bool {
	if c.MultipleOf <= 0 {
		return true
	}
	ratio := x / c.MultipleOf
	return math.Abs(ratio-math.Round(ratio)) <= 1e-9*math.Abs(ratio)
}

// AllowsString reports whether a CRD's pattern, enum, format and length bounds take text.
// It is true for built-in types.
func (t *Type) AllowsString(text string) bool {
	c := t.Custom
	if c == nil {
		return true
	}
	listed := c.Enum == nil || slices.Contains(t.Enum, text)
	length := float64(utf8.RuneCountInString(text))
	return listed && c.Length.holds(length) && c.MatchesPattern(text) && c.MatchesFormat(text)
}

// AllowsNumber reports whether a CRD's enum and bounds take x. It is true for built-in types.
func (t *Type) AllowsNumber(x float64) bool {
	c := t.Custom
	if c == nil {
		return true
	}
	listed := c.Enum == nil
	for value := range c.Enum.Children() {
		number, ok := value.Float()
		listed = listed || ok && number == x
	}
	return listed && c.Value.holds(x) && c.IsMultiple(x)
}
