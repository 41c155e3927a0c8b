package update

import "github.com/kubetrue/kubetrue/internal/syntax"

const whileImmutable = "immutable: true fixes its data"

func configMap(root pair) {
	if !staysImmutable(root) {
		return
	}
	for _, field := range []string{"data", "binaryData"} {
		if changed := root.get(field).difference(); changed != nil {
			changed.refuse(whileImmutable)
		}
	}
}

// staysImmutable reports whether the earlier object was, and refuses an end to that.
func staysImmutable(root pair) bool {
	flag := root.get("immutable")
	if flag.before.True() && !flag.after.True() {
		flag.refuse("it stays immutable")
	}
	return flag.before.True()
}

func secret(root pair) {
	root.get("type").fixed()
	if !staysImmutable(root) {
		return
	}
	if changed := secretDifference(root.get("data"), root.get("stringData")); changed != nil {
		changed.refuse(whileImmutable)
	}
}

// secretDifference goes by the stored bytes, whichever field they were written in. An apply removes no key of stringData.
func secretDifference(encoded, plain pair) *pair {
	stored := map[string]*syntax.Node{}
	for entry := range encoded.before.Children() {
		stored[entry.Name()] = &syntax.Node{Kind: syntax.String, Text: decoded(entry.Str())}
		if encoded.isUnknown(entry) {
			stored[entry.Name()] = entry
		}
	}
	for entry := range plain.before.Children() {
		stored[entry.Name()] = entry
	}

	inPlain := plain.after.Finder()
	for entry := range plain.entries() {
		entry.before = stored[entry.name]
		if inPlain.Get(entry.name).IsSet() && entry.difference() != nil {
			return &entry
		}
	}
	for entry := range encoded.entries() {
		if inPlain.Get(entry.name) != nil || entry.isUnknown(entry.after) {
			continue
		}
		entry.before, entry.t = stored[entry.name], plain.t.Elem
		if entry.after != nil {
			entry.after = &syntax.Node{Kind: syntax.String, Text: decoded(entry.after.Str())}
		}
		if entry.difference() != nil {
			return &entry
		}
	}
	return nil
}
