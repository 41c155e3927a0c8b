package flow

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
)

// shape is all that an expression may give.
type shape []part

// part is one value that a shape holds, or is made of.
type part struct {
	// at is its place within a dictionary or a list that a template has built.
	at   Path
	path Path
	// how is Named for the value itself, and Called for a string that names a define.
	how                   How
	isFallback, isTangled bool
	// arm is set on a part that is Chosen.
	arm execute.Arm
}

// context is the dot of a template file.
var context = shape{{}}

// deepest ends a define that includes itself with an ever deeper value.
const deepest = 16

func (p Path) depth() int { return strings.Count(string(p), "\x00") }

func join(shapes ...shape) shape { return slices.Concat(shapes...).distinct() }

// distinct works in place. Most shapes have a few parts, for which a map costs more than it saves.
func (s shape) distinct() shape {
	const few = 24
	kept := s[:0]
	if len(s) <= few {
		for _, p := range s {
			if !slices.Contains(kept, p) {
				kept = append(kept, p)
			}
		}
		return kept
	}
	seen := make(map[part]bool, len(s))
	for _, p := range s {
		if !seen[p] {
			kept, seen[p] = append(kept, p), true
		}
	}
	return kept
}

// entry gives what is under a key.
func (s shape) entry(key string) (found shape) {
	for _, p := range s {
		first, rest, isWithin := strings.Cut(string(p.at), "\x00")
		switch {
		case isWithin && first != key && first != Any && key != Any:
			continue
		case isWithin:
			p.at = Path(rest)
		case p.how == Named && p.path.depth() < deepest:
			p.path = below(p.path, key)
		case p.how == Named:
			p.how = Computed
		}
		found = append(found, p)
	}
	return found
}

// below takes the values of a subchart's context for what they are to its parent.
func below(p Path, key string) Path {
	name, isSubchart := strings.CutPrefix(string(p), string(PathOf("Subcharts")))
	if isSubchart && key == "Values" && Path(name).depth() == 1 {
		return PathOf("Values") + Path(name)
	}
	return p + PathOf(key)
}

// under puts the shape into a dictionary or a list.
func (s shape) under(key string) (nested shape) {
	for _, p := range s {
		if p.at.depth() < deepest {
			p.at = PathOf(key) + p.at
		}
		nested = append(nested, p)
	}
	return nested
}

// as gives the result of a function that does that much with its input. What has been narrowed to a test stays so.
func (s shape) as(how How) shape {
	result := slices.Grow(shape(nil), len(s))
	for _, p := range s {
		if p.how == Called || p.isContext() {
			continue
		}
		if p.how == Named || p.how == Printed && how != Tested {
			p.how = how
		}
		p.at = ""
		result = append(result, p)
	}
	return result.distinct()
}

func (p part) isContext() bool { return p.how == Named && p.path == "" }

func (s shape) asFallback() shape {
	s = slices.Clone(s)
	for i := range s {
		s[i].isFallback = true
	}
	return s
}

func (s shape) tangled() shape {
	s = slices.Clone(s)
	for i := range s {
		s[i].isTangled = true
	}
	return s
}

// only gives the parts that pass a test.
func (s shape) only(test func(part) bool) shape {
	return slices.DeleteFunc(slices.Clone(s), func(p part) bool { return !test(p) })
}

func isValue(p part) bool { return p.how < Called && !p.isContext() }

// isJoint reports whether more than one value has a say.
func (s shape) isJoint() bool {
	values := s.only(isValue)
	return slices.ContainsFunc(values, func(p part) bool { return p.path != values[0].path })
}
