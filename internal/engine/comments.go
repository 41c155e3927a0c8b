package engine

import (
	"slices"
	"strings"
)

// This file reads the `# kubetrue: ignore` comments of a text.

// Directives are those of one text.
type Directives struct {
	// All has each comment, also one that is about nothing.
	All []Comment
	// Both are in the order of the text.
	lines, documents []directive
}

// Comment is one as it is written. With no rules it stands for all.
type Comment struct {
	// Line counts from 1, and Offset is that of the word "kubetrue".
	Line, Offset int
	Rules        []string
}

// directive is a comment with the bounds of the line or the document that it is about.
type directive struct {
	Comment
	start, end int
}

const directiveMark = "kubetrue:"

func (c Comment) covers(rule string) bool {
	return len(c.Rules) == 0 || slices.Contains(c.Rules, rule)
}

// ReadDirectives finds those of a text.
func ReadDirectives(text string) (found Directives) {
	if !HasDirective(text) {
		return found
	}
	// waiting holds the comments that are about the next line that is no comment, which may be their own.
	var waiting []Comment
	// The same for the document that starts at an offset. Comments alone make none.
	var whole []Comment
	number, offset, documentStart, hasContent := 0, 0, 0, false
	endDocument := func(end int) {
		for _, c := range whole {
			found.documents = append(found.documents, directive{c, documentStart, end})
		}
		whole, documentStart, hasContent = nil, end, false
	}
	for line := range strings.Lines(text) {
		start := offset
		offset += len(line)
		number++
		isSeparator := strings.HasPrefix(line, "---")
		if isSeparator && hasContent {
			endDocument(start)
		}
		verb, rules := parseDirective(line)
		comment := Comment{Line: number, Offset: start + strings.Index(line, directiveMark), Rules: rules}
		switch verb {
		case "ignore-document":
			found.All, whole = append(found.All, comment), append(whole, comment)
		case "ignore":
			found.All, waiting = append(found.All, comment), append(waiting, comment)
		}
		if isBlank(line) || isTemplateComment(line) {
			continue
		}
		hasContent = hasContent || !isSeparator && !strings.HasPrefix(line, "{{")
		for _, c := range waiting {
			found.lines = append(found.lines, directive{c, start, offset})
		}
		waiting = waiting[:0]
	}
	endDocument(len(text) + 1)
	return found
}

func isTemplateComment(line string) bool {
	return strings.HasPrefix(strings.TrimLeft(line, " \t{-"), "/*")
}

// HasDirective reports whether a text may have one. It looks only at the comments, since it runs on every document.
func HasDirective(text string) bool {
	if strings.IndexByte(text, '*') >= 0 && strings.Contains(text, "/* kubetrue:") {
		return true
	}
	for {
		_, comment, found := strings.Cut(text, "#")
		if !found {
			return false
		}
		if strings.HasPrefix(strings.TrimLeft(comment, " \t"), directiveMark) {
			return true
		}
		text = comment
	}
}

func parseDirective(line string) (verb string, rules []string) {
	before, rest, _ := strings.Cut(line, directiveMark)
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

// Covering gives the lines of the comments that switch a rule off at an offset.
func (d Directives) Covering(offset int, rule string) []int {
	return append(covering(d.lines, offset, rule), covering(d.documents, offset, rule)...)
}

func covering(directives []directive, offset int, rule string) (lines []int) {
	first, _ := slices.BinarySearchFunc(directives, offset, func(d directive, offset int) int { return d.end - 1 - offset })
	for _, d := range directives[first:] {
		if d.start > offset {
			break
		}
		if d.covers(rule) {
			lines = append(lines, d.Line)
		}
	}
	return lines
}
