package diff_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/tools"
)

// form is a way to edit a line. What replaces its pattern may have a second line, which is then added.
// In there, «N+1» and «N*1024» are worked out.
type form struct {
	name    string
	pattern *regexp.Regexp
	text    string
}

func newForm(name, pattern, text string) form { return form{name, regexp.MustCompile(pattern), text} }

// forms from "comment" on are meant to change nothing. Only the real tools say whether they do.
var forms = []form{
	newForm("number", `^(.*[:=] *"?[\w./:-]*?)([1-9]\d{0,8})([a-zA-Z]{0,2}"?)$`, `${1}«$2+1»$3`),
	newForm("number", `^(.*\| *(?:trunc|default) )(\d+)(.*)$`, `${1}«$2+1»$3`),
	newForm("string", `^(.*(?:: +|=|- )"?[a-z][\w./-]*[a-z])("?)$`, `${1}x$2`),
	newForm("string", `^(.*: +)""$`, `$1"seeded"`),
	newForm("string", `^( *(?:name|[\w.]+/[\w-]+): +\{\{[^|]*\}\})$`, `${1}x`),
	newForm("switch", `^(.*[:=] *"?)true("?)$`, `${1}false$2`),
	newForm("switch", `^(.*[:=] *"?)false("?)$`, `${1}true$2`),
	newForm("switch", `^(.*\{\{-? *if )(\.[\w.]+ *-?\}\}.*)$`, `${1}not $2`),
	newForm("deleted", `^ *(?:- [^:]+|[\w./-]+(?:: +|=)\S.*|\{\{.*(?:include|toYaml).*)$`, ""),
	newForm("added", `^( +)([\w.]+/[\w-]+|app|owner|stage): .*$`, "$0\n${1}seeded: added"),
	newForm("added", `^( *- "?)([a-z-][\w=.-]*)("?)$`, "$0\n$1${2}x$3"),
	newForm("added", `^( *)(?:containers|serviceAccountName):.*$`, "${1}hostname: seeded\n$0"),
	newForm("added", `^( *)image: .*[^:]$`, "$0\n${1}workingDir: /seeded"),
	newForm("added", `^[A-Z_]+=.*$`, "$0\nSEEDED=added"),
	newForm("filled", `^( *\w*(?:[aA]nnotations|[lL]abels|nodeSelector): +)\{\}$`, `$1{seeded: filled}`),
	newForm("comment", `^( *)[\w-]+:.*$`, "$1# a remark\n$0"),
	newForm("quantity", `^(.*: +"?)(\d+)Gi("?)$`, `${1}«$2*1024»Mi$3`),
	newForm("quantity", `^(.*: +"?)(\d+)Mi("?)$`, `${1}«$2*1024»Ki$3`),
	newForm("quantity", `^(.*cpu: +"?)(\d{3})m("?)$`, `${1}0.$2$3`),
	newForm("quotes", `^(.*\w: +)([a-zA-Z][\w./-]{5,})$`, `$1"$2"`),
	newForm("default", `^( *)containers:$`, "${1}schedulerName: default-scheduler\n$0"),
	newForm("default", `^( *)image: .*[^:]$`, "$0\n${1}terminationMessagePolicy: File"),
}

var arithmetic = regexp.MustCompile(`«(\d+)([+*])(\d+)»`)

func (f form) apply(line string) (lines []string) {
	if f.text == "" {
		return nil
	}
	text := arithmetic.ReplaceAllStringFunc(f.pattern.ReplaceAllString(line, f.text), func(term string) string {
		parts := arithmetic.FindStringSubmatch(term)
		a, _ := strconv.Atoi(parts[1])
		b, _ := strconv.Atoi(parts[3])
		return strconv.Itoa(map[string]int{"+": a + b, "*": a * b}[parts[2]])
	})
	return strings.Split(text, "\n")
}

// edit changes, deletes or adds one line.
type edit struct {
	form, file string
	// index counts from 0. The lines stand in the place of the old one.
	index int
	old   string
	lines []string
	// alone is the state with no other edit.
	alone state
}

func (e *edit) String() string {
	return fmt.Sprintf("%s:%d (%s) %q -> %q", e.file, e.index+1, e.form, e.old, e.lines)
}

// lineAmong gives the number of the edited line once some edits are made. For a deleted one, it is where it stood.
func (e *edit) lineAmong(edits []*edit) int {
	line := e.index + 1
	if len(e.lines) == 2 && e.lines[0] == e.old {
		line++
	}
	for _, other := range edits {
		if other.file == e.file && other.index < e.index {
			line += len(other.lines) - 1
		}
	}
	return line
}

// editsOf gives all that fit a file.
func (s *sample) editsOf(t *testing.T, file string) (edits []*edit) {
	for i, line := range strings.Split(tools.Read(t, s.root, file), "\n") {
		body := strings.TrimLeft(line, " -")
		if strings.HasPrefix(body, "#") || strings.HasPrefix(body, "apiVersion:") || strings.HasPrefix(body, "kind:") {
			continue
		}
		for _, f := range forms {
			if f.pattern.MatchString(line) {
				edits = append(edits, &edit{form: f.name, file: file, index: i, old: line, lines: f.apply(line)})
			}
		}
	}
	return edits
}

// pick draws a file, then a form, then a line. Each third edit is close to the one before, as in a pull request.
func (s *sample) pick(t *testing.T, random *rand.Rand, count int) (picked []*edit) {
	left := map[string][]*edit{}
	for _, file := range slices.Compact(slices.Clone(s.files)) {
		left[file] = s.editsOf(t, file)
	}
	for tries := 0; len(picked) < count && tries < 100*count; tries++ {
		choice := slices.Clone(left[s.files[random.IntN(len(s.files))]])
		if len(picked) > 0 && tries%3 == 0 {
			last := picked[len(picked)-1]
			choice = slices.DeleteFunc(slices.Clone(left[last.file]), func(e *edit) bool { return max(e.index-last.index, last.index-e.index) > 2 })
		}
		name := forms[random.IntN(len(forms))].name
		choice = slices.DeleteFunc(choice, func(e *edit) bool { return e.form != name })
		if len(choice) == 0 {
			continue
		}
		e := choice[random.IntN(len(choice))]
		picked = append(picked, e)
		left[e.file] = slices.DeleteFunc(left[e.file], func(other *edit) bool { return other == e })
	}
	return picked
}

// apply takes edits of different lines.
func (s *sample) apply(t *testing.T, edits []*edit) (undo func()) {
	originals := map[string]string{}
	for _, e := range slices.SortedFunc(slices.Values(edits), func(a, b *edit) int { return b.index - a.index }) {
		text := tools.Read(t, s.root, e.file)
		originals[e.file] = cmp.Or(originals[e.file], text)
		lines := slices.Replace(strings.Split(text, "\n"), e.index, e.index+1, e.lines...)
		tools.Write(t, s.root, e.file, strings.Join(lines, "\n"))
	}
	return func() {
		for file, text := range originals {
			tools.Write(t, s.root, file, text)
		}
	}
}
