package engine

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Directives are the `# kubetrue: ignore` comments of a text.
type Directives struct {
	// Both are in the order of the text.
	lines, documents []directive
}

// directive is one comment. With no rules it stands for all.
type directive struct {
	// start and end bound the line or the document that it is about.
	start, end int
	rules      []string
}

func (d directive) covers(rule string) bool {
	return len(d.rules) == 0 || slices.Contains(d.rules, rule)
}

// ReadDirectives finds those of a text.
func ReadDirectives(text string) (found Directives) {
	if !hasDirective(text) {
		return found
	}
	// waiting holds the comments that are about the next line that is no comment, which may be their own.
	var waiting []directive
	// The same for the document that starts at an offset. Comments alone make none.
	var whole []directive
	offset, documentStart, hasContent := 0, 0, false
	endDocument := func(end int) {
		for _, d := range whole {
			found.documents = append(found.documents, directive{documentStart, end, d.rules})
		}
		whole, documentStart, hasContent = nil, end, false
	}
	for line := range strings.Lines(text) {
		start := offset
		offset += len(line)
		isSeparator := strings.HasPrefix(line, "---")
		if isSeparator && hasContent {
			endDocument(start)
		}
		verb, rules := parseDirective(line)
		switch verb {
		case "ignore-document":
			whole = append(whole, directive{rules: rules})
		case "ignore":
			waiting = append(waiting, directive{rules: rules})
		}
		if isBlank(line) || isTemplateComment(line) {
			continue
		}
		hasContent = hasContent || !isSeparator && !strings.HasPrefix(line, "{{")
		for _, d := range waiting {
			found.lines = append(found.lines, directive{start, offset, d.rules})
		}
		waiting = waiting[:0]
	}
	endDocument(len(text) + 1)
	return found
}

func isTemplateComment(line string) bool {
	return strings.HasPrefix(strings.TrimLeft(line, " \t{-"), "/*")
}

// hasDirective looks only at the comments, since it runs on every document.
func hasDirective(text string) bool {
	if strings.IndexByte(text, '*') >= 0 && strings.Contains(text, "/* kubetrue:") {
		return true
	}
	for {
		_, comment, found := strings.Cut(text, "#")
		if !found {
			return false
		}
		if strings.HasPrefix(strings.TrimLeft(comment, " \t"), "kubetrue:") {
			return true
		}
		text = comment
	}
}

func parseDirective(line string) (verb string, rules []string) {
	before, rest, _ := strings.Cut(line, "kubetrue:")
	rest, _, _ = strings.Cut(rest, " --") // a reason may follow
	rest, _, _ = strings.Cut(rest, "*/")
	before = strings.TrimSpace(before)
	isComment := strings.HasSuffix(before, "#") || strings.HasSuffix(before, "/*") && strings.Contains(before, "{{")
	words := strings.FieldsFunc(rest, func(r rune) bool { return r == ',' || r <= ' ' })
	if !isComment || len(words) == 0 {
		return "", nil
	}
	return words[0], words[1:]
}

// Cover reports whether a rule is switched off at an offset.
func (d Directives) Cover(offset int, rule string) bool {
	return cover(d.lines, offset, rule) || cover(d.documents, offset, rule)
}

func cover(directives []directive, offset int, rule string) bool {
	first, _ := slices.BinarySearchFunc(directives, offset, func(d directive, offset int) int { return d.end - 1 - offset })
	for _, d := range directives[first:] {
		if d.start > offset {
			break
		}
		if d.covers(rule) {
			return true
		}
	}
	return false
}

func directivesOf(doc *syntax.Document) Directives {
	if doc.JSON {
		return Directives{}
	}
	return ReadDirectives(doc.Text)
}

func (w *worker) dropIgnored(doc *syntax.Document) {
	v, directives := &w.verdict, directivesOf(doc)
	v.Faults = slices.DeleteFunc(v.Faults, func(f rule.Fault) bool {
		start, _ := doc.Extent(f.Node)
		switch {
		case directives.Cover(start, f.Rule.Name):
			return true
		case f.Node.Key != nil && directives.Cover(int(f.Node.Key.Start), f.Rule.Name):
			return true
		}
		return w.Ignore != nil && w.Ignore(w.in.Name, v.objectOf(&f).Kind, v.pathOf(doc, &f), f.Rule.Name)
	})
}

func (w *worker) ignores(kind, path, rule string) bool {
	return w.Ignore != nil && w.Ignore(w.in.Name, kind, path, rule)
}

// countIgnored counts the objects for which every rule is switched off.
func (w *worker) countIgnored(doc *syntax.Document) (count int) {
	all := cover(directivesOf(doc).documents, 0, "")
	for _, o := range w.verdict.objects {
		if all || w.ignores(o.Kind, "", "") {
			count++
		}
	}
	return count
}
