package deployed

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/render"
)

// This file takes off a name what namePrefix, nameSuffix and their transformers have put around it.

type affix struct{ prefix, suffix string }

func (a affix) around(name string) string { return a.prefix + name + a.suffix }

var affixKinds = []string{"PrefixSuffixTransformer", "PrefixTransformer", "SuffixTransformer"}

// withAffixesIn takes a file that need not be YAML.
func withAffixesIn(file *render.File, all []affix) []affix {
	add := func(a affix) {
		if !slices.Contains(all, a) {
			all = append(all, a)
		}
	}
	prefixes, suffixes := valuesUnder("namePrefix", file), valuesUnder("nameSuffix", file)
	if mayRename(file) {
		prefixes, suffixes = append(prefixes, valuesUnder("prefix", file)...), append(suffixes, valuesUnder("suffix", file)...)
	}
	for _, prefix := range prefixes {
		add(affix{prefix: prefix})
	}
	for _, suffix := range suffixes {
		add(affix{suffix: suffix})
	}
	return all
}

// mayRename reports whether a file may configure such a transformer.
func mayRename(file *render.File) bool {
	return slices.ContainsFunc(affixKinds, func(kind string) bool { return strings.Contains(file.Text, kind) })
}

// valuesUnder goes by the text. It also parses what kustomize reads, since that takes a key in upper or lower case.
func valuesUnder(key string, file *render.File) (values []string) {
	for word := range engine.WordsUnder(key, file.Text) {
		values = append(values, word)
	}
	if isKustomization(file.Path) || mayRename(file) {
		for _, doc := range file.Documents() {
			values = append(values, doc.Value(doc.Root).FieldInAnyCase(key).Str())
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

// earlierName gives an object's name once its affix is around it.
type earlierName struct {
	name  string
	affix affix
}

// earlierNames starts with the name itself. Each layer of a build may add an affix of its own.
func earlierNames(name string, affixes []affix) []earlierName {
	all := []earlierName{{name: name}}
	seen := map[string]bool{name: true}
	for i := 0; i < len(all); i++ {
		outer := all[i]
		for _, a := range affixes {
			inner, hasPrefix := strings.CutPrefix(outer.name, a.prefix)
			inner, hasSuffix := strings.CutSuffix(inner, a.suffix)
			if hasPrefix && hasSuffix && !seen[inner] {
				seen[inner] = true
				all = append(all, earlierName{inner, affix{outer.affix.prefix + a.prefix, a.suffix + outer.affix.suffix}})
			}
		}
	}
	return all
}
