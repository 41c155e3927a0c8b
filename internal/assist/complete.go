package assist

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Suggestion is something that may stand in the place of the cursor's word.
type Suggestion struct {
	// Text is what to write, which for a field has its colon.
	Label, Text string
	IsField     bool
	IsRequired  bool
	// Type and Description may be "".
	Type, Description string
}

// Suggestions lists fields or values.
func (c *Cursor) Suggestions() []Suggestion {
	suggestions := c.fieldsOrValues()
	for i := range suggestions {
		if s := &suggestions[i]; c.isBeforeComment && !strings.HasSuffix(s.Text, " ") {
			s.Text += " "
		}
	}
	return suggestions
}

func (c *Cursor) fieldsOrValues() []Suggestion {
	n := c.node
	if n.IsKey() {
		return c.fields(n.Parent.Parent)
	}
	if values := c.typeNames(); values != nil {
		return c.enum(values)
	}

	p := c.placeOf(n)
	switch {
	case n.Parent == nil, p.Type != nil && p.Kind == schema.Object:
		// The word is the first of a map.
		return c.fields(n)
	case p.Type == nil:
		return nil
	case p.Kind == schema.Bool && !c.isQuoted:
		return suggest([]string{"true", "false"})
	}
	return c.enum(p.Enum)
}

func suggest(values []string) (suggestions []Suggestion) {
	for _, value := range values {
		suggestions = append(suggestions, Suggestion{Label: value, Text: value})
	}
	return suggestions
}

var plainWord = lazy.Regexp(`^\w[\w./-]*$`)

// spelled gives quotes to a text that YAML would read as something else.
func (c *Cursor) spelled(text string) string {
	if c.isQuoted {
		return text
	}
	if !c.isJSON && plainWord().MatchString(text) && syntax.Resolve(text) == syntax.String {
		return text
	}
	return syntax.Quote(text)
}

func (c *Cursor) enum(values []string) []Suggestion {
	suggestions := suggest(slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" }))
	for i := range suggestions {
		suggestions[i].Text = c.spelled(suggestions[i].Label)
	}
	return suggestions
}

// fields leaves out those that a map has.
func (c *Cursor) fields(holder *syntax.Node) (suggestions []Suggestion) {
	p := c.placeOf(holder)
	if p.Type == nil && holder.Parent == nil && isBareHead(holder) {
		text := &schema.Type{Kind: schema.String}
		p.Type = &schema.Type{Fields: []schema.Field{{Name: "apiVersion", Type: text}, {Name: "kind", Type: text}}}
	}
	if p.Type == nil {
		return nil
	}
	for _, field := range p.Fields {
		if holder.Get(field.Name) != nil {
			continue
		}
		s := Suggestion{Label: field.Name, Text: c.spelled(field.Name), IsField: true}
		s.Type = typeName(field.Type)
		s.IsRequired = p.requires(&field)
		s.Description = p.describe(&field)
		if !c.hasColon && !c.isQuoted {
			s.Text += ":" + spaceBefore(field.Type)
		}
		suggestions = append(suggestions, s)
	}
	return suggestions
}

// isBareHead reports whether a document has nothing yet that would make it another tool's.
func isBareHead(root *syntax.Node) bool {
	for entry := range root.Children() {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", marker}, entry.Name()) {
			return false
		}
	}
	return true
}

// spaceBefore is none for a value that starts on the next line.
func spaceBefore(t *schema.Type) string {
	if t.Kind >= schema.Object {
		return ""
	}
	return " "
}

// typeNames lists the kinds that go with an object's apiVersion, or the reverse. It gives nil for a word in any other field.
func (c *Cursor) typeNames() []string {
	holder := c.node.Parent
	if holder == nil || holder.Parent != nil && holder.Parent.Name() != "items" {
		return nil
	}
	switch c.node.Name() {
	case "apiVersion":
		versions := c.versionsOf(holder.Get("kind").Str())
		if versions != nil || !isBareHead(holder) {
			return versions
		}
		return c.served(func(apiVersion, _ string) string { return apiVersion })
	case "kind":
		written := holder.Get("apiVersion").Str()
		if written == "" && !isBareHead(holder) {
			return nil
		}
		return c.served(func(apiVersion, kind string) string { return onlyIf(written == "" || apiVersion == written, kind) })
	}
	return nil
}

func (c *Cursor) versionsOf(wanted string) []string {
	return c.served(func(apiVersion, kind string) string { return onlyIf(kind == wanted, apiVersion) })
}

func onlyIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// served gives, in order and each once, what a function picks of every kind. That may be "", for nothing.
func (c *Cursor) served(pick func(apiVersion, kind string) string) (picked []string) {
	names := schema.BundledKinds()
	for _, name := range c.schemas.Served() {
		if apiVersion, kind := path.Split(name); kind != "" && unicode.IsUpper(rune(kind[0])) {
			names = append(names, schema.TypeName{APIVersion: strings.TrimSuffix(apiVersion, "/"), Kind: kind})
		}
	}
	for _, name := range names {
		if text := pick(name.APIVersion, name.Kind); text != "" {
			picked = append(picked, text)
		}
	}
	slices.Sort(picked)
	return slices.Compact(picked)
}
