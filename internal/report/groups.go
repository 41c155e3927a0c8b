package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubetrue/kubetrue/internal/batch"
	"github.com/kubetrue/kubetrue/internal/change"
)

// rank is the importance of a change, the greatest first.
type rank int

const (
	rankDataLoss rank = iota
	rankRefused
	rankRemoved
	rankRestart
	rankChanged
	rankAdded
)

func losesData(c change.Change) bool { return slices.Contains(c.Effects, change.DataLoss) }
func restarts(c change.Change) bool  { return slices.Contains(c.Effects, change.Restart) }
func isRefused(c change.Change) bool { return c.IsRefused }

func rankOf(c change.Change) rank {
	switch {
	case losesData(c):
		return rankDataLoss
	case isRefused(c):
		return rankRefused
	case c.Action == change.Removed:
		return rankRemoved
	case restarts(c):
		return rankRestart
	case c.Action == change.Changed:
		return rankChanged
	}
	return rankAdded
}

func byImportance(changes []change.Change) []change.Change {
	return slices.SortedStableFunc(slices.Values(changes), func(a, b change.Change) int { return cmp.Compare(rankOf(a), rankOf(b)) })
}

// From these counts on, added or removed objects are only counted.
const (
	manyOfOneCause  = 4
	manyOfOneTarget = 10
)

// blocks gives all that is said of some changes, the most important first.
func (v *view) blocks(changes []change.Change) (blocks []block) {
	add := func(groups [][]change.Change, describe func([]change.Change) block) {
		for _, group := range groups {
			blocks = append(blocks, describe(group))
		}
	}
	if v.isVerbose {
		add(singly(changes), v.alike)
	} else {
		rest, followers := fold(changes)
		lost, rest := split(rest, losesData)
		changed, rest := split(rest, func(c change.Change) bool { return c.Action == change.Changed })
		ofOneCause, rest := gather(rest, fateAndCause, manyOfOneCause)
		ofOneTarget, rest := gather(rest, fate, manyOfOneTarget)
		add(singly(lost), v.alike)
		add(batch.By(slices.Concat(changed, rest), allButName), v.alike)
		add(slices.Concat(ofOneCause, ofOneTarget), v.counted)
		add(batch.By(followers, causeFile), v.folded)
	}
	slices.SortStableFunc(blocks, func(a, b block) int { return cmp.Compare(a.rank, b.rank) })
	return blocks
}

// fold takes out the fields that only follow a chart's version. Followers has each object's, and its restart unless the rest tells of that.
func fold(changes []change.Change) (rest, followers []change.Change) {
	for _, c := range changes {
		if rankOf(c) < rankRestart {
			rest = append(rest, c) // such a field may be what is refused
			continue
		}
		follower := c
		follower.Fields, c.Fields = split(c.Fields, func(f change.Field) bool { return f.FollowsVersion })
		if len(follower.Fields) == 0 || len(c.Fields) > 0 {
			rest = append(rest, c)
			follower.Effects = nil
		}
		if len(follower.Fields) > 0 {
			followers = append(followers, follower)
		}
	}
	return rest, followers
}

// These are the keys by which changes share a block.

func fate(c change.Change) string           { return fmt.Sprintf("%q %q %q", c.Action, c.Pruner, c.Targets) }
func fateAndCause(c change.Change) string   { return fmt.Sprintf("%s %#v", fate(c), c.Cause) }
func kindAndTargets(c change.Change) string { return fmt.Sprintf("%q %q", c.Kind, c.Targets) }
func causeFile(c change.Change) string      { return c.Fields[0].Cause.File }

func allButName(c change.Change) string {
	c.Name, c.OldName = "", ""
	c.Namespaces, c.Targets, c.Clusters = nil, nil, nil
	c.Effects, c.Fields = orEmpty(c.Effects), slices.Clone(c.Fields)
	for i := range c.Fields {
		if f := &c.Fields[i]; f.Summary != "" {
			f.Old, f.New = "", "" // they are not shown
		}
	}
	return fmt.Sprintf("%#v", c)
}

func singly(changes []change.Change) [][]change.Change {
	return slices.Collect(slices.Chunk(changes, 1))
}

// gather gives the groups that have at least some members, and the changes in none of those.
func gather(changes []change.Change, keyOf func(change.Change) string, least int) (groups [][]change.Change, rest []change.Change) {
	groups, small := split(batch.By(changes, keyOf), func(group []change.Change) bool { return len(group) >= least })
	return groups, slices.Concat(small...)
}

func split[T change.Change | change.Field | []change.Change](list []T, test func(T) bool) (yes, no []T) {
	for _, item := range list {
		if test(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

// distinct keeps the first of each.
func distinct[T comparable](list []T) (kept []T) {
	seen := map[T]bool{}
	for _, item := range list {
		if !seen[item] {
			seen[item] = true
			kept = append(kept, item)
		}
	}
	return kept
}
