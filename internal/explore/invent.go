package explore

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file makes up a value in the shape that a chart expects.

// deepest ends an invention for a define that includes itself.
const deepest = 8

// reading is one way to take the values whose shape nothing has settled.
type reading uint8

const (
	likeliest reading = iota
	asMap
	asListOfMaps
	asListOfNames
	asText
)

// draft is a place for which a value is made up.
type draft struct {
	*usage
	// name is that of the value, or for an item that of its list. holder is the name above that.
	name, holder string
	isItem       bool
	// isEntry is set on an item whose key a loop takes too, as for the variables of a container.
	isEntry bool
	// own is the chart's, which is mostly blank.
	own *value
	// unique is in each name that is made up. The second of two items has other names.
	unique   string
	isSecond bool
	depth    int
	reading  reading
}

func (c *chart) draftAt(path flow.Path, own *value) draft {
	if c.uniques[path] == "" {
		c.uniques[path] = strconv.Itoa(len(c.uniques) + 1)
	}
	steps := path.Steps()
	names := append([]string{"", ""}, slices.DeleteFunc(slices.Clone(steps), func(step string) bool { return step == flow.Any })...)
	last := len(names) - 1
	name := c.usageAt(flow.PathOf(steps[:len(steps)-1]...)).nameOf(names[last])
	return draft{usage: c.usageAt(path), name: name, holder: names[last-1], isItem: steps[len(steps)-1] == flow.Any, own: own, unique: c.uniques[path]}
}

// invent gives a value that is not empty.
func (c *chart) invent(path flow.Path, own *value) *value { return c.draftAt(path, own).value() }

func (c *chart) inventAs(path flow.Path, kind syntax.Kind) *value {
	return c.draftAt(path, nil).valueAs(kind)
}

// otherReadings gives what a user might write instead of a setting's value.
func (c *chart) otherReadings(s *setting, symptom Symptom) (others settings) {
	d := c.draftAt(s.path, c.world.at(s.steps))
	for d.reading = asMap; d.reading <= asText && !s.isSwitch && s.value.passes(flow.IsTrue, flow.Literal{}); d.reading++ {
		other := c.settingOf(s.path, d.value(), false)
		isNew := other != s && !slices.Contains(others, other) && other.value.json() != c.invent(s.path, d.own).json()
		// YAML folds a line of plain text into the one before, so that it hides a wrong indentation.
		mayHideIt := symptom == unreadable && d.reading == asListOfNames && d.isTakenBy(dumpers)
		if isNew && !mayHideIt {
			others = append(others, other)
		}
	}
	return others
}

func (d draft) value() *value { return d.valueAs(d.kind()) }

func (d draft) familiar() *value {
	if d.isItem {
		return nil
	}
	return lookUp(blocks, d.name, d.unique)
}

// isNoBoolean is for the charts that write false for none.
func (d draft) isNoBoolean() bool {
	isName := namesObject().MatchString(d.name) && !d.isOnlyTested()
	return isName || len(d.children) > 0 || d.isTakenBy(loops) || d.isTakenBy(dumpers) && d.familiar() != nil
}

func (d draft) kind() syntax.Kind {
	own := d.own.kind()
	switch {
	case d.depth > deepest:
		return syntax.String
	case d.schemaKind() != syntax.Absent:
		return d.schemaKind()
	case len(d.fields()) > 0:
		return syntax.Map
	case d.children[flow.Any] != nil, d.isTakenBy(loops):
		return d.kindOfLooped()
	case d.own.size() > 0, own == syntax.Bool, own == syntax.Int:
		return own
	case d.isTakenBy(dumpers) && (own != syntax.String || !d.isTakenBy(forTexts) && !d.takers[flow.ByPrinting]):
		return d.kindOfBlock()
	case own >= syntax.Map && d.isTakenBy(forTexts):
		return syntax.String
	case own >= syntax.Map && d.familiar().kind() != own && d.reading == asText && !d.isTakenBy(slices.Concat(forLists, forMaps)):
		return syntax.String // such as storageClass: {}
	case own >= syntax.Map:
		return own
	case d.isTakenBy(forLists):
		return syntax.List
	case d.isTakenBy(forMaps):
		return syntax.Map
	case d.isTakenBy(forNumbers):
		return syntax.Int
	case own == syntax.Null && d.isOnlyTested():
		return syntax.Bool
	}
	return syntax.Absent
}

func (d draft) kindOfLooped() syntax.Kind {
	own := d.own.kind()
	hasRecords := len(cmp.Or(d.children[flow.Any], newUsage()).fields()) > 0
	switch {
	case d.own.size() > 0, own == syntax.Map && !d.isTakenBy(forLists):
		return own
	case d.takers[flow.ByEntries] && (own != syntax.List || !hasRecords && !d.isTakenBy(slices.Concat(dumpers, forLists))):
		return syntax.Map
	case !d.isTakenBy(loops) && own != syntax.List && d.isTakenBy(forMaps):
		return syntax.Map
	}
	return syntax.List
}

// kindOfBlock prefers the name to an empty default, since many charts write {} for a list.
func (d draft) kindOfBlock() syntax.Kind {
	own, familiar := d.own.kind(), d.familiar().kind()
	switch {
	case familiar >= syntax.Map && (own == familiar || own < syntax.Map || d.reading == likeliest):
		return familiar
	case d.reading == asMap:
		return syntax.Map
	case d.reading == asListOfMaps, d.reading == asListOfNames:
		return syntax.List
	case own >= syntax.Map:
		return own
	case own == syntax.String, d.reading == asText:
		return syntax.Absent
	}
	return syntax.Map
}

