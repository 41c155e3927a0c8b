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
	secretWord = lazy.Regexp(`password|passwd|passphrase|(?:api|secret|access|private)key|(?:secret|token|pass|pwd)\b|\b(?:secrets|tokens|credentials?|creds?|pw|salt)\b|` +
		`auth$|\b(?:authorization|pat|erlang cookie)$|\b(?:api|access|private|licen[cs]e|encryption|master|signing|shared|app|auth|routing|service|account|psk) key`)
	// variableKey is such as STRIPE_KEY.
	variableKey = lazy.Regexp(`^[A-Z\d_]+_KEY$`)
	aboutOne    = lazy.Regexp(`^(?:existing|use|create|enable|automount|max|checksum)\b|\b(?:pull|external) secrets?$|^(?:proxy|fastcgi|uwsgi|grpc) pass$|(?:bypass|oauth)$|\bpublic key$|` +
		`\b(?:names?|namespaces?|ref|env|file|path|dir|url|uri|endpoint|host|port|ttl|timeout|interval|expiry|expiration|lifetime|seconds|` +
		`length|size|count|enabled|optional|type|kind|mode|method|policy|header|provider|store|selector|labels?|prefix|audience|issuer|checksum)$`)
	setting = lazy.Regexp(`\b(?:image|tag|repository|registry|digest|version|chart|replicas?|count|cpu|memory|size|storage|port|enabled|policy|type|` +
		`class|name|namespace|interval|timeout|schedule|level|retention|unavailable|available|percentage|seconds|threshold|` +
		`hosts?|hostnames?|domain|tz|timezone|issuer|workers|existing claim|existing secret|mount path)$`)
	noValue = lazy.Regexp(`(?i)^["']?(?:true|false|yes|no|on|off|null|none|\{\}|\[\]|(?-i:\$[A-Z_][A-Z\d_]*|\$[a-z_]+)|\$\(\w+\)|\$\{\w+\}|\{\{[^{}"']*\}\}|)["']?[,;]?$`)
)

// hasStem spares most texts the patterns.
func hasStem(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{"pass", "pw", "secret", "token", "cred", "key", "salt", "auth", "_pat", "cookie", "identified"}, func(stem string) bool { return strings.Contains(text, stem) })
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
	return (secretWord().MatchString(words) || variableKey().MatchString(name)) && !aboutOne().MatchString(words)
}

// Scalar is a value with the item before it, if it is in a list.
type Scalar struct{ Node, Previous *syntax.Node }

// name gives what it is called: its key, the name beside it, the flag before it, or the key of its list.
func (s Scalar) name() string {
	n, holder, flag := s.Node, s.Node.Parent, s.Previous.Str()
	switch {
	case n.Name() == "value" && holder.Get("name") != nil:
		return holder.Get("name").Str()
	case n.Name() == "value" && holder.Get("op") != nil:
		return holder.Get("path").Str()
	case n.Key != nil:
		return n.Name()
	case strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && !strings.HasPrefix(n.Str(), "-"):
		return flag
	}
	return holder.Name()
}

// IsCalledOne reports whether its name says that it is a secret.
func (s Scalar) IsCalledOne() bool {
	n := s.Node
	if n.Parent == nil || n.Kind == syntax.Bool || isLabel(n) && !IsRare(n.Text) {
		return false
	}
	isInHolder := n.Key != nil && isHolder(n.Parent.Name()) && n.Name() != "key" && !aboutOne().MatchString(wordsOf(n.Name()))
	return (isInHolder || isNameOfOne(s.name())) && !noValue().MatchString(n.Text)
}

// isLabel is also true of an entry of a selector.
func isLabel(n *syntax.Node) bool {
	return n.Parent != nil && slices.Contains([]string{"labels", "matchLabels", "selector", "nodeSelector"}, n.Parent.Name())
}

// IsSetting reports whether it is plainly no secret wherever it goes, as a switch, a tag or a count is.
func (s Scalar) IsSetting() bool {
	return s.Node.Kind == syntax.Bool || isLabel(s.Node) || s.Node.Parent != nil && isSetting(s.name(), s.Node.Text)
}

func isSetting(name, value string) bool {
	return noValue().MatchString(value) || setting().MatchString(wordsOf(name)) && !strings.Contains(value, "\n")
}
