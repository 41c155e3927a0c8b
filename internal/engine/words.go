package engine

import (
	"iter"
	"strings"
)

// WordsUnder gives the value of each key of a name without parsing, and whether that key starts a line.
// It must miss no way to write one, since a ConfigMap that is not found may be printed though it feeds a Secret.
func WordsUnder(key, text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		hasAlias := false
		for start, after := range occurrences(text, key) {
			value, isKey := strings.CutPrefix(strings.TrimLeft(after, "\"' \t\r\n"), ":")
			if !isKey {
				continue
			}
			word := wordOf(value)
			hasAlias = hasAlias || strings.HasPrefix(word, "*")
			if !yield(word, start == 0 || text[start-1] == '\n') {
				return
			}
		}
		if !hasAlias {
			return
		}
		// An alias may stand for whatever has an anchor.
		for start := range occurrences(text, "&") {
			if !yield(wordOf(text[start:]), true) {
				return
			}
		}
	}
}

// occurrences gives the offset of each, and the text after it.
func occurrences(text, word string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, after, found := strings.Cut(text, word); found; _, after, found = strings.Cut(after, word) {
			if !yield(len(text)-len(after)-len(word), after) {
				return
			}
		}
	}
}

// farthest keeps the work linear.
const farthest = 1024

// wordOf reads the start of a value, past comments, tags, anchors and a block's header.
func wordOf(value string) string {
	value = value[:min(len(value), farthest)]
	for {
		value = strings.TrimLeft(value, " \t\r\n")
		word := firstWord(value)
		switch {
		case word == "":
			return ""
		case value[0] == '#':
			_, value, _ = strings.Cut(value, "\n")
		case strings.IndexByte("!&|>", value[0]) >= 0:
			value = value[len(word):]
		default:
			return word
		}
	}
}
