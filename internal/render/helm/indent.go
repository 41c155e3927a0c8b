package helm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds where the lines of an action were meant to stand.

// block is the entries or items that one action has printed.
type block struct {
	span
	// column is that of its first line.
	column int
	isList bool
	// name is that of the value or the define, in small letters.
	name string
	// around has the maps and lists that are still open at its start, the innermost first.
	around []opening
}

// opening is a key, or the dash of an item, with what has followed it so far.
type opening struct {
	key string
	// column is its own. inner is that of its children, or -1 where it has none yet.
	column, inner int
	holdsList     bool
}

func (t tracing) blockOf(s span) block {
	text := t.response.Outputs[t.output].Text
	lineStart := strings.LastIndexByte(text[:s.start], '\n') + 1
	b := block{span: s, column: s.start - lineStart, isList: isItem(text[s.start:]), around: openingsAt(text[min(t.base, s.start):s.start])}
	if literals := gotemplate.DefineIn(t.Spot(s.piece.Site).Text()); literals != "" {
		b.name = literals[strings.LastIndexByte(literals, '.')+1:]
	}
	for _, read := range s.piece.Reads {
		if len(read.Path) > 0 && !read.IsChart {
			b.name += " " + read.Path[len(read.Path)-1]
		}
	}
	// The schema knows where the chart's own entries belong. A user's may be wrong by themselves.
	if !slices.ContainsFunc(t.readsOf(s.piece), func(v *Value) bool { return v.Given && v.Doc != nil }) {
		b.name += " " + t.Home
	}
	b.name = strings.ToLower(b.name)
	return b
}

func isItem(line string) bool {
	return line == "-" || strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "-\n")
}

// openingsAt reads a text backwards by its indentation alone, since it may be no YAML.
func openingsAt(before string) (around []opening) {
	inner, isInList := -1, false
	for _, line := range slices.Backward(strings.Split(before, "\n")) {
		line, _, _ = strings.Cut(strings.TrimRight(line, " \r"), " #")
		body := strings.TrimLeft(line, " -")
		column, margin := len(line)-len(body), len(line)-len(strings.TrimLeft(line, " "))
		if margin == len(line) || line[margin] == '#' {
			continue
		}
		isOuter := inner < 0 || column < inner || column == inner && isInList
		if key, isOpen := strings.CutSuffix(strings.TrimSpace(body), ":"); isOpen && isOuter {
			around = append(around, opening{key, column, inner, isInList})
		}
		if isOuter && body != "" {
			inner, isInList = column, false
		}
		if isItem(line[margin:]) && (inner < 0 || margin < inner) {
			around = append(around, opening{"-", margin, inner, false})
			inner, isInList = margin, true
		}
	}
	return around
}

// columnUnder gives that at which a block is a child of an opening.
func (b block) columnUnder(o opening) int {
	if o.inner < 0 {
		return o.column + 2
	}
	return o.inner
}

func (b block) isUnder(o opening) bool {
	return b.column > o.column || b.column == o.column && b.isList && o.key != "-"
}

func (b block) fits(o opening) bool { return o.inner < 0 || o.holdsList == b.isList }

// isNamedAfter reports whether the block is such as podLabels, for the key labels.
func (b block) isNamedAfter(o opening) bool {
	key := strings.TrimPrefix(strings.ToLower(o.key), "match")
	return len(key) > 2 && strings.Contains(b.name, key)
}

// home gives the opening that the block was meant for, if anything says so.
func (b block) home() (o opening, isKnown bool) {
	if len(b.around) > 0 && b.around[0].inner < 0 {
		return b.around[0], true
	}
	i := slices.IndexFunc(b.around, func(o opening) bool { return b.isNamedAfter(o) && b.fits(o) })
	if i < 0 {
		return o, false
	}
	return b.around[i], true
}

// endsBefore reports whether the block is all that a key has, and a line at a column has left that key. Its fault is then its own.
func (b block) endsBefore(column int) bool {
	return len(b.around) > 0 && b.around[0].inner < 0 && b.column > b.around[0].column && column < b.around[0].column
}

