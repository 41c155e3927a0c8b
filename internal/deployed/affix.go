package deployed

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/engine"
)

// This file takes off a name what namePrefix, nameSuffix and their transformers have put around it.

type affix struct{ prefix, suffix string }

func (a affix) around(name string) string { return a.prefix + name + a.suffix }

// strip takes it off a name in any case. It also gives it as the name spells it.
func (a affix) strip(name string) (inner string, spelled affix, fits bool) {
	start, end := len(a.prefix), len(name)-len(a.suffix)
	if start > end {
		return "", affix{}, false
	}
	spelled = affix{name[:start], name[end:]}
	return name[start:end], spelled, strings.EqualFold(spelled.prefix, a.prefix) && strings.EqualFold(spelled.suffix, a.suffix)
}

var affixKinds = []string{"PrefixSuffixTransformer", "PrefixTransformer", "SuffixTransformer"}

// withAffixesIn goes by the text, which need not be YAML. It gives them in lower case, since kustomize takes their keys in any.
func withAffixesIn(text string, all []affix) []affix {
	isTransformer := slices.ContainsFunc(affixKinds, func(kind string) bool { return strings.Contains(text, kind) })
	text = strings.ToLower(text)
	add := func(a affix) {
		if !slices.Contains(all, a) {
			all = append(all, a)
		}
	}
	prefixes, suffixes := wordsAfter(text, "nameprefix"), wordsAfter(text, "namesuffix")
	if isTransformer {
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
			inner, spelled, fits := a.strip(outer.name)
			if fits && !seen[inner] {
				seen[inner] = true
				all = append(all, earlierName{inner, affix{outer.affix.prefix + spelled.prefix, spelled.suffix + outer.affix.suffix}})
			}
		}
	}
	return all
}
