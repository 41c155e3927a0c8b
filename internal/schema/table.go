package schema

import (
	_ "embed"
	"iter"
	"math/bits"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

//go:generate go run ./gen -o table.txt

// table holds each kind, type and field once, with the releases that have it.
// It is text, so that a new release is a diff that can be reviewed, and it is
// searched in place. Blank lines part it into blocks.
//
// The first block is a comment, the range of releases, and a line for each kind:
//
//	apps/v1 Deployment 23- deployments apps/v1.Deployment namespaced default
//
// The others are types, sorted by their first line, such as "core/v1.PodSpec".
// Each further line has a name, a value and, unless the line holds wherever the
// type exists, its releases. The name is "=" for the shape of a type that is no
// struct, "|" for a known value, or a field's, with "?" for one omitted when
// empty. In a shape, "*" marks a pointer, "[]" a list, "{}" a map and "|" a union.
//
//go:embed table.txt
var table string

// releaseSet has a bit for each release.
type releaseSet uint64

const allReleases = ^releaseSet(0)

// parseReleases reads ranges such as "23-25,30-".
func parseReleases(text string) releaseSet {
	var set releaseSet
	for span := range strings.SplitSeq(text, ",") {
		from, to, _ := strings.Cut(span, "-")
		first, _ := strconv.Atoi(from)
		part := allReleases << first
		if to != "" {
			last, _ := strconv.Atoi(to)
			part &^= allReleases << (last + 1)
		}
		set |= part
	}
	return set
}

func (s releaseSet) has(r Release) bool { return s>>uint(r)&1 != 0 }

// firstAfter is the set's first release after r, or 0.
func (s releaseSet) firstAfter(r Release) Release {
	later := s & (allReleases << uint(r+1))
	if later == 0 {
		return 0
	}
	return Release(bits.TrailingZeros64(uint64(later)))
}

// endBefore is the release that follows the set's last one before r, or 0.
func (s releaseSet) endBefore(r Release) Release {
	return Release(bits.Len64(uint64(s &^ (allReleases << uint(r)))))
}

type kindID struct{ apiVersion, kind string }

// builtinKind is one kind in one API version, over all releases.
type builtinKind struct {
	// resource lacks its Type.
	resource Resource
	served   releaseSet
	typeID   string
	// loaded has a place for each release, oldest first.
	loaded []atomic.Pointer[Resource]
}

// tableIndex is the first block of the table, parsed, and what is loaded of the others.
type tableIndex struct {
	oldest, newest Release
	kinds          []builtinKind
	byID           map[kindID]*builtinKind
	types          string
	loaders        []loader
}

var (
	indexOnce  sync.Once
	indexValue tableIndex
)

func index() *tableIndex {
	indexOnce.Do(indexValue.parse)
	return &indexValue
}

func (x *tableIndex) parse() {
	head, types, _ := strings.Cut(table, "\n\n")
	lines := strings.Split(head, "\n")
	embedded := parseReleases(lines[1])
	x.oldest, x.newest, x.types = embedded.firstAfter(0), embedded.endBefore(64)-1, types
	count := int(x.newest-x.oldest) + 1
	x.loaders = make([]loader, count)
	x.kinds = make([]builtinKind, len(lines)-2)
	x.byID = make(map[kindID]*builtinKind, len(x.kinds))
	places := make([]atomic.Pointer[Resource], count*len(x.kinds))
	for i, line := range lines[2:] {
		next := func() (word string) {
			word, line, _ = strings.Cut(line, " ")
			return strings.TrimPrefix(word, "-")
		}
		k := &x.kinds[i]
		id := kindID{apiVersion: next(), kind: next()}
		k.served = parseReleases(next())
		k.resource.Plural = next()
		k.typeID = next()
		k.resource.Namespaced = next() == "namespaced"
		k.resource.Optional = next() == "optional"
		k.resource.Group, k.resource.Version = SplitAPIVersion(id.apiVersion)
		k.resource.Kind, k.loaded = id.kind, places[i*count:][:count]
		x.byID[id] = k
	}
}

// block finds the lines of a type by binary search.
func (x *tableIndex) block(id string) string {
	for rest := x.types; rest != ""; {
		start := 0
		if gap := strings.LastIndex(rest[:len(rest)/2], "\n\n"); gap >= 0 {
			start = gap + 2
		}
		block, after, _ := strings.Cut(rest[start:], "\n\n")
		switch name, lines, _ := strings.Cut(block, "\n"); {
		case name == id:
			return lines
		case name < id:
			rest = after
		default:
			rest = rest[:max(start-2, 0)]
		}
	}
	panic("schema: the table lacks the type " + id)
}

// tableLine is one line of a type's block.
type tableLine struct {
	name, value string
	releases    releaseSet
}

func tableLines(block string) iter.Seq[tableLine] {
	return func(yield func(tableLine) bool) {
		for text := range strings.Lines(block) {
			name, rest, _ := strings.Cut(strings.TrimSuffix(text, "\n"), "\t")
			value, releases, limited := strings.Cut(rest, "\t")
			line := tableLine{name, value, allReleases}
			if limited {
				line.releases = parseReleases(releases)
			}
			if !yield(line) {
				return
			}
		}
	}
}
