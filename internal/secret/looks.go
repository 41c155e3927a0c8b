package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds what looks like a password within a text, such as an argument or a configuration file.

var (
	assignment = lazy.Regexp(`([A-Za-z][\w.-]*)(?:\\?["']?\]?[ \t]*[:=]>?[ \t]*|>)|(?:^[ \t]*|\B-+)([A-Za-z][\w.-]*)[ \t]+`)
	// paired matches a name and a value that stand side by side, in a flow map, XML, a call or SQL.
	paired     = lazy.Regexp(`(?i)\b(?:name|key)["']?\s*[:=]\s*["']?([\w.-]+)["']?,?\s*["']?value["']?\s*[:=]\s*|\(["']([\w.-]+)["'],\s*|\b(?:password|identified\s+(?:with\s+\w+\s+)?by)\s+'`)
	closed     = lazy.Regexp(`^("(?:[^"\\]|\\.)*"|true|false|null|\{\}|\[\])(?:[,}]|\s*$)`)
	entry      = lazy.Regexp(`^([\s-]*["']?([\w./-]+)["']?[ \t]*[:=](?:[ \t]+|$)|[\s-]*)(.*)$`)
	credential = lazy.Regexp(`://[^/\s@:]*:(\S+)@|\b\w+:([^\s@]+)@(?:tcp|unix)\(|\b(?:Bearer|Basic) ([a-z]*[A-Z\d][\w.~+/=-]{5,})|` +
		`https?://([^/\s@:]+)@|\bmysql\w*\b.* -p(\S+)|\b(?:curl|wget)\b.* (?:-u|--user)[ =]\S*?:(\S+)|\b(?:redis|valkey)-cli\b.* -a (\S+)|sshpass -p ?(\S+)|` +
		`hooks\.slack\.com/(\S+)|/api/webhooks/(\S+)|(\$(?:2[aby]|apr1|[156]|argon2\w+)\$\S+)|` +
		`\b((?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(?:live|test)_|sk-|hvs\.|AGE-SECRET-KEY-|A[KS]IA|AIza|eyJ)[\w.-]{16,})`)
)

// credentialMarks spare most lines that pattern.
var credentialMarks = []string{"@", "$", "Bearer ", "Basic ", "hooks", "mysql", "curl", "wget", "-cli", "sshpass", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "glpat-", "xox", "k_live_", "k_test_", "sk-", "hvs.", "AGE-", "IA", "AIza", "eyJ"}

// MaskLooks hides all in a text that looks like a password, line for line.
func MaskLooks(text string) string {
	var out strings.Builder
	var block secretBlock
	for line := range strings.Lines(text) {
		body := strings.TrimRight(line, "\r\n")
		if block.holds(body) {
			MaskLines(&out, line, " \t")
			continue
		}
		out.WriteString(Merge(looksIn(body)...).Mask(body) + line[len(body):])
	}
	return out.String()
}

// secretBlock follows the lines of a text, for the secrets that an earlier line announces.
type secretBlock struct {
	isInKey, isAfterName bool
	// margin is one more than the column of the secret's key, or 0.
	margin int
}

func (b *secretBlock) holds(line string) bool {
	column := len(line) - len(strings.TrimLeft(line, " \t"))
	if b.isInKey || strings.Contains(line, "PRIVATE KEY") && strings.Contains(line, "-----BEGIN") {
		b.isInKey = !strings.Contains(line, "-----END")
		return true
	}
	if b.margin > 0 && (column >= b.margin || column == len(line)) {
		return true
	}
	if !b.isAfterName && !hasStem(line) {
		b.margin = 0
		return false
	}
	parts := entry().FindStringSubmatch(line)
	key, value := parts[2], strings.Trim(parts[3], `"', `)
	isValue := b.isAfterName && key == "value"
	b.isAfterName, b.margin = key == "name" && isNameOfOne(value), 0
	opensBlock := strings.HasPrefix(value, "|") || strings.HasPrefix(value, ">") || value == ""
	if opensBlock && (isValue || isNameOfOne(key)) {
		b.margin = column + 1
	}
	return isValue
}

func looksIn(line string) (ranges []Range) {
	ranges = Logins(line)
	if hasStem(line) {
		ranges = slices.Concat(ranges, assigned(line, assignment()), assigned(line, paired()), afterName(line))
	}
	if slices.ContainsFunc(credentialMarks, func(mark string) bool { return strings.Contains(line, mark) }) {
		for _, match := range credential().FindAllStringSubmatchIndex(line, -1) {
			for group := 2; group < len(match); group += 2 {
				ranges = append(ranges, Range{match[group], match[group+1]})
			}
		}
	}
	offset := 0
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r > 'z' || !isLetter(byte(r)) && !strings.ContainsRune("+/_-", r) }) {
		offset += strings.Index(line[offset:], word) + len(word)
		if looksRandom(word) {
			ranges = append(ranges, Range{offset - len(word), offset})
		}
	}
	return ranges
}

// assigned gives what follows each name of a secret. Without quotes, nothing says where that ends. A match without a name is one.
func assigned(line string, pattern *regexp.Regexp) (ranges []Range) {
	for _, match := range pattern.FindAllStringSubmatchIndex(line, -1) {
		start, end, value := max(match[2], match[4]), max(match[3], match[5]), line[match[1]:]
		if start >= 0 && !isNameOfOne(line[start:end]) {
			continue
		}
		if parts := closed().FindStringSubmatch(value); parts != nil {
			value = parts[1]
		}
		if !noValue().MatchString(strings.TrimSpace(value)) {
			ranges = append(ranges, Range{match[1], match[1] + len(value)})
		}
		if match[1]+len(value) == len(line) {
			break
		}
	}
	return ranges
}

// afterName finds the rare words that follow the name of a secret, as in .netrc or a Dockerfile. Prose has common ones there.
func afterName(line string) (ranges []Range) {
	offset, previous := 0, ""
	for word := range strings.FieldsSeq(line) {
		offset += strings.Index(line[offset:], word) + len(word)
		if isNameOfOne(previous) && keyName().MatchString(previous) && IsRare(strings.TrimRight(word, ".,;")) && !noValue().MatchString(word) {
			ranges = append(ranges, Range{offset - len(word), offset})
		}
		previous = word
	}
	return ranges
}

// looksRandom reports whether small letters, capitals and digits take turns as in no name. A certificate is longer, and public.
func looksRandom(word string) bool {
	const shortest, longest = 20, 128
	if len(word) < shortest || len(word) > longest {
		return false
	}
	seen, turns, last := map[int]bool{}, 0, 0
	for _, r := range word {
		class := slices.Index([]bool{unicode.IsLower(r), unicode.IsUpper(r), unicode.IsDigit(r)}, true)
		if class != last {
			turns++
		}
		seen[class], last = true, class
	}
	return seen[0] && seen[1] && seen[2] && turns*2 >= len(word)
}

// MaskSettings hides the value on each line of a text that may go anywhere, unless it is plainly a mere setting.
func MaskSettings(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		body := strings.TrimRight(line, "\r\n")
		parts := entry().FindStringSubmatch(body)
		lead, key, value := parts[1], parts[2], parts[3]
		switch {
		case value == "" && strings.Contains(lead, "="):
			MaskLines(&out, line, " \t") // the end of some base64
		case isSetting(key, value):
			out.WriteString(line)
		default:
			out.WriteString(lead + syntax.Hidden + line[len(body):])
		}
	}
	return out.String()
}
