package secret

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file tells from its name what a value is. A diff prints values that no finding would, so it looks wider than IsNamedSo.

var (
	wordStart  = lazy.Regexp(`([a-z\d])([A-Z])|[^A-Za-z\d]+`)
	secretWord = lazy.Regexp(`password|passwd|passphrase|requirepass|apikey|(?:secret|token)\b|\b(?:secrets|tokens|credentials?|pass|pwd?|salt)\b|` +
		`\b(?:auth|authorization)$|\b(?:api|access|private|licen[cs]e|encryption|master|signing|shared|app|auth|routing|service|account|psk) key`)
	aboutOne = lazy.Regexp(`^(?:existing|use|create|enable|external|automount|image pull|pull|max|checksum)\b|^(?:proxy|fastcgi|uwsgi|grpc) pass$|` +
		`\b(?:names?|namespaces?|ref|file|path|dir|url|uri|endpoint|host|port|ttl|timeout|interval|expiry|expiration|lifetime|seconds|` +
		`length|size|count|enabled|optional|type|kind|mode|method|policy|header|provider|store|selector|labels?|prefix|audience|issuer|checksum)$`)
	setting = lazy.Regexp(`\b(?:image|tag|repository|registry|digest|version|chart|replicas?|count|cpu|memory|size|storage|port|enabled|policy|type|` +
		`class|name|namespace|interval|timeout|schedule|level|retention|unavailable|available|percentage|seconds|threshold)$`)
	noValue = lazy.Regexp(`(?i)^["']?(?:true|false|yes|no|on|off|null|none|\{\}|\[\]|\$\w+|\$\(\w+\)|\$\{\w+\}|\{\{[^{}"']*\}\}|)["']?[,;]?$`)
)

// hasStem spares most texts the patterns.
func hasStem(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{"pass", "pw", "secret", "token", "cred", "key", "salt", "auth"}, func(stem string) bool { return strings.Contains(text, stem) })
}

// wordsOf gives "db password" for DB_PASSWORD and for dbPassword.
func wordsOf(name string) string {
	return strings.ToLower(strings.TrimSpace(wordStart().ReplaceAllString(name, "$1 $2")))
}

// isNameOfOne reports whether a key, a flag or a variable holds a secret itself, and does not only say where one is.
func isNameOfOne(name string) bool {
	if !hasStem(name) || strings.HasPrefix(name, "checksum") {
		return false
	}
	words := wordsOf(name[strings.LastIndexByte(name, '/')+1:])
	return secretWord().MatchString(words) && !aboutOne().MatchString(words)
}

// nameOf gives what a value is called: its key, the name beside it, the flag before it, or the key of its list.
func nameOf(n *syntax.Node) string {
	holder := n.Parent
	if n.Name() == "value" && holder.Get("name") != nil {
		return holder.Get("name").Str()
	}
	if n.Name() == "value" && holder.Get("op") != nil {
		return holder.Get("path").Str()
	}
	if n.Key != nil {
		return n.Name()
	}
	for item := range holder.Children() {
		if item.Next == n && strings.HasPrefix(item.Str(), "-") && !strings.Contains(item.Str(), "=") && !strings.HasPrefix(n.Str(), "-") {
			return item.Str()
		}
	}
	return holder.Name()
}

// IsCalledOne reports whether the name of a scalar says that it is a secret.
func IsCalledOne(n *syntax.Node) bool {
	if n.Parent == nil || n.Kind == syntax.Bool || isLabel(n) && !isRare(n.Text) {
		return false
	}
	isInHolder := n.Key != nil && secretHolder().MatchString(n.Parent.Name()) && n.Name() != "key" && !aboutOne().MatchString(wordsOf(n.Name()))
	return (isInHolder || isNameOfOne(nameOf(n))) && !noValue().MatchString(n.Text)
}

// isLabel is also true of an entry of a selector.
func isLabel(n *syntax.Node) bool {
	return n.Parent != nil && slices.Contains([]string{"labels", "matchLabels", "selector", "nodeSelector"}, n.Parent.Name())
}

// IsSetting reports whether a scalar is plainly no secret wherever it goes, as a switch, a tag or a count is.
func IsSetting(n *syntax.Node) bool {
	return n.Kind == syntax.Bool || n.Parent != nil && isSetting(nameOf(n), n.Text)
}

func isSetting(name, value string) bool {
	return noValue().MatchString(value) || setting().MatchString(wordsOf(name)) && !strings.Contains(value, "\n")
}
