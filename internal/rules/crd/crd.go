// Package crd holds a custom resource against the constraints of its
// schema, as apiextensions-apiserver does after it has pruned and defaulted.
package crd

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

type validator struct {
	*rule.Subject
	// onTrial is set while a branch of anyOf, oneOf or not is tried. Faults then only set failed.
	onTrial, failed bool
	// depth stops a JSON Schema whose branches refer to themselves.
	depth int
	// tried remembers each trial, since references can make their number grow exponentially.
	tried map[trial]bool
}

type trial struct {
	node   *syntax.Node
	branch *schema.Type
}

// Pass judges a whole object. Values of the wrong type are left to package decode.
func Pass() rule.Pass { return rule.Pass{Stage: rule.Validate, Run: validate, Rules: rule.Shared()} }

func validate(s *rule.Subject) {
	if s.Resource != nil && s.Resource.Type.Custom != nil {
		v := validator{Subject: s, tried: map[trial]bool{}}
		v.value(s.Node, s.Resource.Type, s.Resource.Type)
	}
}

func (v *validator) fail(r *rule.Rule, n *syntax.Node, format string, args ...any) *rule.Fault {
	v.failed = true
	if v.onTrial {
		return &rule.Fault{Node: n}
	}
	subject := rule.Label(n)
	if n.IsScalar() {
		subject += " " + rule.Show(n)
	}
	return v.Errorf(r, n, "%s %s", subject, fmt.Sprintf(format, args...))
}

// value holds n against t, which may be a branch. The structure is the type that gives n its defaults.
func (v *validator) value(n *syntax.Node, t, structure *schema.Type) {
	c := t.Custom
	// The server makes up a name in the place of an empty one.
	isGenerated := n.Text == "" && n == v.Node.At("metadata", "name")
	isDecided := v.onTrial && v.failed
	if c == nil || n.Kind == syntax.Null || isGenerated || isDecided {
		return
	}
	if !hasKind(n, t) {
		v.failed = true
		return
	}
	switch n.Kind {
	case syntax.String:
		v.text(n, c)
	case syntax.Int, syntax.Float:
		v.number(n, c)
	case syntax.List:
		v.list(n, t, structure)
	case syntax.Map:
		v.object(n, t, structure)
	}
	v.enum(n, t)
	if c.AllOf != nil || c.AnyOf != nil || c.OneOf != nil || c.Not != nil {
		v.branches(n, c, structure)
	}
}

func hasKind(n *syntax.Node, t *schema.Type) bool {
	_, whole := n.Int()
	switch t.Kind {
	case schema.String, schema.Time, schema.Bytes:
		return n.Kind == syntax.String
	case schema.Bool:
		return n.Kind == syntax.Bool
	case schema.Int64:
		return whole
	case schema.Float:
		return n.IsNumber()
	case schema.IntOrString, schema.Quantity:
		return whole || n.Kind == syntax.String
	case schema.Object, schema.Map:
		return n.Kind == syntax.Map
	case schema.List:
		return n.Kind == syntax.List
	}
	return true
}

func (v *validator) enum(n *syntax.Node, t *schema.Type) {
	if t.Custom.Enum == nil || n.Kind == syntax.String && slices.Contains(t.Enum, n.Text) {
		return
	}
	mayBeExtended := v.mayBeExtended(n)
	if mayBeExtended && isOperatorKind(n) {
		return
	}
	var values []string
	for value := range t.Custom.Enum.Children() {
		if n.Kind != syntax.String && syntax.Equal(n, value) {
			return
		}
		values = append(values, rule.Show(value))
	}
	f := v.fail(rule.Enum, n, "must be %s", rule.OneOf(values))
	if mayBeExtended && !isNearMiss(n, t) {
		f.Severity = rule.Warning
		f.Message += ", unless the cluster's CRD lists more"
	} else if n.Kind == syntax.String {
		f.GuessAmong(t.Enum)
	}
}