// isAstray is for a block that YAML has taken, but not as a child of its home.
func (b block) isAstray() bool {
	home, isKnown := b.home()
	i := slices.IndexFunc(b.around, b.isUnder)
	return isKnown && (i < 0 || b.around[i] != home && !b.isNamedAfter(b.around[i]))
}

// columns gives those at which it might belong, the likeliest first.
func (b block) columns(action render.Spot) (columns []int) {
	if home, isKnown := b.home(); isKnown {
		return []int{b.columnUnder(home)}
	}
	for _, o := range b.around {
		if b.fits(o) {
			columns = append(columns, b.columnUnder(o))
		}
	}
	written := action.Start - strings.LastIndexByte(action.File.Text[:action.Start], '\n') - 1
	for _, hint := range []int{written, gotemplate.IndentIn(action.Text())} {
		if i := slices.Index(columns, hint); i > 0 {
			columns = slices.Insert(slices.Delete(columns, i, i+1), 0, hint)
		}
	}
	return columns[:min(len(columns), 2)]
}

// astray gives the block whose place has brought the fault about, if there is one.
func (t tracing) astray() (b block, isFound bool) {
	entry := t.Node
	if entry.IsKey() {
		entry = entry.Parent
	}
	if !t.IsMisplaced || entry.Key == nil {
		return b, false
	}
	found := t.trailOf(entry.Key, true)
	for _, action := range append(found.includes, found.onlyAction()) {
		if action == nil || !t.startsLine(action) {
			continue
		}
		b = t.blockOf(*action)
		depth := len(t.stepsWithin(entry, action))
		isAtTop := depth == 1 || depth == 2 && b.isList && t.Node.IsKey()
		// Without indent, the lines after the first stand further left.
		hasSlipped := t.isRagged(action) && strings.Contains(t.response.Outputs[t.output].Text[action.start:t.base+int(entry.Key.Start)], "\n")
		if hasSlipped || isAtTop && b.isAstray() {
			return b, true
		}
	}
	return b, false
}

// isRagged reports whether the template has moved the first line of what an action printed, and not the last.
func (t tracing) isRagged(s *span) bool {
	text, printed := t.response.Outputs[t.output].Text, strings.TrimRight(s.piece.Printed, " \n")
	first := len(printed) - len(strings.TrimLeft(printed, " \n"))
	return marginAt(text, s.start)-marginAt(printed, first) != marginAt(text, s.end)-marginAt(printed, len(printed))
}

// marginAt gives the indentation of the line around an offset.
func marginAt(text string, offset int) int {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1:]
	return len(line) - len(strings.TrimLeft(line, " "))
}

func (t tracing) startsLine(s *span) bool {
	before := strings.TrimRight(t.response.Outputs[t.output].Text[:s.start], " ")
	return strings.HasSuffix(before, "\n") && s.start >= t.base
}

func (t tracing) atAstray(b block) render.Origin {
	origin := t.atBlock(b)
	switch home, _ := b.home(); {
	case t.isRagged(&b.span):
		origin.Cause = "only the first line of this is indented as it should be"
	case b.isUnder(home):
		origin.Cause = "this is indented too far to lie under " + syntax.Clip(home.key, 60)
	default:
		origin.Cause = "this is indented too little to lie under " + syntax.Clip(home.key, 60)
	}
	return origin
}

// atBlock blames an action for its indentation.
func (t tracing) atBlock(b block) render.Origin {
	origin := t.atAction(b.span)
	origin.IsMisprinted = true
	isPlainText := !t.startsLine(&b.span) && !strings.Contains(b.piece.Printed, "\n") && !writesYAML().MatchString(origin.At.Text())
	if isPlainText {
		origin.Repairs = piping(origin.At, "quote")
	}
	if isPlainText || !isCollection(t.response.Outputs[t.output].Text[b.start:b.end]) {
		return origin
	}
	for _, column := range b.columns(origin.At) {
		if text := indented(origin.At, column); text != origin.At.Text() {
			edit := render.Edit{Spot: origin.At, Text: text}
			if strings.Contains(text, "nindent") && !strings.HasPrefix(origin.At.Text(), "{{-") {
				edit.Text = "{{-" + strings.TrimPrefix(text, "{{")
			}
			description := fmt.Sprint("indent it by ", column)
			origin.Repairs = append(origin.Repairs, render.Repair{At: origin.At, Description: description, Edits: []render.Edit{edit}, Unsafe: true, Rewrites: true})
		}
	}
	return origin
}

