package hcl

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubetrue/kubetrue/internal/batch"
	"github.com/kubetrue/kubetrue/internal/provider"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// mapping turns the blocks of one typed resource into the pieces of its object.
type mapping struct {
	*file
	*notes
	top *hclsyntax.Block
	// isGuarded is set within what an expression switches on. That may test a local, which is then not followed.
	isGuarded bool
}

// notes is what a mapping gathers on its way.
type notes struct {
	// followed has the places of the locals that it has taken values from.
	followed []render.Spot
	// err is about the first name that stands for no field.
	err    error
	parser syntax.Parser
}

func (m mapping) within(block *hclsyntax.Block) mapping {
	m.isGuarded = m.isGuarded || isDynamic(block)
	return m
}

const inDefaultNamespace = `{"metadata":{"namespace":"default"}}`

func (m mapping) resource(block *hclsyntax.Block, kind provider.Kind) *piece {
	has := func(name string) bool { return m.argument(block, name) != nil }
	m.top, m.isGuarded = block, has("count") || has("for_each")
	root, label := m.object(block, kind.Type), block.LabelRanges[0]
	head := []*piece{
		{key: "apiVersion", scalar: syntax.Quote(kind.APIVersion()), at: label, name: label},
		{key: "kind", scalar: syntax.Quote(kind.Kind), at: label, name: label},
	}
	root.parts = append(head, root.parts...)
	if kind.Namespaced {
		root.fill(m.parser.JSON(inDefaultNamespace).Root)
	}
	root.isDynamic = m.isGuarded || has("provider")
	return root
}

// nameOf gives the type of a block, or of those that a dynamic one stands for.
func nameOf(block *hclsyntax.Block) string {
	if isDynamic(block) {
		return block.Labels[0]
	}
	return block.Type
}

func isDynamic(block *hclsyntax.Block) bool { return block.Type == "dynamic" && len(block.Labels) == 1 }

// contentOf gives the block that has the arguments of another.
func contentOf(block *hclsyntax.Block) *hclsyntax.Block {
	if isDynamic(block) && len(block.Body.Blocks) == 1 {
		return block.Body.Blocks[0]
	}
	return block
}

func pieceOf(block *hclsyntax.Block, t *schema.Type) *piece {
	header := block.DefRange()
	return &piece{shape: syntax.Map, t: t, at: header, name: header, block: contentOf(block), whole: block.Range(), isDynamic: isDynamic(block)}
}

// object takes a dynamic block's content once, with its iterator as a value that is not known.
func (m mapping) object(block *hclsyntax.Block, t *schema.Type) *piece {
	p := pieceOf(block, t)
	m.within(block).addBody(p, p.block)
	slices.SortStableFunc(p.parts, func(a, b *piece) int { return a.name.Start.Byte - b.name.Start.Byte })
	p.fill(provider.Defaults(t, p.parts == nil))
	for _, part := range slices.Clone(p.parts) {
		if !isSent(part, p) {
			p.remove(part.key)
		}
	}
	return p
}

func isSent(part, holder *piece) bool {
	if condition, hasOne := provider.ConditionOf(holder.t, part.key); hasOne {
		decider := cmp.Or(holder.get(condition.Field), &piece{})
		isOpen := strings.Contains(decider.scalar, "${") && !part.isFilledIn
		if !isOpen && decider.scalar != syntax.Quote(condition.Value) {
			return false
		}
	}
	return part.value == nil || !provider.Omits(holder.t, part.key, part.JSON())
}

func (m mapping) addBody(p *piece, block *hclsyntax.Block) {
	for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
		if field := m.fieldOf(p, name); field != nil {
			m.addArgument(p, field, block.Body.Attributes[name])
		}
	}
	for _, alike := range batch.By(slices.DeleteFunc(slices.Clone(block.Body.Blocks), m.isSwitchedOff), nameOf) {
		name := nameOf(alike[0])
		if provider.IsInlined(p.t, name) {
			m.addBody(p, contentOf(alike[0]))
		} else if field := m.fieldOf(p, name); field != nil {
			m.addBlocks(p, field, alike)
		}
	}
}

// fieldOf gives nil for a name that is not sent, or that cannot be mapped.
func (m mapping) fieldOf(p *piece, name string) *schema.Field {
	if p.block == m.top && provider.IsSetting(name) {
		return nil
	}
	field := provider.FieldOf(p.t, name)
	switch {
	case field == nil && (p.t.Open || provider.IsIgnored(p.t, name)):
	case field == nil, p.block == m.top && (field.Name == "apiVersion" || field.Name == "kind"):
		m.refuse(name, "is no field of a "+p.t.Name)
	case p.get(field.Name) != nil:
		m.refuse(name, "stands for a field that is set already")
	default:
		return field
	}
	return nil
}

