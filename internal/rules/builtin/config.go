package builtin

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

const maxData = 1 << 20

func decodedSize(encoded string) int {
	return (len(strings.TrimRight(encoded, "=\r\n")) - strings.Count(strings.TrimRight(encoded, "=\r\n"), "\n")) * 3 / 4
}

func configMap(root field) {
	size, binary := 0, root.get("binaryData")
	findBinary := binary.value().Finder()
	for entry := range root.get("data").entries() {
		entry.key().is(dataKey).forbiddenIf(findBinary.Get(entry.node.Name()) != nil, "in both data and binaryData")
		size += len(entry.text())
	}
	for entry := range binary.entries() {
		entry.key().is(dataKey)
		size += decodedSize(entry.text())
	}
	limitData(size, root.get("data"), binary)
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
	case "kubernetes.io/basic-auth":
		needs(has("username") || has("password"), "the key username or password")
	case "kubernetes.io/ssh-auth":
		needs(data.get("ssh-privatekey").isSet() || plain.get("ssh-privatekey").isSet(), "the key ssh-privatekey")
	case "kubernetes.io/service-account-token":
		needs(root.get("metadata").get("annotations").get("kubernetes.io/service-account.name").isSet(), "the annotation kubernetes.io/service-account.name")
	case "kubernetes.io/dockerconfigjson", "kubernetes.io/dockercfg":
		key := "." + strings.TrimPrefix(kind.text(), "kubernetes.io/")
		needs(has(key), "the key "+key)
		dockerConfig(data.ptr(key), plain.ptr(key))
	}
}

func dockerConfig(encoded, plain field) {
	value, text := plain, []byte(plain.text())
	if !plain.isSet() {
		var err error
		if text, err = base64.StdEncoding.DecodeString(encoded.text()); err != nil {
			return
		}
		value = encoded
	}
	var object map[string]json.RawMessage
	value.invalidIf(json.Unmarshal(text, &object) != nil, "must hold a JSON object")
}
