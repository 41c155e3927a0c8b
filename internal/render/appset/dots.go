package appset

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
)

// This file turns the tags of the old dialect into Go's.

var (
	oldTag     = lazy.Regexp(`\{\{ *[A-Za-z_][\w./-]*(?:\[\d+\])? *\}\}`)
	identifier = lazy.Regexp(`^[A-Za-z_]\w*$`)
	segment    = lazy.Regexp(`^(.*path)\[(\d+)\]$`)
	// literal matches a string or a comment within an action, in which a tag is only text.
	literal = lazy.Regexp("(?s)\\{\\{-? *(?:`[^`]*`|\"(?:[^\"\\\\]|\\\\.)*\"|/\\*.*?\\*/)")
)

// goWords stand alone in an action of Go's.
var goWords = []string{"end", "else", "break", "continue", "true", "false", "nil", "now", "uuidv4", "list", "dict", "print", "println"}

func firstKey(tag string) string {
	name := tagName(tag)
	return name[:strings.IndexAny(name+".", "./-[")]
}

func dotlessTags(text string) (tags []span) {
	code := literal().ReplaceAllStringFunc(text, func(quoted string) string { return strings.Repeat(" ", len(quoted)) })
	for _, at := range oldTag().FindAllStringIndex(code, -1) {
		if tag := (span{at[0], at[1]}); !slices.Contains(goWords, tagName(tag.of(text))) {
			tags = append(tags, tag)
		}
	}
	return tags
}

// withoutDot offers to rewrite all such tags of the set, since it fails as long as one is left.
// That is a guess: goTemplate may be the mistake, or a tag be meant for another tool.
func (e *Expansion) withoutDot(template *datum, tag span, rows []row) error {
	failure := stopWithin(render.Broken, template, tag, "with goTemplate, a parameter needs a dot before its name, as in {{.name}}")
	if len(rows) > 0 && !slices.ContainsFunc(rows, func(r row) bool { return r.has(tag.of(template.text)) }) {
		failure.Message = "with goTemplate, this is a call of a function that does not exist; text for another tool needs quotes, as in {{`{{name}}`}}"
		return failure
	}
	repair := render.Repair{At: failure.At, Description: "write the set's parameters as Go does", Unsafe: true}
	for _, text := range templatesIn(e.spec) {
		for _, at := range dotlessTags(text.text) {
			old := at.of(text.text)
			// Only a parameter that is known may be put into the values of another tool.
			if isKnown := slices.ContainsFunc(rows, func(r row) bool { return r.has(old) }); isKnown || !isCarried(text) {
				repair.Edits = append(repair.Edits, text.editsInPlace(edit.Edit{Start: at.start, End: at.end, Text: e.withDot(old)})...)
			}
		}
	}
	if repair.Edits != nil {
		failure.Repairs = []render.Repair{repair}
	}
	return failure
}

func (r row) has(tag string) bool {
	key, _, _ := strings.Cut(tagName(tag), ".")
	return r.parameters.get(key) != nil || r.parameters.get(firstKey(tag)) != nil
}

// isCarried reports whether a string may be a template of Helm's, or of what that deploys.
func isCarried(d *datum) bool {
	for n := d.written.Node; n != nil; n = n.Parent {
		if slices.Contains([]string{"valuesObject", "parameters", "patches", "annotations", "templatePatch"}, n.Name()) {
			return true
		}
	}
	return d.name() == "values"
}

// withDot keeps the spaces in a tag. It quotes with backticks, which need no escape in any of YAML's styles.
func (e *Expansion) withDot(tag string) string {
	name := tagName(tag)
	spell := func(expression string) string { return strings.Replace(tag, name, expression, 1) }
	if found := segment().FindStringSubmatch(name); found != nil {
		return spell("index ." + found[1] + ".segments " + found[2])
	}
	if e.isFolderPath(name) {
		return spell("." + name + ".path")
	}
	keys := strings.Split(name, ".")
	// The key of a label or an annotation may have dots itself.
	if len(keys) > 2 && keys[0] == "metadata" {
		keys = []string{keys[0], keys[1], strings.Join(keys[2:], ".")}
	}
	odd := slices.IndexFunc(keys, func(key string) bool { return !identifier().MatchString(key) })
	if odd < 0 {
		return spell("." + name)
	}
	return spell("index ." + strings.Join(keys[:odd], ".") + " `" + strings.Join(keys[odd:], "` `") + "`")
}

// isFolderPath reports whether a name is a git generator's path, which in Go's dialect is a map.
func (e *Expansion) isFolderPath(name string) bool {
	for d := range e.spec.get("generators").all() {
		if d.name() == "git" && strings.TrimPrefix(d.get("pathParamPrefix").str()+".path", ".") == name {
			return true
		}
	}
	return false
}
