package explore

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// usage is what the templates and the schema say of one value. Its methods take nil for a value of which they say nothing.
type usage struct {
	takers   map[string]bool
	isTested bool
	// words are what it is compared with.
	words    []flow.Literal
	children map[string]*usage
	// schema is its part of values.schema.json, or nil.
	schema *syntax.Node
}

func (u *usage) mark(steps []string) *usage {
	for _, step := range steps {
		if syntax.IsDigits(step) {
			step = flow.Any
		}
		if u.children[step] == nil {
			u.children[step] = newUsage()
		}
		u = u.children[step]
	}
	return u
}

func newUsage() *usage { return &usage{takers: map[string]bool{}, children: map[string]*usage{}} }

func (u *usage) child(step string) *usage {
	if u == nil {
		return nil
	}
	return cmp.Or(u.children[step], u.children[flow.Any])
}

func (c *chart) usageAt(path flow.Path) *usage {
	u := c.usage
	for _, step := range path.Steps() {
		u = u.child(step)
	}
	return cmp.Or(u, newUsage())
}

func (u *usage) add(m flow.Map, in scope) {
	for _, path := range m.Named {
		u.mark(in.absolute(path).Steps())
	}
	for _, taking := range m.Takings {
		u.mark(in.absolute(taking.Path).Steps()).takers[taking.By] = true
	}
	seen := map[*flow.Condition]bool{}
	for _, way := range m.Ways {
		u.addTests(way.Own, in, seen)
	}
}

func (u *usage) addTests(c *flow.Condition, in scope, seen map[*flow.Condition]bool) {
	if c == nil || seen[c] {
		return
	}
	seen[c] = true
	for _, part := range c.Of {
		u.addTests(part, in, seen)
	}
	if c.Path == "" {
		return
	}
	tested := u.mark(in.absolute(c.Path).Steps())
	tested.isTested = tested.isTested || c.Op == flow.IsTrue || c.Op == flow.Exists
	if (c.Op == flow.Equals || c.Op == flow.Contains) && isWord(c.Operand.Text) && !slices.Contains(tested.words, c.Operand) {
		tested.words = append(tested.words, c.Operand)
	}
}

// addSchema takes only what the templates read.
func (u *usage) addSchema(c *helm.Chart, path []string) {
	parts := c.SchemasAt(path)
	if len(parts) == 0 {
		return
	}
	hasType := func(part *syntax.Node) bool { return part.Get("type") != nil }
	if typed := slices.DeleteFunc(parts, func(part *syntax.Node) bool { return !hasType(part) }); len(typed) == 1 {
		u.schema = typed[0]
	}
	for key, child := range u.children {
		child.addSchema(c, append(slices.Clip(path), key))
	}
}

var schemaKinds = map[string]syntax.Kind{
	"object": syntax.Map, "array": syntax.List, "string": syntax.String, "boolean": syntax.Bool, "integer": syntax.Int, "number": syntax.Int,
}

// schemaKind gives the one kind that the schema allows, or Absent.
func (u *usage) schemaKind() (kind syntax.Kind) {
	for name := range u.schema.Get("type").All() {
		if other := schemaKinds[name.Str()]; other != syntax.Absent && kind != syntax.Absent {
			return syntax.Absent
		} else if other != syntax.Absent {
			kind = other
		}
	}
	return kind
}

// fields gives the keys that are read by name.
func (u *usage) fields() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(u.children)), func(key string) bool { return key == flow.Any })
}

func (u *usage) isTakenBy(takers []string) bool {
	return slices.ContainsFunc(takers, func(by string) bool { return u.takers[by] })
}

func (u *usage) isOnlyTested() bool {
	isTelling := func(by string) bool { return !slices.Contains(forAnything, by) }
	return u.isTested && u.words == nil && !slices.ContainsFunc(slices.Collect(maps.Keys(u.takers)), isTelling)
}

func (u *usage) wordOtherThan(d demand) *value {
	for _, word := range u.words {
		if !word.Passes(d.op, d.operand) {
			return &value{Literal: word}
		}
	}
	return nil
}

// The functions that tell what a value is.
var (
	dumpers     = []string{"toYaml", "toYamlPretty", "toJson", "toPrettyJson", "toRawJson"}
	loops       = []string{flow.ByItems, flow.ByEntries}
	indenters   = []string{"indent", "nindent"}
	forLists    = []string{"join", "concat", "append", "prepend", "first", "last", "rest", "uniq", "sortAlpha", "without", "compact"}
	forMaps     = []string{"merge", "mergeOverwrite", "omit", "pick", "keys"}
	forNumbers  = []string{"int", "int64", "float64", "add", "sub", "mul", "div", "until", "gt", "lt", "ge", "le"}
	forTexts    = []string{"tpl", "b64enc", "trim", "trunc", "upper", "lower", "replace", "splitList", "indent", "nindent", "trimSuffix", "fromYaml"}
	forAnything = []string{"default", "coalesce", "ternary", "eq", "ne", "dict", "list"}
)
