package appset

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file has the generators that are made of others.

func onlyGeneratorIn(item *datum) (*datum, error) {
	generators := generatorsIn(item)
	if len(generators) == 1 {
		return generators[0], nil
	}
	for _, generator := range generators {
		if needs[generator.name()] == "" && !slices.Contains([]string{"list", "git", "matrix", "merge"}, generator.name()) {
			return nil, leave(generator.key, "it has a generator that is not known")
		}
	}
	return nil, broken(item, "each item of a matrix or a merge must be one generator")
}

func (e *Expansion) inner(item *datum, depth int) ([]row, error) {
	generator, err := onlyGeneratorIn(item)
	if err != nil {
		return nil, err
	}
	return e.selected(generator, item.get("selector"), depth+1)
}

func (e *Expansion) matrix(generator *datum, depth int) (rows []row, err error) {
	items := generator.get("generators").items()
	if len(items) != 2 {
		return nil, broken(generator.key, "a matrix takes exactly two generators")
	}
	firsts, err := e.inner(items[0], depth)
	if err != nil || len(firsts) == 0 {
		return nil, err
	}
	second, err := onlyGeneratorIn(items[1])
	if err != nil {
		return nil, err
	}
	filled, err := e.interpolate(second, firsts)
	if err != nil {
		return nil, err
	}
	for i, first := range firsts {
		// The controller reads the selector before it fills the generator in.
		seconds, err := e.selected(filled[i], items[1].get("selector"), depth+1)
		if err != nil {
			return nil, err
		}
		if len(rows)+len(seconds) > maxRows {
			return nil, tooMany(generator)
		}
		for _, second := range seconds {
			parameters, err := e.multiply(first.parameters, second.parameters)
			if err != nil {
				return nil, err
			}
			rows = append(rows, first.and(second, parameters))
		}
	}
	return rows, nil
}

func (r row) and(other row, parameters *datum) row {
	return row{
		parameters: parameters, origins: slices.Concat(r.origins, other.origins), files: slices.Concat(r.files, other.files),
		isFolder: r.isFolder || other.isFolder, isUnsure: r.isUnsure || other.isUnsure,
	}
}

// multiply lets the first win. The old dialect fails on a clash.
func (e *Expansion) multiply(first, second *datum) (both *datum, err error) {
	if e.isGo {
		return overlay(second, first), nil
	}
	return first.holding(nil).joined(slices.Concat(first.children, second.children), func(own, other *datum) *datum {
		if own != nil && own.text != other.asText().text && err == nil {
			clash := refused(other, "without goTemplate, both generators of a matrix cannot give "+shownKey(own.name())+" with different values")
			clash.Related = append(clash.Related, render.Related{Spot: own.origin().At, Message: "the other value"})
			err = clash
		}
		return cmp.Or(own, other.asText())
	}), err
}

// overlay merges as mergo does with WithOverride: maps key by key, and all else as a whole.
func overlay(under, over *datum) *datum {
	if !under.is(syntax.Map) || over.kind != syntax.Map {
		return over
	}
	merged := under.joined(over.children, overlay)
	merged.isOfStrings = under.isOfStrings && over.isOfStrings
	return merged
}

func (e *Expansion) merge(generator *datum, depth int) ([]row, error) {
	items, keys := generator.get("generators").items(), generator.get("mergeKeys").items()
	switch {
	case len(items) < 2:
		return nil, broken(generator.key, "a merge takes two generators or more")
	case len(keys) == 0:
		return nil, broken(generator.key, "a merge needs mergeKeys")
	}
	var rows []row
	for number, item := range items {
		own, err := e.inner(item, depth)
		if err != nil {
			return nil, err
		}
		byKey, err := rowsByKey(own, keys)
		if err != nil {
			return nil, err
		}
		for i, base := range rows {
			if override, isThere := byKey[mergeKey(base, keys)]; isThere {
				rows[i] = base.and(override, e.override(base.parameters, override.parameters))
			}
		}
		if number == 0 {
			rows = own
		}
	}
	return rows, nil
}

func (e *Expansion) override(base, over *datum) *datum {
	if e.isGo {
		return overlay(base, over)
	}
	return base.with(over.children...)
}

func rowsByKey(rows []row, keys []*datum) (map[string]row, error) {
	byKey := make(map[string]row, len(rows))
	for _, r := range rows {
		key := mergeKey(r, keys)
		if earlier, isTaken := byKey[key]; isTaken {
			return nil, sameKeys(earlier, r, keys[0])
		}
		byKey[key] = r
	}
	return byKey, nil
}

// mergeKey looks only at the top, so under goTemplate "path.basename" finds nothing.
func mergeKey(r row, keys []*datum) string {
	values := make([]any, len(keys))
	for i, key := range keys {
		if value := r.parameters.get(key.text); value != nil {
			values[i] = value.value().Data()
		}
	}
	text, _ := json.Marshal(values) // it has come from JSON
	return string(text)
}

func sameKeys(earlier, later row, key *datum) error {
	value := later.parameters.get(key.text)
	if value == nil {
		return refused(key, "several sets of parameters lack this key at their top, so that their mergeKeys are the same")
	}
	failure := refused(value, "two sets of parameters of one generator have the same mergeKeys")
	other := cmp.Or(earlier.parameters.get(key.text), earlier.parameters)
	failure.Related = append(failure.Related, render.Related{Spot: other.origin().At, Message: "the other one"})
	return failure
}
