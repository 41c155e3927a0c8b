package appset

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/appset/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func (e *Expansion) git(generator *datum, depth int) (rows []row, err error) {
	directories, files := generator.get("directories").items(), generator.get("files").items()
	switch {
	case len(directories) > 0:
		rows, err = e.directories(generator, directories)
	case len(files) > 0:
		rows, err = e.filesOf(generator, files)
	default:
		return nil, broken(generator.key, "a git generator needs directories or files")
	}
	if err != nil {
		return nil, err
	}
	// Within another generator, it may well find nothing for some rows.
	if len(rows) == 0 && depth == 0 {
		return nil, leave(generator.key, "its git generator finds nothing")
	}
	e.isOfOtherRevision = e.isOfOtherRevision || !e.repositoryOf(generator).IsCheckedOut()
	return rows, e.addValues(generator.get("values"), rows)
}

func (e *Expansion) directories(generator *datum, items []*datum) (rows []row, err error) {
	matches, err := e.match(generator, items, e.foldersFor)
	for _, m := range matches {
		r := rowOf(impliedMap(m.pattern.written, e.pathParameters(generator, m.name, "", m.pattern.written)...))
		r.isFolder = true
		rows = append(rows, r)
	}
	return rows, err
}

func (e *Expansion) filesOf(generator *datum, items []*datum) (rows []row, err error) {
	matches, err := e.match(generator, items, e.filesFor)
	if err != nil {
		return nil, err
	}
	for _, m := range matches {
		objects, err := e.objectsIn(m)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			if !e.isGo {
				object = object.holding(nil).with(object.flattened("")...)
			}
			// The path is the file's own, and no line of it says so.
			place := render.Literal(`""`, object.written.Spot())
			r := rowOf(object.with(e.pathParameters(generator, path.Dir(m.name), path.Base(m.name), place)...))
			r.files, r.isUnsure = []string{m.Path}, m.isUnsure
			rows = append(rows, r)
		}
	}
	return rows, nil
}

// objectsIn takes the first document of a file, which is a map, a list of them or empty.
func (e *Expansion) objectsIn(m match) ([]*datum, error) {
	file, err := m.Read(e.session.Files, m.pattern.written.Spot())
	if err != nil || file.IsEncrypted() {
		return nil, leave(m.pattern, "its file "+syntax.Quote(m.name)+" cannot be read here")
	}
	e.files[m.Path] = file
	if err := e.count(len(file.Text), m.pattern); err != nil {
		return nil, err
	}
	root, err := firstOf(file.Documents(), "a git generator's file")
	switch {
	case err != nil:
		return nil, err
	case !root.isSet():
		return []*datum{impliedMap(render.Literal("{}", file.Line(1)))}, nil
	case root.kind == syntax.List:
		return mapsAmong(root.children)
	case root.kind != syntax.Map:
		return nil, refused(root, "a git generator's file must hold a map of parameters, or a list of those")
	}
	return []*datum{root}, nil
}

// pathParameters gives those of a folder, or of a file in it.
func (e *Expansion) pathParameters(generator *datum, dir, filename string, by render.Value) (entries []*datum) {
	top := "path"
	prefix := generator.get("pathParamPrefix").str()
	if prefix != "" {
		top = prefix + ".path"
	}
	add := func(name, value string) {
		entries = append(entries, implied(value, by).named(name), implied(execute.Normalize(value), by).named(name+"Normalized"))
	}
	add("basename", path.Base(dir))
	if filename != "" {
		add("filename", filename)
	}
	segments := &datum{kind: syntax.List, isOfStrings: true, written: by, isImplied: true}
	for segment := range strings.SplitSeq(dir, "/") {
		segments.children = append(segments.children, implied(segment, by))
	}

	if e.isGo {
		whole := impliedMap(by, append(entries, implied(dir, by).named("path"), segments.named("segments"))...).named("path")
		if prefix != "" {
			whole = impliedMap(by, whole).named(prefix)
		}
		return []*datum{whole}
	}
	entries = impliedMap(by, entries...).flattened(top + ".")
	for i, segment := range segments.children {
		entries = append(entries, segment.named(top+"["+strconv.Itoa(i)+"]"))
	}
	return append(entries, implied(dir, by).named(top))
}

// addValues fills in a generator's values for each row, and puts them among its parameters.
func (e *Expansion) addValues(values *datum, rows []row) error {
	if len(values.entries()) == 0 || len(rows) == 0 {
		return nil
	}
	filled, err := e.fill([]*datum{values}, rows)
	if err != nil {
		return err
	}
	for i := range rows {
		own := filled[i][0]
		entries := own.flattened("values.")
		if e.isGo {
			own.isOfStrings, entries = true, []*datum{own}
		}
		rows[i].parameters = rows[i].parameters.with(entries...)
	}
	return nil
}

// match is a folder or a file that a pattern takes.
type match struct {
	render.Place
	// name is from the root of the repository.
	name    string
	pattern *datum
	// isUnsure is set where the other globbing would not take it.
	isUnsure bool
}

// search is a pattern as it was filled in.
type search struct {
	from    render.Repository
	text    string
	written *syntax.Node
}

// match gives what some patterns take, in the order of the names. Any exclusion wins.
func (e *Expansion) match(generator *datum, items []*datum, find func(render.Repository, *datum) ([]match, error)) (matches []match, err error) {
	from, isExcluded := e.repositoryOf(generator), map[string]bool{}
	for _, item := range items {
		pattern := item.get("path")
		if !pattern.is(syntax.String) || e.isUnknown(pattern.text) {
			return nil, leave(item, "the path of its git generator is not known")
		}
		key := search{from, pattern.text, pattern.written.Node}
		found, isKnown := e.found[key]
		if !isKnown {
			if found, err = find(from, pattern); err != nil {
				return nil, err
			}
			e.found[key] = found
		}
		for _, m := range found {
			isExcluded[m.name] = isExcluded[m.name] || item.get("exclude").isTrue()
		}
		matches = append(matches, found...)
	}
	matches = slices.DeleteFunc(matches, func(m match) bool { return isExcluded[m.name] })
	if len(matches) == 0 && e.rootOf(from) == "" {
		return nil, leave(generator.key, "its git generator finds nothing in this repository, and may read another")
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.name, b.name) })
	return slices.CompactFunc(matches, func(a, b match) bool { return a.name == b.name }), nil
}
