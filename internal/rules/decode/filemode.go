package decode

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var fileMode = &rule.Rule{
	Name:    "file-mode",
	Summary: "A file mode is written in octal digits, but read as decimal",
	Problem: "`755` without its leading zero is a decimal number. The fix writes the decimal value, which YAML, JSON and " +
		"Terraform all read alike. `400`, `440` and their like are valid decimals too, so they get a warning with an unsafe fix. " +
		"`420`, `256` and other decimals of common modes get no finding.",
	Server: "Refuses more than 511 with 422, and a string with 400. It stores 400 as the mode 0620.",
	Example: rule.Example{
		Before: rule.PodWith("volumes:", "- name: hooks", "  configMap:", "    name: hooks", "    defaultMode: 755"),
		After:  rule.PodWith("volumes:", "- name: hooks", "  configMap:", "    name: hooks", "    defaultMode: 493"),
	},
}

// isModeField reports whether an integer field holds a file's permissions.
func isModeField(n *syntax.Node, t *schema.Type) bool {
	switch n.Name() {
	case "defaultMode", "default_mode":
		return true
	case "mode":
		return t.Custom == nil || n.Parent.Get("path") != nil
	}
	return false
}

// fileMode returns false for a value that is to be judged as any other integer.
func (w *walker) fileMode(n *syntax.Node, t *schema.Type) bool {
	text := strings.TrimSpace(n.Str())
	octal, err := strconv.ParseUint(strings.TrimPrefix(text, "0o"), 8, 9)
	if err != nil || !t.AllowsNumber(float64(octal)) {
		return false
	}
	meant := strconv.FormatUint(octal, 10)
	decimal, _ := strconv.ParseUint(text, 10, 64)
	hasZero, impossible := text[0] == '0', decimal > 0o777
	doubtful := !hasZero && !impossible && isLikelierOctal(octal, decimal)
	meansOctal := hasZero || impossible || doubtful
	switch {
	case n.Kind == syntax.String && meansOctal:
		w.undecodable(fileMode, n, "%s is a string, and the server wants the mode as a number", named(n)).Replace(rule.SafeIf(!doubtful), meant)
	case n.Kind == syntax.String:
		return false
	case hasZero:
	case impossible && t.Custom == nil:
		f := w.invalid(fileMode, n, "%s is read as decimal, and the highest mode is 511, or 0777", named(n))
		f.Replace(rule.SafeIf(isUsualMode(octal) || octal >= 0o600), meant)
	case impossible || doubtful:
		// A custom resource is stored. Only the Pod that its controller builds from it is refused.
		f := w.Warnf(fileMode, n, "%s is read as decimal, which is the mode %s", named(n), rule.Reveal(n, fmt.Sprintf("%#o", decimal)))
		f.Replace(rule.SafeIf(impossible), meant)
	}
	return true
}

// isLikelierOctal chooses between the two readings of the same digits.
func isLikelierOctal(octal, decimal uint64) bool {
	switch {
	case octal < 0o400:
		return false // the owner could not read the file
	case !isUsualMode(decimal):
		return true
	}
	othersMayRun := octal&0o011 == 0o011 // as in 511, which is the decimal of 0777
	return isUsualMode(octal) && !othersMayRun
}

func isUsualMode(mode uint64) bool {
	const read, write = 4, 2
	owner, group, others := mode>>6, mode>>3&7, mode&7
	rightsShrink := group&^owner == 0 && others&^group == 0
	writesBlind := group&(read|write) == write || others&(read|write) == write
	return owner&read != 0 && rightsShrink && !writesBlind
}