func (m mapping) refuse(name, why string) {
	m.err = cmp.Or(m.err, errors.New(syntax.Clip(name, 64)+" "+why))
}

func takesBlocks(t *schema.Type) bool {
	return t.Kind == schema.Object || t.Kind == schema.List && t.Elem.Kind == schema.Object
}

func (m mapping) addBlocks(p *piece, field *schema.Field, blocks []*hclsyntax.Block) {
	first := blocks[0].DefRange()
	switch t := field.Type; {
	case !takesBlocks(t):
		m.refuse(nameOf(blocks[0]), "is written as a block")
	case t.Kind == schema.List:
		list := &piece{shape: syntax.List, t: t, at: first, name: first}
		for _, block := range blocks {
			list.parts = append(list.parts, m.items(block, t.Elem)...)
		}
		if provider.IsSet(p.t, field.Name) {
			list.parts = m.distinct(list.parts)
		}
		list.isDynamic = !slices.ContainsFunc(list.parts, func(item *piece) bool { return !item.isDynamic })
		p.add(field.Name, list)
	case len(blocks) > 1 && isDynamic(blocks[0]):
		p.add(field.Name, &piece{scalar: `"${dynamic}"`, t: t, at: first, name: first})
	default:
		p.add(field.Name, m.object(blocks[0], t)) // the provider reads only the first
	}
}

// distinct drops the items of a set that repeat an earlier one.
func (m mapping) distinct(items []*piece) []*piece {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item *piece) bool {
		content := string(m.parser.JSON(item.JSON()).Root.AppendCanonical(nil))
		isRepeated := seen[content]
		seen[content] = true
		return isRepeated
	})
}

// items gives those of a list that one block stands for.
func (m mapping) items(block *hclsyntax.Block, t *schema.Type) (items []*piece) {
	if !provider.IsSplit(t) {
		return []*piece{m.object(block, t)}
	}
	for _, inner := range contentOf(block).Body.Blocks {
		item := pieceOf(block, t)
		item.isDynamic = item.isDynamic || isDynamic(inner)
		if field := m.fieldOf(item, nameOf(inner)); field != nil {
			m.within(block).addBlocks(item, field, []*hclsyntax.Block{inner})
			items = append(items, item)
		}
	}
	return items
}

func (m mapping) addArgument(p *piece, field *schema.Field, argument *hclsyntax.Attribute) {
	if takesBlocks(field.Type) {
		m.refuse(argument.Name, "is written as an argument")
		return
	}
	if part := m.collection(argument.Expr, p.t, field); part.scalar != "null" {
		part.t, part.name, part.whole = field.Type, argument.NameRange, argument.Range()
		p.add(field.Name, part)
	}
}

// collection takes a scalar too. No argument is deeper than a list or a map of those.
func (m mapping) collection(e hclsyntax.Expression, holder *schema.Type, field *schema.Field) *piece {
	p := m.single(e, field)
	switch value := p.value.(type) {
	case *hclsyntax.TupleConsExpr:
		p.shape = syntax.List
		for _, written := range value.Exprs {
			p.parts = append(p.parts, m.single(written, field))
		}
		if provider.IsSet(holder, field.Name) {
			p.parts = m.distinct(p.parts)
		}
	case *hclsyntax.ObjectConsExpr:
		entries, isKnown := literal{file: m.file}.entriesOf(value)
		if isKnown {
			p.shape = syntax.Map
		}
		for _, written := range entries {
			if entry := m.single(written.ValueExpr, field); entry.scalar != "null" {
				entry.name = written.KeyExpr.Range()
				p.add(written.key, entry)
			}
		}
	}
	return p
}

// single leaves a list or a map as one that is not known.
func (m mapping) single(written hclsyntax.Expression, field *schema.Field) *piece {
	e, l := bare(written), literal{file: m.file}
	if local := m.resolve(e); local != e && !m.isGuarded {
		e, m.followed = local, append(m.followed, m.spot(local.Range()))
	}
	p := &piece{value: e, at: e.Range(), name: e.Range()}
	switch e.(type) {
	case *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr:
		p.scalar = syntax.Quote(l.unknown(e))
	default:
		p.scalar = provider.Convert(m.parser.JSON(string(l.appendJSON(nil, e))).Root, field)
	}
	return p
}