func (v *validator) text(n *syntax.Node, c *schema.Constraints) {
	switch {
	case !v.within(n, c.Length, float64(utf8.RuneCountInString(n.Text)), "have", " characters"):
	case !c.MatchesPattern(n.Text):
		v.fail(rule.InvalidValue, n, "must match %s", c.Pattern())
	case !c.MatchesFormat(n.Text):
		v.fail(rule.InvalidValue, n, "must have the format %s", c.Format)
	}
}

func (v *validator) number(n *syntax.Node, c *schema.Constraints) {
	x, _ := n.Float()
	const rangesEnforced = 36
	overflows := x < math.MinInt32 || x > math.MaxInt32
	if v.Release >= rangesEnforced && c.Format == "int32" && overflows {
		v.fail(rule.InvalidValue, n, "must fit the format int32")
	}
	if v.within(n, c.Value, x, "be", "") && !c.IsMultiple(x) {
		v.fail(rule.InvalidValue, n, "must be a multiple of %.15g", c.MultipleOf)
	}
}

func (v *validator) within(n *syntax.Node, b schema.Bounds, x float64, verb, unit string) bool {
	relation, bound := "at least", b.Min
	switch {
	case b.Below(x) && b.OpenMin:
		relation = "more than"
	case b.Below(x):
	case b.Above(x) && b.OpenMax:
		relation, bound = "less than", b.Max
	case b.Above(x):
		relation, bound = "at most", b.Max
	default:
		return true
	}
	if bound == 1 && unit != "" {
		unit = unit[:len(unit)-1]
	}
	f := v.fail(rule.InvalidValue, n, "must %s %s %.15g%s", verb, relation, bound, unit)
	f.TooLong = b.Above(x) && !n.IsNumber()
	return false
}

func (v *validator) branches(n *syntax.Node, c *schema.Constraints, structure *schema.Type) {
	if v.depth > 2*syntax.MaxDepth {
		return
	}
	v.depth++
	passing := func(branches ...*schema.Type) (count int) {
		for _, branch := range branches {
			if v.passes(n, branch, structure) {
				count++
			}
		}
		return count
	}
	for _, branch := range c.AllOf {
		_, repeated := v.tried[trial{n, branch}]
		switch {
		case v.passes(n, branch, structure):
		case repeated || v.onTrial:
			v.failed = true
		default:
			v.value(n, branch, structure) // for its messages
		}
	}
	if c.AnyOf != nil && passing(c.AnyOf...) == 0 {
		v.fail(rule.InvalidValue, n, "must have one of the forms that its schema lists%s", requiredBy(c.AnyOf))
	}
	if c.OneOf != nil && passing(c.OneOf...) != 1 {
		v.fail(rule.InvalidValue, n, "must have exactly one of the forms that its schema lists%s", requiredBy(c.OneOf))
	}
	if c.Not != nil && passing(c.Not) == 1 {
		v.fail(rule.InvalidValue, n, "has a form that its schema rules out%s", requiredBy([]*schema.Type{c.Not}))
	}
	v.depth--
}

func (v *validator) passes(n *syntax.Node, branch, structure *schema.Type) bool {
	passed, known := v.tried[trial{n, branch}]
	if !known {
		apart := validator{Subject: v.Subject, onTrial: true, depth: v.depth + 100, tried: v.tried}
		v.tried[trial{n, branch}] = true // for a branch that leads back to itself
		apart.value(n, branch, structure)
		passed = !apart.failed
		v.tried[trial{n, branch}] = passed
	}
	return passed
}

// requiredBy names the fields that tell branches apart, where they have any.
func requiredBy(branches []*schema.Type) string {
	var names []string
	for _, branch := range branches {
		names = append(names, branch.Custom.Required...)
	}
	if names == nil {
		return ""
	}
	return ": with " + rule.OneOf(names)
}
