package gotemplate

import (
	"strconv"

	"github.com/kubetrue/kubetrue/internal/lazy"
)

// TypePattern matches a Go type as the errors of a template name it.
const TypePattern = `[\w.*\[\]]+(?: ?\{\})?`

var parseError = lazy.Regexp(`(?s)^template: \w+:(\d+): (.*)`)

// SplitError takes the parser's error for a template whose name is one word. The line counts from 1, and is 0 where it names none.
func SplitError(err error) (line int, message string) {
	match := parseError().FindStringSubmatch(err.Error())
	if match == nil {
		return 0, err.Error()
	}
	line, _ = strconv.Atoi(match[1]) // it is all digits
	return line, match[2]
}
