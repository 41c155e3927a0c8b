package project

import (
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
)

// Where nothing has changed that a check has read, as after most commits to a program's repository, its report comes from the cache.
// One entry lists what was read. The report is in another, whose key has all the contents, so that only they can open it.

// worthKeeping is the time from which a check takes longer than reading its files again.
const worthKeeping = 150 * time.Millisecond

// mayRepeat is false where a run writes, or depends on more than files.
func (o *Options) mayRepeat() bool {
	return o.Mode == Check && o.Cache != cache.Off && o.Editor == nil && o.Cluster == nil && o.Since == "" && !o.Online && o.Terraform == nil
}

// keyOfCheck covers all but what the snapshot is asked.
func (p *Project) keyOfCheck() (key cache.Key, isRepeatable bool) {
	v := p.Inventory
	isStream := func(f *inventory.File) bool { return f.IsStream }
	if !p.mayRepeat() || len(v.Snapshot.Unsaved()) > 0 || slices.ContainsFunc(v.Named, isStream) {
		return key, false
	}
	v.Complete(nil)
	walk, isWhole := v.Key()
	options := p.Options
	options.Stdout, options.Notify, options.Cache, options.Pool = nil, nil, cache.Use, nil
	return cache.KeyOf(struct {
		options Options
		request inventory.Request
		walk    cache.Key
	}{options, v.Request, walk}), isWhole
}

// hint is an answer of the last check, with too little of its hash to tell anything of a Secret. It mostly shows a change at once.
type hint struct {
	disk.Question
	Hash uint8
}

func (p *Project) repeat(key cache.Key, pool *sandbox.Pool) (Result, error) {
	results := p.Inventory.Settings.Results
	earlier, isAlike := p.askAgain(key)
	var kept Report
	isKept := false
	if isAlike {
		kept, isKept = cache.Get[Report](results, keyOfReport(key, earlier))
	}
	if isKept && !results.Verifies() {
		return Result{Report: kept, Failures: p.Inventory.Failures}, nil
	}

	began := time.Now()
	result, err := p.runRounds(pool)
	isDear := time.Since(began) > worthKeeping || results.Verifies()
	if err != nil || !isDear || result.Failures != nil || result.HasTimedOut || pool.HasStopped() {
		return result, err
	}
	answers, isVoid := p.Inventory.Snapshot.Footprint()
	if isVoid {
		return result, nil
	}
	if isKept {
		answers = earlier // under whose key the two are then compared
	}
	hints := make([]hint, len(answers))
	for i, answer := range answers {
		hints[i] = hint{answer.Question, uint8(answer.Hash)}
	}
	_, err = cache.Work[Report]{Key: keyOfReport(key, answers), Do: func() (Report, error) { return result.Report, nil }}.Through(results)
	return result, errors.Join(err, cache.Put(results, key, hints))
}

// askAgain gives today's answers to the questions of the last such check, unless they plainly differ.
func (p *Project) askAgain(key cache.Key) (answers []disk.Answer, isAlike bool) {
	v := p.Inventory
	hints, isKept := cache.Get[[]hint](v.Settings.Results, key)
	if !isKept {
		return nil, false
	}
	var differs atomic.Bool
	ask := func(h hint) (answer disk.Answer, _ error) {
		if !differs.Load() {
			answer = disk.Answer{Question: h.Question, Hash: v.Snapshot.Ask(h.Question)}
			differs.CompareAndSwap(false, uint8(answer.Hash) != h.Hash)
		}
		return answer, nil
	}
	// A hook names what has changed, so that goes first.
	arguments := slices.Sorted(slices.Values(v.Arguments))
	for _, h := range hints {
		if _, isNamed := slices.BinarySearch(arguments, h.Path); isNamed {
			_, _ = ask(h)
		}
	}
	answers, _ = parallel.Map(hints, ask)
	return answers, !differs.Load()
}

func keyOfReport(check cache.Key, answers []disk.Answer) cache.Key {
	return cache.KeyOf(struct {
		check   cache.Key
		answers []disk.Answer
	}{check, answers})
}
