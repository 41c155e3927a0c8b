package edit

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// layout is how the entries of one map are written, so that new ones can look the same.
type layout struct {
	plan *Plan
	// block has no braces. Else, spread has an entry to a line.
	block, spread bool
	quotesKeys    bool
	// indent comes before each entry, and step is one level more.
	indent, step string
	// space follows a colon or a comma.
	space, lineBreak string
}

// takesBlock reports whether a map's new entries are in block style. An empty one follows the map around it.
func takesBlock(parent *syntax.Node) bool {
	if parent.First == nil && parent.Key != nil {
		return parent.Parent.Style == syntax.Block
	}
	return parent.Style == syntax.Block
}

func (p *Plan) layoutOf(parent *syntax.Node) layout {
	text := p.doc.Text
	l := layout{plan: p, block: takesBlock(parent), quotesKeys: p.doc.JSON, step: "  ", space: " ", lineBreak: "\n"}
	if strings.Contains(text, "\r\n") {
		l.lineBreak = "\r\n"
	}
	model := parent
	if parent.First == nil && parent.Key != nil {
		model = parent.Parent
	}
	if model.First == nil {
		return l
	}
	first := model.First
	start := int(entryStart(first))
	if model.Style == syntax.Block {
		start = int(model.Start) // a merge may have brought the first entry from elsewhere
	}
	l.spread = l.block || startsLine(text, start)
	l.indent = indentAt(text, start)
	l.quotesKeys = l.quotesKeys || !l.block && first.Key.Style == syntax.DoubleQuoted
	if l.quotesKeys && first.Start == first.Key.End+1 {
		l.space = ""
	}
	step, isDeeper := strings.CutPrefix(l.indent, outerIndent(text, model))
	if isDeeper && step != "" && l.spread {
		l.step = step
	}
	if model != parent {
		l.indent += l.step
	}
	return l
}

func startsLine(text string, i int) bool { return strings.TrimSpace(text[lineStart(text, i):i]) == "" }

// indentAt gives the white space that reaches as far as an offset does on its line.
func indentAt(text string, i int) string {
	before := strings.TrimPrefix(text[lineStart(text, i):i], "\ufeff")
	if strings.TrimSpace(before) == "" {
		return before
	}
	return strings.Repeat(" ", len(before))
}

// lineIndent gives the white space that an offset's line starts with.
func lineIndent(text string, i int) string {
	start := lineStart(text, i)
	return text[start:skipAny(text, start, " \t")]
}

func outerIndent(text string, n *syntax.Node) string {
	if n.Style == syntax.Block && n.Key != nil {
		return indentAt(text, int(n.Key.Lead))
	}
	if n.Style == syntax.Block {
		return indentAt(text, int(n.Start))
	}
	return lineIndent(text, int(n.Start))
}

func (l layout) inner() layout {
	l.indent += l.step
	return l
}

func (l layout) separator() string {
	switch {
	case l.block:
		return l.lineBreak + l.indent
	case l.spread:
		return "," + l.lineBreak + l.indent
	}
	return "," + l.space
}

func (l layout) braces(entries string) string {
	if !l.spread {
		return "{" + entries + "}"
	}
	return "{" + l.lineBreak + l.indent + entries + l.lineBreak + strings.TrimSuffix(l.indent, l.step) + "}"
}

// afterLine puts entries on the lines after the one that has an offset.
// The text is kept up to end, where it may have no line break.
func (l layout) afterLine(offset, end int, entries string) Edit {
	text := l.plan.doc.Text
	next := strings.IndexByte(text[offset:max(offset, end)], '\n')
	if next < 0 {
		at := end
		if offset > end {
			at = len(text)
		}
		return Edit{at, at, l.lineBreak + l.indent + entries}
	}
	at := offset + next + 1
	return Edit{at, at, l.indent + entries + l.lineBreak}
}

// entries writes those of an addition, from the first key to the last value.
func (l layout) entries(a *addition) string {
	texts := make([]string, len(a.entries))
	for i, entry := range a.entries {
		texts[i] = l.entry(entry)
	}
	return strings.Join(texts, l.separator())
}

func (l layout) entry(a *addition) string {
	switch {
	case a.moved != nil:
		return l.moved(a.moved, a.key)
	case a.json != "":
		return l.key(a.key) + l.value(new(syntax.Parser).JSON(a.json).Root)
	}
	return l.key(a.key) + l.nested(l.inner().entries(a))
}

func (l layout) key(name string) string { return l.text(name) + ":" }

// text leaves out the quotes where YAML reads the same without them.
func (l layout) text(text string) string {
	isPlain := text != "" && text[0] != '-' && !strings.ContainsFunc(text, needsQuotes) && syntax.Resolve(text) == syntax.String
	if isPlain && !l.quotesKeys {
		return text
	}
	return syntax.Quote(text)
}

// nested writes what follows the colon of a map whose entries are in the inner layout.
func (l layout) nested(entries string) string {
	if l.block {
		return l.inner().separator() + entries
	}
	return l.space + l.inner().braces(entries)
}

// value writes what follows the colon of a new value.
func (l layout) value(n *syntax.Node) string {
	isListOfMaps := n.Kind == syntax.List && n.First.Len() > 0 && n.First.Kind == syntax.Map
	switch {
	case n.Kind == syntax.String:
		return l.space + l.text(n.Text)
	case isListOfMaps && l.block:
		return l.items(n)
	case n.Kind != syntax.Map || n.First == nil:
		return l.space + n.JSON()
	}
	var entries []string
	for entry := range n.Children() {
		entries = append(entries, l.key(entry.Name())+l.inner().value(entry))
	}
	return l.nested(strings.Join(entries, l.inner().separator()))
}

// items writes a new list of maps, with a dash before each.
func (l layout) items(list *syntax.Node) (text string) {
	within := l
	within.step = "  "
	for item := range list.Children() {
		text += l.separator() + "- " + strings.TrimLeft(within.value(item), whiteSpace)
	}
	return text
}

// moved writes an entry as its author did, as far as its new place allows.
func (l layout) moved(entry *syntax.Node, key string) string {
	doc := l.plan.doc
	start, end := l.plan.wholeSpan(entry)
	name := doc.Text[entry.Key.Lead:entry.Key.End] + ":"
	if key != entry.Name() {
		name = l.key(key)
	}
	fromBlock := entry.Parent.Style == syntax.Block
	switch {
	case fromBlock && l.block:
		text := doc.Text[start:entry.Key.Lead] + strings.TrimSuffix(name, ":") + doc.Text[entry.Key.End:end]
		return l.reindent(text, indentAt(doc.Text, int(entry.Key.Lead)))
	case entry.Style == syntax.Block, fromBlock && entry.Style == syntax.Plain && entry.Kind == syntax.String, entry.Lead == entry.End:
		return name + l.value(entry)
	}
	return name + l.space + l.reindent(doc.Text[entry.Lead:entry.End], lineIndent(doc.Text, int(entry.Key.Lead)))
}

// reindent shifts all lines but the first.
func (l layout) reindent(text, from string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines[1:] {
		rest, isIndented := strings.CutPrefix(line, from)
		if isIndented && strings.TrimSuffix(rest, "\r") != "" {
			lines[i+1] = l.indent + rest
		}
	}
	return strings.Join(lines, "\n")
}
