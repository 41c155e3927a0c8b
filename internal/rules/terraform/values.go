package terraform

import (
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var untyped = &schema.Type{}

// fieldOf describes an entry or an item. One that is no field of a struct counts as a pointer, whose zero is kept.
func fieldOf(n *syntax.Node, parent *schema.Type) schema.Field {
	if parent.Kind == schema.Union {
		parent = parent.Choices[0]
	}
	if field := parent.Field(n.Name()); field != nil {
		return *field
	}
	if parent.Elem != nil {
		return schema.Field{Type: parent.Elem, Pointer: true}
	}
	return schema.Field{Type: untyped, Pointer: true}
}

func (p *pass) values(skipped map[*syntax.Node]bool) {
	var walk func(n *syntax.Node, t *schema.Type)
	walk = func(n *syntax.Node, t *schema.Type) {
		for child := range n.Children() {
			if skipped[child] {
				continue
			}
			field := fieldOf(child, t)
			removed := p.value(child, field, t)
			if !removed {
				walk(child, field.Type)
			}
		}
	}
	if p.Resource != nil {
		walk(p.Node, p.Resource.Type)
	} else {
		walk(p.Node, &schema.Type{Kind: schema.Object, Fields: []schema.Field{{Name: "metadata", Type: p.Release.ObjectMeta()}}})
	}
}

// value reports whether the value is to be removed.
func (p *pass) value(n *syntax.Node, field schema.Field, parent *schema.Type) (removed bool) {
	t := field.Type
	switch {
	case n.Kind == syntax.Null && n.Key != nil:
		keepsMeaning := t.Custom == nil || !t.Custom.Nullable || t.Custom.Default == nil
		p.Warnf(unmanaged, n, "%s is null, so Terraform's plan never settles", rule.Label(n)).Remove(rule.SafeIf(keepsMeaning))
		return true
	// The provider expects the server to change an object's own labels and annotations.
	case isOmitted(n, field) && (n.Kind != syntax.Map || n.Parent != p.Node.Get("metadata")):
		p.Errorf(rewritten, n, "the server omits %s when it is %s, and Terraform expects it back", rule.Label(n), rule.Show(n)).Remove(rule.Safe)
		return true
	case t.Kind == schema.Quantity && t.Custom == nil:
		p.quantity(n, parent.Name == "ResourceList")
	case t.Kind == schema.Bytes && t.Custom == nil && strings.ContainsAny(n.Str(), "\r\n"):
		joined := strings.NewReplacer("\r", "", "\n", "").Replace(n.Text)
		p.Errorf(rewritten, n, "the server stores %s without its line breaks, and Terraform expects them back", rule.Label(n)).ReplaceString(rule.Safe, joined)
	case t.Kind == schema.Time && t.Custom == nil && !isStoredTime(n.Str()):
		moment, _ := time.Parse(time.RFC3339, n.Text)
		p.Errorf(rewritten, n, "the server stores %s in UTC and whole seconds", rule.Label(n)).ReplaceString(rule.Safe, moment.UTC().Format(time.RFC3339))
	case n.Kind == syntax.Int && !p.Document.JSON:
		p.integer(n)
	case isRetyped(n):
		p.Warnf(retyped, n, "yamldecode does not keep %s %s as it is written", rule.Label(n), rule.Show(n)).ReplaceString(rule.Safe, n.Text)
	}
	if key := n.Key; key != nil && isRetyped(key) {
		p.Warnf(retyped, key, "yamldecode does not keep the key %s as it is written", rule.Show(key)).Rename(rule.Safe, key.Text)
	}
	return false
}

// isOmitted reports whether the server answers without the value, or with a default in its place.
func isOmitted(n *syntax.Node, field schema.Field) bool {
	if field.Pointer || field.Type.Custom != nil {
		return false
	}
	switch field.Type.Kind {
	case schema.List, schema.Map:
		return n.IsEmpty()
	case schema.String, schema.Bytes, schema.IntOrString, schema.Int32, schema.Int64:
		number, isNumber := n.Int()
		isZero := isNumber && number == 0
		isEmptyText := n.Kind == syntax.String && n.Text == ""
		return field.OmitEmpty && (isZero || isEmptyText)
	}
	return field.OmitEmpty && n.Kind == syntax.Bool && !n.True()
}

func isStoredTime(text string) bool {
	moment, err := time.Parse(time.RFC3339, text)
	return err != nil || moment.UTC().Format(time.RFC3339) == text
}

// isRetyped reports whether yamldecode turns what kubectl reads as a string into a time or a number.
func isRetyped(n *syntax.Node) bool {
	if n.Kind != syntax.String || n.Style != syntax.Plain || n.IsTagged() {
		return false
	}
	return syntax.IsTimestamp(n.Text) || isScientific(n.Text)
}

// isScientific matches such as 12e345.
func isScientific(text string) bool {
	mantissa, exponent, found := strings.Cut(strings.ToLower(text), "e")
	kind := syntax.Resolve(mantissa)
	isNumber := kind == syntax.Int || kind == syntax.Float
	return found && isNumber && syntax.IsDigits(strings.TrimLeft(exponent, "+-"))
}

func (p *pass) integer(n *syntax.Node) {
	value, fits := n.Int()
	decimal := strconv.FormatInt(value, 10)
	if !fits || decimal == n.Text {
		return
	}
	f := p.Warnf(retyped, n, "yamldecode may not read %s %s as kubectl does", rule.Label(n), rule.Show(n))
	f.Replace(rule.SafeIf(!decode.HasDoubtfulBase(n)), decimal)
}

func (p *pass) quantity(n *syntax.Node, rounded bool) {
	text := n.Str()
	if n.IsNumber() {
		json, _ := n.AppendJSON(nil) // without it, there is no quantity below
		text = string(json)
	}
	q, ok := schema.ParseQuantity(strings.TrimSpace(text))
	if rounded {
		q.RoundUp(resource.Milli)
	}
	// Adding drops the spelling that the parser keeps.
	var stored resource.Quantity
	stored.Add(q)
	stored.Format = q.Format
	if canonical := stored.String(); ok && canonical != n.Text {
		p.Errorf(rewritten, n, "the server stores %s %s as %s, and Terraform expects it back unchanged", rule.Label(n), rule.Show(n), rule.Reveal(n, canonical)).
			ReplaceString(rule.Safe, canonical)
	}
}
