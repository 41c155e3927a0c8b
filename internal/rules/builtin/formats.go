package builtin

import (
	"path"
	"slices"
	"strings"
)

// format is a rule on the text of a value. The ones for names mirror apimachinery's
// regular expressions, which would take longer than all else in a check.
type format struct {
	wanted  string
	matches func(string) bool
}

var (
	dnsLabel = &format{`at most 63 lower-case letters, digits and "-", with a letter or digit at each end`, isLabel}
	// dns1035Label is the name of a Service.
	dns1035Label = &format{`at most 63 lower-case letters, digits and "-", starting with a letter and ending with a letter or digit`, func(s string) bool {
		return isLabel(s) && s[0] >= 'a'
	}}
	subdomain     = &format{`at most 253 lower-case letters, digits, "-" and ".", with a letter or digit at each end of each part`, isSubdomain}
	anyCaseDomain = &format{"a DNS name of at most 63 characters", func(s string) bool { return len(s) <= 63 && isSubdomain(strings.ToLower(s)) }}
	wildcardHost  = &format{`a lower-case DNS name, which may start with "*."`, func(s string) bool {
		return len(s) <= 253 && isSubdomain(strings.TrimPrefix(s, "*."))
	}}
	qualifiedName = &format{`at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end, after an optional DNS name and "/"`, isQualifiedName}
	annotationKey = &format{qualifiedName.wanted, func(s string) bool { return isQualifiedName(s) || isQualifiedName(strings.ToLower(s)) }}
	labelValue    = &format{`at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`, func(s string) bool {
		return s == "" || isNamePart(s)
	}}
	portName = &format{`a port name: at most 15 lower-case letters, digits and single inner "-", with at least one letter`, func(s string) bool {
		return len(s) <= 15 && isLabel(s) && !strings.Contains(s, "--") && strings.Trim(s, "0123456789-") != ""
	}}
	dataKey = &format{`at most 253 letters, digits, "-", "_" and ".", and not start with ".."`, func(s string) bool {
		return len(s) <= 253 && isFileName(s)
	}}
	strictEnvName = &format{`letters, digits, "-", "_" and ".", and not start with a digit`, func(s string) bool {
		return isFileName(s) && classOf[s[0]] != digit
	}}
	envName = &format{`printable ASCII without "="`, func(s string) bool {
		return !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '=' })
	}}
	headerName = &format{`letters, digits and "-"`, func(s string) bool { return s != "" && consistsOf(s, lower|upper|digit|dash) }}
	// pathSegment is the least that any name must be, since it goes into a URL.
	pathSegment = &format{`free of "/" and "%", and not "." or ".."`, func(s string) bool {
		return s != "." && s != ".." && !strings.ContainsAny(s, "/%")
	}}
	noBackstep   = &format{`a path without ".."`, func(s string) bool { return !hasBackstep(s) }}
	absolutePath = &format{"an absolute path", path.IsAbs}
	subPath      = &format{`a relative path without ".."`, func(s string) bool { return !path.IsAbs(s) && !hasBackstep(s) }}
	localPath    = &format{subPath.wanted, func(s string) bool { return subPath.matches(s) && !strings.HasPrefix(s, "..") }}
	domainPath   = &format{`a DNS name, "/" and a path, such as example.com/controller`, func(s string) bool {
		host, rest, _ := strings.Cut(s, "/")
		return isSubdomain(host) && rest != "" && !strings.ContainsFunc(rest, isForbiddenInPath)
	}}
)

const (
	lower = 1 << iota
	upper
	digit
	dash
	punctuation

	nameBytes = lower | upper | digit | dash | punctuation
)

var classOf = func() (table [256]uint8) {
	for c := range 26 {
		table['a'+c], table['A'+c] = lower, upper
	}
	for c := range 10 {
		table['0'+c] = digit
	}
	table['-'], table['_'], table['.'] = dash, punctuation, punctuation
	return table
}()

func consistsOf(s string, classes uint8) bool {
	for i := range len(s) {
		if classOf[s[i]]&classes == 0 {
			return false
		}
	}
	return true
}

func isWord(s string, ends, inner uint8) bool {
	if s == "" {
		return false
	}
	first, last := classOf[s[0]], classOf[s[len(s)-1]]
	return first&ends != 0 && last&ends != 0 && consistsOf(s, ends|inner)
}

func isLabel(s string) bool { return len(s) <= 63 && isWord(s, lower|digit, dash) }

func isNamePart(s string) bool { return len(s) <= 63 && isWord(s, lower|upper|digit, dash|punctuation) }

func isSubdomain(s string) bool {
	for part := range strings.SplitSeq(s, ".") {
		if !isWord(part, lower|digit, dash) {
			return false
		}
	}
	return len(s) <= 253
}

func isQualifiedName(s string) bool {
	if prefix, name, found := strings.Cut(s, "/"); found {
		return isSubdomain(prefix) && isNamePart(name)
	}
	return isNamePart(s)
}

func hasBackstep(s string) bool {
	return strings.Contains(s, "..") && slices.Contains(strings.Split(s, "/"), "..")
}

// allParts reports whether each part between the dots of a name is valid.
func allParts(name string, isValid func(string) bool) bool {
	for part := range strings.SplitSeq(name, ".") {
		if !isValid(part) {
			return false
		}
	}
	return true
}

func isKubernetesDomain(domain string) bool {
	dotted := "." + domain
	return strings.HasSuffix(dotted, ".k8s.io") || strings.HasSuffix(dotted, ".kubernetes.io")
}

func isFileName(s string) bool {
	mayBeFolder := s == "." || strings.HasPrefix(s, "..")
	return s != "" && !mayBeFolder && consistsOf(s, nameBytes)
}

func isForbiddenInPath(r rune) bool {
	return r > '~' || classOf[r] == 0 && !strings.ContainsRune(`/~%!$&'()*+,;=:`, r)
}