// isCollection is false for a text that only happens to have a colon or a line break in it.
func isCollection(printed string) bool {
	lines := strings.Split(printed, "\n")
	first := new(syntax.Parser).YAML(lines[0]).Root
	return first.Type() >= syntax.Map
}

var (
	writesYAML   = lazy.Regexp(`\b(?:toYaml|toJson|include|template|tpl|n?indent)\b`)
	indentCall   = lazy.Regexp(`\bn?indent \d+`)
	templateCall = lazy.Regexp(`^template (".*?") (.+)`)
)

// indented gives the text of an action that starts a new line at a column, or keeps the one that it has to itself.
func indented(action render.Spot, column int) string {
	text := action.Text()
	start, end := gotemplate.Pipeline(text)
	pipeline, function := templateCall().ReplaceAllString(text[start:end], "include $1 $2"), "nindent"
	isAtMargin := strings.HasSuffix(action.File.Text[:action.Start], "\n") && !strings.HasPrefix(text, "{{-")
	if isAtMargin && !strings.Contains(pipeline, "nindent") {
		function = "indent"
	}
	call := fmt.Sprint(function, " ", column)
	if calls := indentCall().FindAllStringIndex(pipeline, -1); calls != nil {
		last := calls[len(calls)-1]
		return text[:start] + pipeline[:last[0]] + call + strings.TrimSuffix(pipeline[last[1]:], " | trim") + text[end:]
	}
	return text[:start] + pipeline + " | " + call + text[end:]
}

// firstOfItsMap gives the block that has set the column of a map or a list, if that is odd, and a later one has the usual column.
func (t tracing) firstOfItsMap(later block, earlier []span) block {
	home, isKnown := later.home()
	if !isKnown || home.inner < 0 || later.column != home.column+2 || home.inner == later.column || home.holdsList && home.inner == home.column {
		return later
	}
	for _, s := range slices.Backward(earlier) {
		if !s.piece.IsAction {
			break
		}
		if b := t.blockOf(s); s.start < s.end && len(b.around) > 0 && b.around[0].inner < 0 {
			return b
		}
	}
	return later
}

// atLostBreak blames the "-}}" that has joined a line of a template to the one before, if an error lies in or right after that.
func (t tracing) atLostBreak(from, to int) (origin render.Origin, isFound bool) {
	text := t.response.Outputs[t.output].Text
	for _, s := range t.follow(t.output, from, to, true).spans {
		file := t.Spot(s.piece.Site).File
		if s.piece.IsAction || s.source > len(file.Text) {
			continue
		}
		before := strings.TrimRight(file.Text[:s.source], " \t\r\n")
		isJoined := strings.TrimLeft(text[strings.LastIndexByte(text[:s.start], '\n')+1:s.start], " ") != ""
		hasLostMargin := !isJoined && s.start > t.base && !strings.HasSuffix(text[:s.start], " ") && strings.HasSuffix(file.Text[:s.source], " ")
		if (isJoined || hasLostMargin) && strings.HasSuffix(before, " -}}") && strings.Contains(file.Text[len(before):s.source], "\n") {
			origin.At = render.Spot{File: file, Start: strings.LastIndex(before, "{{"), End: len(before)}
			origin.IsMisprinted, origin.Cause = true, `the "-" at the end of this takes away the start of the next line`
			dash := render.Edit{Spot: render.Spot{File: file, Start: len(before) - len("-}}"), End: len(before) - len("}}")}}
			origin.Repairs = []render.Repair{{At: origin.At, Description: `take that "-" away`, Edits: []render.Edit{dash}, Unsafe: true, Rewrites: true}}
			return origin, true
		}
	}
	return origin, false
}
