package builtin

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

// names is a set that does not allocate while it is small.
type names struct {
	few   [8]string
	count int
	many  map[string]bool
}

func (s *names) has(name string) bool {
	return slices.Contains(s.few[:s.count], name) || s.many[name]
}

// add returns false if the name is there already.
func (s *names) add(name string) bool {
	switch {
	case s.has(name):
		return false
	case s.count < len(s.few):
		s.few[s.count] = name
		s.count++
	case s.many == nil:
		s.many = map[string]bool{name: true}
	default:
		s.many[name] = true
	}
	return true
}

// distinct reports a value that is in the set already.
func (f field) distinct(seen *names) field {
	if text := f.text(); text != "" && !seen.add(text) {
		f.fail(rule.DuplicateItem, "is used twice")
	}
	return f
}

// distinctBy is distinct for an item whose identity has several parts.
func (f field) distinctBy(seen *names, what string, parts ...string) {
	if !seen.add(strings.Join(parts, "\x00")) {
		f.fail(rule.DuplicateItem, "has the same "+what+" as an earlier one")
	}
}

// unique requires the items of a list to differ: in a key, or with "" as a whole.
func (f field) unique(key string) field {
	var seen names
	for item := range f.items() {
		if key != "" {
			item = item.get(key)
		}
		item.distinct(&seen)
	}
	return f
}
