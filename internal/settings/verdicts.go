package settings

import (
	"maps"
	"slices"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// kept is what an engine has made of some text. Which schemas that depends on shows only then, so they are kept with it.
type kept[T any] struct {
	Result    T
	Schemas   map[schema.TypeName]cache.Key
	IsLasting bool
}

// Judge gives a verdict from the cache, or else has some work make it. The subject covers all that the work adds to the setup's engine.
// The work says whether its result may be kept.
func Judge[T any](u *Setup, e engine.Engine, subject cache.Key, work func(engine.Engine) (T, bool, error)) (T, error) {
	s, catalog := u.settings, e.Catalog
	key := cache.KeyOf(struct {
		setup, subject cache.Key
		release        schema.Release
		isNamed        bool
		isOnline       bool
	}{u.Key, subject, e.Release, e.IsReleaseNamed, e.Borrow != nil})

	do := func() (v kept[T], err error) {
		e.Catalog = &schema.Catalog{Parent: catalog}
		v.Result, v.IsLasting, err = work(e)
		v.Schemas = map[schema.TypeName]cache.Key{}
		for _, name := range e.Catalog.Asked() {
			source, _ := catalog.Source(name) // the work has failed on that
			v.Schemas[name] = s.KeyOfText(source)
			// What is borrowed from the web may change at any time.
			v.IsLasting = v.IsLasting && (source != "" || e.Borrow == nil || schema.IsBundled(name))
		}
		return v, err
	}
	holds := func(v kept[T]) bool {
		return v.IsLasting && !slices.ContainsFunc(slices.Collect(maps.Keys(v.Schemas)), func(name schema.TypeName) bool {
			source, err := catalog.Source(name)
			return err != nil || s.KeyOfText(source) != v.Schemas[name]
		})
	}
	v, err := cache.Work[kept[T]]{Key: key, Do: do, Holds: holds}.Through(s.Results)
	return v.Result, err
}

// KeyOfText hashes a text that many will ask about, such as a CRD, only once.
func (c *common) KeyOfText(text string) cache.Key {
	return c.keys.Value(text, func() cache.Key { return cache.KeyOf(text) })
}
