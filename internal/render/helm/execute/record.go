package execute

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"unsafe"

	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v4/pkg/chart/common"
)

// recorder follows a render of instrumented templates. It knows which value an action reads
// by the identity of the map that holds it, and else by how that came into a variable or the dot.
type recorder struct {
	*script
	values map[string]any
	// paths has where each map of the values lies.
	paths map[unsafe.Pointer][]string
	// frames are the templates that are being executed, the innermost last.
	frames []*frame

	apiVersions []string
	// sharedWrites has the actions that may have had a say in any later one.
	sharedWrites []*action
	turns        map[turn]bool

	// root is the action at work in the template that Helm executes. It is kept only in place of the frames.
	root Site

	outputs map[string][]Piece
	Record
}

type frame struct {
	name    string
	pieces  []Piece
	actions []*action
	// current is the action that is being evaluated.
	current *action
	// dot is the action that passed the template its argument. Variables and scopes have the one that last set each.
	dot       *action
	variables map[string]*action
	scopes    map[*step]*action
}

type action struct {
	Piece
	step *step
	// facts has those that it asks itself, and causes the actions whose results have had a say in it.
	facts  Facts
	causes []*action
	// missesContext is the base of a reference to such as .Values, where that base has no such thing.
	missesContext string
	// ranged is what a range goes over, and items counts its turns.
	ranged []Read
	keys   []string
	items  int
}

func newRecorder(s *script, apiVersions []string) recorder {
	r := recorder{script: s, apiVersions: apiVersions}
	if s.detail != NoRecord {
		r.Arms = map[Arm]bool{}
	}
	return r
}

// watch readies it for a whole record.
func (r *recorder) watch(values map[string]any) {
	r.values, r.paths, r.outputs = values, map[unsafe.Pointer][]string{}, map[string][]Piece{}
	r.Turns, r.turns = map[Site][]Read{}, map[turn]bool{}
	r.index(values, nil)
}

func (r *recorder) index(value any, path []string) {
	if list, isList := value.([]any); isList {
		for i, item := range list {
			r.index(item, append(slices.Clip(path), strconv.Itoa(i)))
		}
	}
	entries := asMap(value)
	// Subcharts share parts of the globals, which then go by their shortest path.
	known, found := r.paths[identity(entries)]
	isShortest := !found || len(path) < len(known)
	if entries != nil && isShortest {
		r.paths[identity(entries)] = path
	}
	for key, entry := range entries {
		r.index(entry, append(slices.Clip(path), key))
	}
}

func identity(entries map[string]any) unsafe.Pointer { return reflect.ValueOf(entries).UnsafePointer() }

func asMap(value any) map[string]any {
	if values, ok := value.(common.Values); ok {
		return values
	}
	entries, _ := value.(map[string]any)
	return entries
}

func child(value any, key string) (any, bool) {
	if list, isList := value.([]any); isList {
		i, err := strconv.Atoi(key)
		if err != nil || i < 0 || i >= len(list) {
			return nil, false
		}
		return list[i], true
	}
	entry, found := asMap(value)[key]
	return entry, found
}

func (r *recorder) lookUp(path []string) (value any, found bool) {
	value, found = r.values, true
	for i := 0; found && i < len(path); i++ {
		value, found = child(value, path[i])
	}
	return value, found
}

func (r *recorder) top() *frame { return r.frames[len(r.frames)-1] }

func (r *recorder) functions() template.FuncMap {
	fallBack := sprig.TxtFuncMap()["default"].(func(any, ...any) any)
	return template.FuncMap{
		"_open": r.open, "_close": r.close, "_text": r.text, "_begin": r.begin, "_print": r.print, "_included": r.included, "_item": r.item,
		"_arm": r.arm, "lookup": r.askCluster,
		"default": func(fallback any, given ...any) any {
			result := fallBack(fallback, given...)
			if len(given) > 0 && isZero(given[0]) && fallBack(nil, result) != nil {
				r.swallow(fmt.Sprint(result), "", given[0])
			}
			return result
		},
	}
}

func (r *recorder) open(dot any) string {
	f := &frame{dot: &action{}, variables: map[string]*action{}, scopes: map[*step]*action{}}
	if len(r.frames) == 0 {
		f.name, _ = asMap(asMap(dot)["Template"])["Name"].(string)
	} else {
		f.dot = &action{Piece: Piece{Reads: r.top().current.Reads}, causes: slices.Clone(r.top().current.causes)}
	}
	f.variables["$"] = f.dot
	r.frames = append(r.frames, f)
	return ""
}

func (r *recorder) close() string {
	done := r.top()
	r.frames = r.frames[:len(r.frames)-1]
	if len(r.frames) == 0 {
		r.outputs[done.name] = done.pieces
	} else {
		caller := r.top().current
		caller.Inner = append(caller.Inner, done.pieces)
		caller.causes = append(caller.causes, done.actions...)
	}
	return ""
}

func (r *recorder) text(number int) string {
	s, f := r.steps[number], r.top()
	f.pieces = append(f.pieces, Piece{Site: s.Site})
	return s.literal
}

