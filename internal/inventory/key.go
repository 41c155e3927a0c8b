package inventory

import (
	"bufio"
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/settings"
)

// Key covers all that the walk has found, and what the settings bring from other files. It fails where they name schemas, which may change unseen.
func (v *Inventory) Key() (key cache.Key, isWhole bool) {
	hash := sha256.New()
	paths := bufio.NewWriter(hash)
	setups := map[*settings.Setup]bool{}
	for _, file := range v.All {
		for _, path := range [...]string{file.Abs, file.Config, "\x00"} {
			_, _ = paths.WriteString(path) // a hash takes all
		}
		setups[file.Setup] = true
	}
	for _, path := range v.Around {
		setups[v.Settings.At(path)] = true
	}
	var ofSetups []string
	for setup := range setups {
		own, isWhole := setup.KeyWithSchemas()
		if !isWhole {
			return key, false
		}
		ofSetups = append(ofSetups, string(own[:]))
	}
	_ = paths.Flush()
	hash.Sum(key[:0])
	return cache.KeyOf(struct {
		files     cache.Key
		lists     [][]string
		unchecked []finding.Unchecked
	}{key, [][]string{v.Arguments, v.Roots, v.Around, v.Linked, v.Notes, slices.Sorted(maps.Keys(v.ignored)), slices.Sorted(slices.Values(ofSetups))}, v.Unchecked}), true
}
