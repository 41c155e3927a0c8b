package helmfile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// helmfile merges in four ways. None of these changes a node.

// joined gives the entries of two maps, with what a function makes of those that both have.
func joined(under, over *node, join func(key string, under, over *node) *node) *node {
	if under == nil || over == nil {
		return cmp.Or(over, under)
	}
	merged := &node{at: over.at, kind: syntax.Map, entries: map[string]*node{}}
	maps.Copy(merged.entries, under.entries)
	for key, entry := range over.entries {
		if earlier := under.entries[key]; earlier != nil {
			entry = join(key, earlier, entry)
		}
		merged.entries[key] = entry
	}
	return merged
}

// overlay is mergo with override, for the files of one list of values. A null replaces what is under it.
func overlay(under, over *node) *node {
	return joined(under, over, func(_ string, under, over *node) *node {
		switch {
		case over.is(syntax.Map) && under.isUnknown():
			return under
		case over.is(syntax.Map) && under.is(syntax.Map):
			return overlay(under, over)
		}
		return over
	})
}

// layered is maputil.MergeMaps, for defaults, environments and what a parent gives. A null keeps what is under it, in a list too.
func layered(under, over *node) *node {
	return joined(under, over, func(_ string, under, over *node) *node {
		isSparse := slices.ContainsFunc(over.items, func(item *node) bool { return !item.isSet() })
		if isSparse && under.is(syntax.List) {
			return itemByItem(under, over)
		}
		return layeredValue(under, over)
	})
}

func layeredValue(under, over *node) *node {
	switch {
	case !over.isSet(), over.is(syntax.Map) && under.isUnknown():
		return under
	case over.is(syntax.Map) && under.is(syntax.Map):
		return layered(under, over)
	}
	return over
}

func itemByItem(under, over *node) *node {
	merged := &node{at: over.at, kind: syntax.List, items: slices.Clone(under.items)}
	for i, item := range over.items {
		if i < len(under.items) {
			merged.items[i] = layeredValue(under.items[i], item)
		} else {
			merged.items = append(merged.items, item)
		}
	}
	return merged
}

// extended is for a base under its state, and a template under its release. Lists grow, and what is empty or false replaces nothing.
func extended(under, over *node) *node {
	return joined(under, over, func(key string, under, over *node) *node {
		switch {
		case key == "environments":
			return joined(under, over, func(_ string, under, over *node) *node { return extendedEnvironment(under, over) })
		case under.is(syntax.List) && over.is(syntax.List):
			return &node{at: over.at, kind: syntax.List, items: slices.Concat(under.items, over.items)}
		case key == "helmDefaults":
			return extended(under, over)
		}
		return overriding(key, under, over)
	})
}

func extendedEnvironment(under, over *node) *node {
	merged := extended(under, over)
	if isFallback(merged) {
		merged.entries["values"] = &node{kind: syntax.List, items: slices.Concat(over.get("values").list(), under.get("values").list())}
	}
	return merged
}

// continued is for the parts of one file. There a list replaces the one before it.
func continued(under, over *node) *node { return joined(under, over, overriding) }

func overriding(key string, under, over *node) *node {
	isEmpty := over.text == "" && len(over.items) == 0 && len(over.entries) == 0
	isOff := over.isBoolean() && !over.isTrue() && releaseKeys()[key] == aBool
	switch {
	case under.isSet() && (isEmpty || isOff):
		return under
	case key == "helmDefaults":
		return continued(under, over)
	case under.is(syntax.Map) && over.is(syntax.Map):
		return joined(under, over, func(_ string, _, over *node) *node { return over })
	}
	return over
}

// without gives a map that lacks some keys.
func (n *node) without(keys ...string) *node {
	rest := &node{at: n.at, kind: syntax.Map, entries: maps.Clone(n.entries)}
	for _, key := range keys {
		delete(rest.entries, key)
	}
	return rest
}