// valueAs takes Absent for a scalar of any kind.
func (d draft) valueAs(kind syntax.Kind) *value {
	isLooped := d.children[flow.Any] != nil || d.isTakenBy(loops)
	switch familiar := d.familiar(); {
	case kind == syntax.Null:
		return null
	case kind < syntax.Map:
		return d.scalar(kind)
	case kind == syntax.Map && len(d.fields()) > 0:
		return d.record()
	case familiar.kind() == kind && (!isLooped || d.child(flow.Any).isOnlyDumped()):
		return familiar
	case kind == syntax.List:
		return listOf(d.item(false), d.item(true))
	case isLooped:
		return mapOf(map[string]*value{"a" + d.unique: d.item(false), "b" + d.unique: d.item(true)})
	}
	return mapOf(map[string]*value{"a" + d.unique: text("a"), "b" + d.unique: text("b")})
}

func (u *usage) isOnlyDumped() bool {
	return u != nil && len(u.children) == 0 && u.isTakenBy(dumpers)
}

func (d draft) item(isSecond bool) *value {
	item := d
	item.usage, item.own, item.isItem, item.depth = d.children[flow.Any], nil, true, d.depth+1
	item.isSecond, item.isEntry = isSecond != d.isSecond, d.takers[flow.ByEntries]
	if item.usage != nil {
		return item.value()
	}
	item.usage = newUsage()
	item.schema = d.schema.Get("items")
	if item.schemaKind() == syntax.Absent && d.isTakenBy(dumpers) && d.reading != asListOfNames {
		return item.valueAs(syntax.Map)
	}
	return item.value()
}

// record has each key that is read without a test. The others get settings of their own.
func (d draft) record() *value {
	entries := map[string]*value{}
	fields := slices.DeleteFunc(d.fields(), func(key string) bool { return d.children[key].isTested && !d.isRequired(key) })
	if len(fields) == 0 {
		fields = d.fields()[:1]
	}
	for _, key := range fields {
		field := d
		field.usage, field.own, field.isItem, field.depth = d.children[key], d.own.child(key), false, d.depth+1
		field.name, field.holder, field.isEntry = d.nameOf(key), d.name, false
		entries[key] = field.value()
	}
	return mapOf(entries)
}

func (d draft) isRequired(key string) bool {
	return slices.ContainsFunc(slices.Collect(d.schema.Get("required").Children()), func(n *syntax.Node) bool { return n.Str() == key })
}

func (d draft) scalar(kind syntax.Kind) *value {
	v := d.likelyScalar()
	switch {
	case kind == syntax.Bool:
		return boolean(true)
	case kind == syntax.Int && v.Kind != kind:
		return number(2)
	case kind == syntax.String && v.Kind != kind:
		return text(v.Text)
	case v.Kind == syntax.Int && d.isSecond:
		n, _ := strconv.Atoi(v.Text) // it is one of ours
		return number(n + 1)
	}
	return v
}

func (d draft) likelyScalar() *value {
	name := "a" + d.unique
	if d.isSecond {
		name = "b" + d.unique
	}
	isFreeText := d.isEntry || d.isItem && holdsFreeTexts().MatchString(d.name) || d.name == "value"
	for choice := range d.schema.Get("enum").Children() {
		if choice.Str() != "" {
			return ofNode(choice)
		}
	}
	switch {
	case d.takers[flow.ByBlockScalar] && isLongText().MatchString(d.name):
		return text(name + "\n" + name)
	case d.isTakenBy(indenters) || d.takers["tpl"] && d.familiar() != nil || d.takers["fromYaml"]:
		return d.blockText(name)
	case isFreeText && d.isSecond:
		return text("123456")
	case isFreeText:
		return text("true")
	case d.words != nil:
		return &value{Literal: d.words[0]}
	}
	singular := d.name
	if d.isItem {
		singular = strings.TrimSuffix(d.name, "s")
	}
	return cmp.Or(lookUp(scalars, singular, name[1:]), text(name))
}

// blockText is for a string that holds YAML, or a whole file.
func (d draft) blockText(name string) *value {
	lines := map[reading]string{
		likeliest: name + ": a\nb" + name + ": b", asMap: name + ": a", asListOfMaps: "- name: " + name, asListOfNames: "- " + name, asText: name,
	}[d.reading]
	if familiar := d.familiar(); familiar != nil && d.reading == likeliest {
		written, _ := yaml.JSONToYAML([]byte(familiar.json())) // it is ours
		lines = strings.TrimSpace(string(written))
	}
	return text(lines)
}

// filling gives a setting's value that shows more of an action than the chart's own does, or nil.
func (c *chart) filling(path flow.Path, own *value) *value {
	d := c.draftAt(path, own)
	item := own.child(flow.Any)
	switch {
	case own.isBlank():
		return d.value()
	case own.Kind == syntax.String && isCredential().MatchString(d.name) && d.takers[flow.ByPrinting]:
		return text("123456")
	case own.Kind == syntax.List && own.size() == 1:
		return listOf(item, item)
	case own.Kind != syntax.Map || len(d.fields()) > 0:
		return nil
	case holdsFreeTexts().MatchString(d.name) && item.Kind < syntax.Map, own.size() == 1 && d.familiar().kind() == syntax.Map:
		return d.value()
	case own.size() == 1 && d.isTakenBy(loops):
		return mapOf(map[string]*value{"a" + d.unique: item})
	}
	return nil
}
