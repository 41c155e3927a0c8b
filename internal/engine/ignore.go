package engine

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// directive is a `# kubetrue: ignore` comment. With no rules it stands for all.
type directive struct {
	// start and end bound the line that it is about.
	start, end int
	rules      []string
}

func (d directive) covers(rule string) bool {
	return len(d.rules) == 0 || slices.Contains(d.rules, rule)
}

// directives finds those for single lines, in order, and those for the whole document.
func directives(text string) (lines, whole []directive) {
	// above holds the comments on lines of their own, which are about the next line that is no comment.
	var above []directive
	offset := 0
	for line := range strings.Lines(text) {
		start := offset
		offset += len(line)
		body := strings.TrimSpace(line)
		if d, document, found := parseDirective(line); found && document {
			whole = append(whole, d)
		} else if found {
			above = append(above, d)
		}
		if body != "" && body[0] != '#' {
			for _, d := range above {
				lines = append(lines, directive{start, offset, d.rules})
			}
			above = above[:0]
		}
	}
	return lines, whole
}

func parseDirective(line string) (d directive, document, found bool) {
	before, rest, _ := strings.Cut(line, "kubetrue:")
	rest, _, _ = strings.Cut(rest, " --") // a reason may follow
	words := strings.FieldsFunc(rest, func(r rune) bool { return r == ',' || r <= ' ' })
	if !strings.HasSuffix(strings.TrimSpace(before), "#") || len(words) == 0 {
		return d, false, false
	}
	document = words[0] == "ignore-document"
	return directive{rules: words[1:]}, document, document || words[0] == "ignore"
}

func (w *worker) dropIgnored(doc *syntax.Document) {
	var lines, whole []directive
	if !doc.JSON && strings.Contains(doc.Text, "kubetrue:") {
		lines, whole = directives(doc.Text)
	} else if w.Ignore == nil {
		return
	}
	onLine := func(offset int, rule string) bool {
		i, _ := slices.BinarySearchFunc(lines, offset, func(d directive, offset int) int { return d.end - 1 - offset })
		for ; i < len(lines) && lines[i].start <= offset; i++ {
			if lines[i].covers(rule) {
				return true
			}
		}
		return false
	}
	w.verdict.faults = slices.DeleteFunc(w.verdict.faults, func(f fault) bool {
		start, _ := f.extent(doc)
		return onLine(start, f.Rule.Name) || f.Node.Key != nil && onLine(int(f.Node.Key.Start), f.Rule.Name) ||
			slices.ContainsFunc(whole, func(d directive) bool { return d.covers(f.Rule.Name) }) ||
			w.Ignore != nil && w.Ignore(w.in.Name, f.object.Kind, f.path(doc), f.Rule.Name)
	})
}