func (r *recorder) begin(number int, bases ...any) string {
	s, f := r.steps[number], r.top()
	a := &action{Piece: Piece{Site: s.Site, IsAction: true}, step: s}
	if s.asksAbsence {
		a.facts = Absence
	}
	for _, ref := range s.refs {
		origin := f.originOf(ref.Base, s.scope)
		base := bases[slices.Index(s.bases, ref.Base)]
		if ref.IsOfContext() && asMap(base)[ref.Keys[0]] == nil {
			a.missesContext = ref.Base
		}
		reads, isDirect := r.resolve(base, ref.Keys, origin)
		a.Reads = appendNew(a.Reads, reads)
		a.facts |= r.factsOf(ref, s)
		if !isDirect {
			a.causes = append(a.causes, origin)
		}
		if !isDirect && len(ref.Keys) == 0 {
			a.Inner = append(a.Inner, origin.Inner...)
		}
	}
	f.current, f.scopes[s], f.actions = a, a, append(f.actions, a)
	for _, name := range s.declares {
		f.variables[name] = a
	}
	for _, name := range s.fills {
		filled := f.influence(name, a)
		filled.Reads = appendNew(slices.Clip(filled.Reads), a.Reads)
	}
	r.noteChanges(a)
	r.noteTurn(a)
	if s.field != "" && s.isPlain && len(a.Reads) == 1 {
		tested, _ := r.lookUp(a.Reads[0].Path)
		r.swallow("", s.field, tested)
	}
	return ""
}

// maxReads keeps a variable that gathers in a loop from making the record grow with the square of it.
const maxReads = 64

func appendNew(reads, more []Read) []Read {
	for _, read := range more {
		isNew := !slices.ContainsFunc(reads, func(known Read) bool { return slices.Equal(known.Path, read.Path) })
		if isNew && len(reads) < maxReads {
			reads = append(reads, read)
		}
	}
	return reads
}

func (f *frame) originOf(base string, scope *step) *action {
	switch {
	case base != ".":
		return cmp.Or(f.variables[base], &action{})
	case scope != nil:
		return f.scopes[scope]
	}
	return f.dot
}

// resolve gives the values behind a reference. It is direct where they were told by their identity.
func (r *recorder) resolve(value any, keys []string, origin *action) (reads []Read, isDirect bool) {
	for i := 0; i <= len(keys); i++ {
		entries := asMap(value)
		if path, known := r.paths[identity(entries)]; known && entries != nil {
			return []Read{{Path: slices.Concat(path, keys[i:])}}, true
		}
		isContext := entries["Capabilities"] != nil && entries["Chart"] != nil
		leadsToValues := i < len(keys) && keys[i] == "Values"
		if isContext && !leadsToValues {
			return r.builtIn(entries, keys[i:]), true
		}
		if i < len(keys) {
			value, _ = child(value, keys[i])
		}
	}
	for _, read := range origin.Reads {
		longer := slices.Concat(read.Path, keys)
		if _, found := r.lookUp(longer); found {
			read.Path = longer
		}
		reads = append(reads, read)
	}
	return reads, false
}

// builtIn keeps of the references to Helm's own objects only those to a field of .Chart.
func (r *recorder) builtIn(context map[string]any, keys []string) []Read {
	if len(keys) < 2 || keys[0] != "Chart" {
		return nil
	}
	scope := r.paths[identity(asMap(context["Values"]))]
	return []Read{{Path: append(slices.Clip(scope), keys[1]), IsChart: true}}
}

// item narrows what a range has set to the item whose turn it is.
func (r *recorder) item(number int) string {
	a := r.top().scopes[r.steps[number]]
	if a.items == 0 && a.step.isPlain && len(a.Reads) == 1 {
		collection, _ := r.lookUp(a.Reads[0].Path)
		a.ranged, a.keys = a.Reads, SortedKeys(asMap(collection))
	}
	key := strconv.Itoa(a.items)
	if a.items < len(a.keys) {
		key = a.keys[a.items]
	}
	a.items++
	if a.ranged != nil {
		path := append(slices.Clip(a.ranged[0].Path), key)
		a.Reads = a.ranged
		if _, found := r.lookUp(path); found {
			a.Reads = []Read{{Path: path}}
		}
	}
	return ""
}

func (r *recorder) print(value any) any {
	f := r.top()
	if value != nil {
		f.current.Printed = fmt.Sprint(value)
	}
	f.pieces = append(f.pieces, f.current.Piece)
	return value
}

// included ends a `template` action, which prints by itself.
func (r *recorder) included() string {
	f := r.top()
	var printed strings.Builder
	for _, piece := range f.current.Inner[len(f.current.Inner)-1] {
		printed.WriteString(r.textOf(piece))
	}
	f.current.Printed = printed.String()
	f.pieces = append(f.pieces, f.current.Piece)
	return ""
}

func (r *recorder) textOf(piece Piece) string {
	if piece.IsAction {
		return piece.Printed
	}
	return r.literals[piece.Site]
}

func isZero(value any) bool { return value == false || value == 0.0 || value == int64(0) }

// swallow notes which of the current action's values is the zero that was passed over.
func (r *recorder) swallow(instead, field string, zero any) {
	a := r.top().current
	for _, read := range a.Reads {
		value, _ := r.lookUp(read.Path)
		if isZero(zero) && isZero(value) && value == zero {
			r.Swallowed = append(r.Swallowed, Swallowed{a.Site, read.Path, instead, field, strings.Contains(a.step.source, instead)})
			return
		}
	}
}
