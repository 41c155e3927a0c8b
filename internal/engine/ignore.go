package engine

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Directives are the `# kubetrue: ignore` comments of a document.
type Directives struct {
	// lines are in the order of the text.
	lines, whole []directive
}

// directive is one comment. With no rules it stands for all.
type directive struct {
	// start and end bound the line that it is about.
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
	offset := 0
	for line := range strings.Lines(text) {
		start := offset
		offset += len(line)
		verb, rules := parseDirective(line)
		switch verb {
		case "ignore-document":
			found.whole = append(found.whole, directive{rules: rules})
		case "ignore":
			waiting = append(waiting, directive{rules: rules})
		}
		if isBlank(line) || isTemplateComment(line) {
			continue
		}
		for _, d := range waiting {
			found.lines = append(found.lines, directive{start, offset, d.rules})
		}
		waiting = waiting[:0]
	}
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
	first, _ := slices.BinarySearchFunc(d.lines, offset, func(line directive, offset int) int { return line.end - 1 - offset })
	for _, line := range d.lines[first:] {
		if line.start > offset {
			break
		}
		if line.covers(rule) {
			return true
		}
	}
	return slices.ContainsFunc(d.whole, func(whole directive) bool { return whole.covers(rule) })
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
	all := directivesOf(doc).Cover(-1, "")
	for _, o := range w.verdict.objects {
		if all || w.ignores(o.Kind, "", "") {
			count++
		}
	}
	return count
}
