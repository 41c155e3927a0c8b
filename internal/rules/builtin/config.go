package builtin

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
)

const maxData = 1 << 20

func decodedSize(encoded string) int {
	unpadded := strings.TrimRight(encoded, "=\r\n")
	return (len(unpadded) - strings.Count(unpadded, "\n")) * 3 / 4
}

func configMap(root field) {
	size, binary := 0, root.get("binaryData")
	findBinary := binary.value().Finder()
	for entry := range root.get("data").entries() {
		entry.key().is(dataKey).forbiddenIf(findBinary.Get(entry.node.Name()) != nil, "in both data and binaryData")
		size += len(entry.text())
		jsonFile(entry)
	}
	for entry := range binary.entries() {
		entry.key().is(dataKey)
		size += decodedSize(entry.text())
	}
	limitData(size, root.get("data"), binary)
}

func jsonFile(entry field) {
	text := strings.TrimPrefix(entry.text(), "\ufeff")
	if !entry.isString() || !strings.HasSuffix(entry.node.Name(), ".json") || json.Valid([]byte(text)) {
		return
	}
	at, isBroken := jsonFault(text)
	if isBroken && !isMoreThanJSON(text, at) {
		line := 1 + strings.Count(text[:at], "\n")
		entry.subject.Warnf(embeddedJSON, entry.node, "%s holds no JSON: it goes wrong on its line %d", entry.name(), line)
	}
}

// jsonFault finds where a text goes wrong. It takes several values in a row too, as JSON Lines are.
func jsonFault(text string) (at int, isBroken bool) {
	values := json.NewDecoder(strings.NewReader(text))
	for {
		err := values.Decode(new(json.RawMessage))
		if errors.Is(err, io.EOF) {
			return 0, false
		}
		if problem, ok := errors.AsType[*json.SyntaxError](err); ok {
			return min(int(problem.Offset), len(text)), true
		}
		if err != nil {
			return min(int(values.InputOffset()), len(text)), true
		}
	}
}

// isMoreThanJSON reports whether a text goes wrong at a comment or a placeholder, which its reader may well know.
func isMoreThanJSON(text string, at int) bool {
	start := strings.LastIndexByte(text[:max(at-1, 0)], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	isComment := at > 0 && strings.IndexByte("/#", text[at-1]) >= 0
	return isComment || decode.HoldsPlaceholder(line) || strings.HasPrefix(text, "ENC[")
}

func limitData(size int, first, second field) {
	if !first.isSet() {
		first = second
	}
	first.invalidIf(size > maxData, "must have at most 1 MiB of values in all")
}

func secret(root field) {
	data, plain := root.get("data"), root.get("stringData")
	size, findPlain := 0, plain.value().Finder()
	for entry := range data.entries() {
		entry.key().is(dataKey)
		if findPlain.Get(entry.node.Name()) == nil {
			size += decodedSize(entry.text())
		}
	}
	for entry := range plain.entries() {
		entry.key().is(dataKey)
		size += len(entry.text())
		jsonFile(entry)
	}
	limitData(size, data, plain)

	kind := root.get("type")
	has := func(key string) bool { return data.value().Get(key) != nil || findPlain.Get(key) != nil }
	needs := func(present bool, what string) {
		if !present {
			kind.fail(rule.Required, "needs "+what)
		}
	}
	switch kind.text() {
	case "kubernetes.io/tls":
		needs(has("tls.crt") && has("tls.key"), "the keys tls.crt and tls.key")
		keyPair(root)
	case "kubernetes.io/basic-auth":
		needs(has("username") || has("password"), "the key username or password")
	case "kubernetes.io/ssh-auth":
		needs(data.get("ssh-privatekey").isSet() || plain.get("ssh-privatekey").isSet(), "the key ssh-privatekey")
	case "kubernetes.io/service-account-token":
		const key = "kubernetes.io/service-account.name"
		annotations := root.at("metadata", "annotations")
		needs(annotations.get(key).isSet() || annotations.isString(), "the annotation "+key) // a string has a finding of its own
	case "kubernetes.io/dockerconfigjson", "kubernetes.io/dockercfg":
		key := "." + strings.TrimPrefix(kind.text(), "kubernetes.io/")
		needs(has(key), "the key "+key)
		dockerConfig(data.ptr(key), plain.ptr(key))
	}
}

func dockerConfig(encoded, plain field) {
	value, text := plain, []byte(plain.text())
	if !plain.isSet() {
		decoded, err := base64.StdEncoding.DecodeString(encoded.text())
		if err != nil {
			return
		}
		value, text = encoded, decoded
	}
	var object map[string]json.RawMessage
	value.invalidIf(json.Unmarshal(text, &object) != nil, "must hold a JSON object")
}
