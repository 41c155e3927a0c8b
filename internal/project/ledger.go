package project

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/finding"
)

// ledger has the faults of a commit. Each of them answers for one of today's at most.
type ledger struct {
	isKnown map[deployed.Owner]bool
	faults  map[entry][]*deployed.Fault
}

// entry has no spelling where any will do.
type entry struct {
	owner    deployed.Owner
	gist     finding.Gist
	spelling string
}

// origin is where the faults of one of today's owners may have been.
type origin struct {
	// own is its earlier self, or else vacated.
	own    deployed.Owner
	others []deployed.Owner
}

// vacated stands for all targets and files that are gone.
var vacated deployed.Owner

func newLedger() *ledger {
	return &ledger{isKnown: map[deployed.Owner]bool{}, faults: map[entry][]*deployed.Fault{}}
}

// unknown gives each of some owners that it has not given before.
func (l *ledger) unknown(owners []deployed.Owner) []deployed.Owner {
	return slices.DeleteFunc(owners, func(owner deployed.Owner) bool {
		wasKnown := l.isKnown[owner]
		l.isKnown[owner] = true
		return wasKnown
	})
}

func (l *ledger) add(faults []*deployed.Fault, gone []deployed.Owner) {
	isGone := map[deployed.Owner]bool{}
	for _, owner := range gone {
		isGone[owner] = true
	}
	for _, f := range faults {
		entries := []entry{{f.Owner, f.Gist, f.Spelling}, {f.Owner, f.Gist, ""}}
		if isGone[f.Owner] {
			entries = append(entries, entry{vacated, f.Gist, f.Spelling}, entry{vacated, f.Gist, ""})
		}
		for _, e := range entries {
			l.faults[e] = append(l.faults[e], f)
		}
	}
}

// pair starts with the likest, so that of several faults with one gist the one that is left is the new one.
func (l *ledger) pair(faults []*deployed.Fault, origins map[deployed.Owner]origin) {
	for _, f := range faults {
		l.take(f, entry{origins[f.Owner].own, f.Gist, f.Spelling})
	}
	for _, f := range faults {
		l.take(f, entry{origins[f.Owner].own, f.Gist, ""})
	}
	for _, f := range faults {
		for _, other := range origins[f.Owner].others {
			l.take(f, entry{other, f.Gist, ""})
		}
	}
}

func (l *ledger) take(f *deployed.Fault, e entry) {
	for !f.IsPaired && len(l.faults[e]) > 0 {
		earlier := l.faults[e][0]
		f.IsPaired, earlier.IsPaired = !earlier.IsPaired, true
		l.faults[e] = l.faults[e][1:]
	}
}
