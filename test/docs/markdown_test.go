package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/tools"
)

func pages(t *testing.T) []string {
	top, _ := filepath.Glob(filepath.Join(tools.Root(t), "*.md"))
	manual, _ := filepath.Glob(filepath.Join(tools.Root(t), "docs", "*.md"))
	return append(top, manual...)
}

// example is a block of commands, or one in a table. Output has the lines that the page shows of what it prints.
type example struct{ commands, output []string }

func (e example) mentions(text string) bool {
	return strings.Contains(strings.Join(e.commands, "\n"), text)
}

var (
	block   = regexp.MustCompile("(?s)```(sh|console)\n(.*?)```")
	inTable = regexp.MustCompile("\\| `(kubetrue [^`]+)`")
	comment = regexp.MustCompile(` +# .*`)
)

func examplesIn(page string) (examples []example) {
	for _, match := range block.FindAllStringSubmatch(page, -1) {
		text := strings.ReplaceAll(comment.ReplaceAllString(match[2], ""), "\\\n", "")
		lines := strings.Split(strings.TrimSpace(text), "\n")
		if match[1] == "console" {
			examples = append(examples, example{commands: []string{strings.TrimPrefix(lines[0], "$ ")}, output: lines[1:]})
		} else {
			examples = append(examples, example{commands: lines})
		}
	}
	for _, match := range inTable.FindAllStringSubmatch(page, -1) {
		examples = append(examples, example{commands: match[1:]})
	}
	return examples
}

var (
	link        = regexp.MustCompile(`\]\(([^:)#]*)#?([^:)]*)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^a-z0-9 -]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(tools.Read(t, page), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchorsIn(tools.Read(t, target)), anchor) {
				t.Errorf("%s: %s has no heading %q", page, target, anchor)
			}
		}
	}
}

func anchorsIn(page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
