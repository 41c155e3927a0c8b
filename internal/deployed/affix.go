package deployed

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/engine"
)

// This file takes off a name what namePrefix, nameSuffix and their transformers have put around it.

type affix struct{ prefix, suffix string }

func (a affix) around(name string) string { return a.prefix + name + a.suffix }

var affixKinds = []string{"PrefixSuffixTransformer", "PrefixTransformer", "SuffixTransformer"}

// withAffixesIn goes by the text, which need not be YAML.
func withAffixesIn(text string, all []affix) []affix {
	add := func(a affix) {
		if !slices.Contains(all, a) {
			all = append(all, a)
		}
	}
	prefixes, suffixes := wordsAfter(text, "namePrefix"), wordsAfter(text, "nameSuffix")
	if slices.ContainsFunc(affixKinds, func(kind string) bool { return strings.Contains(text, kind) }) {
		prefixes, suffixes = append(prefixes, wordsAfter(text, "prefix")...), append(suffixes, wordsAfter(text, "suffix")...)
	}
	for _, prefix := range prefixes {
		add(affix{prefix: prefix})
	}
	for _, suffix := range suffixes {
		add(affix{suffix: suffix})
	}
	return all
}

func wordsAfter(text, key string) (words []string) {
	for word := range engine.WordsUnder(key, text) {
		if word != "" {
			words = append(words, word)
		}
	}
	return words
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
