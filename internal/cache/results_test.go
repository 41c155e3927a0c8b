package cache

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// counter is work that counts how often it is done.
type counter struct {
	result string
	err    error
	times  int
}

func (c *counter) in(t *testing.T, mode Mode, input string) (string, error) {
	t.Helper()
	return Work[string]{Key: KeyOf(input), Do: func() (string, error) {
		c.times++
		return c.result, c.err
	}}.Through(NewResults(mode))
}

func (c *counter) want(t *testing.T, mode Mode, input string, times int) {
	t.Helper()
	if result, err := c.in(t, mode, input); result != c.result || !errors.Is(err, c.err) || c.times != times {
		t.Fatalf("got %q, %v, after %d times and not %d", result, err, c.times, times)
	}
}

// useFolder gives a function that lists the entries of an empty cache.
func useFolder(t *testing.T) func() []string {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir, _ := Dir(resultsFolder)
	return func() []string {
		entries, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
		return entries
	}
}

func TestWorkIsDoneOnceForEachKey(t *testing.T) {
	entries := useFolder(t)
	work := counter{result: "CANARY"}
	work.want(t, Off, "a", 1)
	if entries() != nil {
		t.Fatal("the cache is off, and was written")
	}
	work.want(t, Use, "a", 2)
	work.want(t, Use, "a", 2)
	if data, err := os.ReadFile(entries()[0]); err != nil || bytes.Contains(data, []byte("CANARY")) {
		t.Errorf("%q, %v", data, err)
	}
	work.want(t, Use, "b", 3)
	work.want(t, Off, "a", 4)
}

func TestAnErrorIsNotKept(t *testing.T) {
	useFolder(t)
	work := counter{err: errors.New("too slow")}
	work.want(t, Use, "a", 1)
	work.want(t, Use, "a", 2)
}

func TestAnyDamageIsAMiss(t *testing.T) {
	entries := useFolder(t)
	work := counter{result: "text"}
	work.want(t, Use, "a", 1)
	whole, _ := os.ReadFile(entries()[0])
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{whole[:i], flipped} {
			if err := os.WriteFile(entries()[0], damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			work.want(t, Use, "a", work.times+1)
			work.want(t, Use, "a", work.times)
		}
	}
}

func TestAnUnusableFolderOnlyCostsTime(t *testing.T) {
	t.Setenv("HOME", os.DevNull)
	t.Setenv("XDG_CACHE_HOME", os.DevNull)
	work := counter{result: "text"}
	work.want(t, Use, "a", 1)
	work.want(t, Use, "a", 2)
}

func TestVerifyFindsAKeyThatLacksAnInput(t *testing.T) {
	useFolder(t)
	work := counter{result: "old"}
	work.want(t, Verify, "a", 1)
	work.want(t, Verify, "a", 2)
	work.result = "new"
	if _, err := work.in(t, Verify, "a"); !errors.Is(err, ErrStale) {
		t.Error(err)
	}
}

func TestRunsShareTheFolder(t *testing.T) {
	useFolder(t)
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			for i := range 200 {
				work := counter{result: strings.Repeat("x", 1000*(i%20))}
				if result, err := work.in(t, Use, work.result); result != work.result || err != nil {
					t.Error(len(result), err)
				}
			}
		})
	}
	runs.Wait()
}

func TestTrimDropsWhatHasGoneUnused(t *testing.T) {
	entries := useFolder(t)
	work := counter{result: "text"}
	work.want(t, Use, "a", 1)
	used := entries()[0]
	unused := filepath.Join(filepath.Dir(used), "unused")
	err := errors.Join(os.WriteFile(unused, make([]byte, maxShard), 0o600), os.Chtimes(unused, time.Time{}, time.Now().Add(-time.Hour)), os.Remove(used))
	results := NewResults(Use)
	if err := errors.Join(err, Put(results, KeyOf("a"), "text")); err != nil {
		t.Fatal(err)
	}
	results.Trim()
	if left := entries(); len(left) != 1 || left[0] != used {
		t.Error(left)
	}
}

func TestKeysTellAllDataApart(t *testing.T) {
	type data struct {
		a, b  string
		list  []string
		pairs map[string]int
		flag  bool
	}
	seen := map[Key]int{}
	for i, d := range []data{
		{}, {a: "x"}, {b: "x"}, {a: "xy"}, {a: "x", b: "y"}, {a: "\xff"}, {a: "\xfe"}, {flag: true},
		{list: []string{""}}, {list: []string{"", ""}}, {list: []string{"x", "y"}}, {list: []string{"y", "x"}},
		{pairs: map[string]int{"x": 1, "y": 2}}, {pairs: map[string]int{"x": 2, "y": 1}},
	} {
		first, again := KeyOf(d), KeyOf(d)
		if other, isSeen := seen[first]; isSeen || first != again {
			t.Errorf("%d has the key of %d, or two keys", i, other)
		}
		seen[first] = i
	}
}
