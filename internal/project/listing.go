package project

import (
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/finding"
)

// listing bounds the findings that a run holds. Those of the first inputs stay, whichever finish first.
type listing struct {
	mutex sync.Mutex
	count int
	// holders has the inputs with findings, in their order.
	holders []*input
}

func (l *listing) add(in *input) {
	if len(in.result.Findings) == 0 {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	at, _ := slices.BinarySearchFunc(l.holders, in, func(a, b *input) int { return strings.Compare(a.Path, b.Path) })
	l.holders = slices.Insert(l.holders, at, in)
	l.count += len(in.result.Findings)
	for l.count > finding.MaxListed {
		last := &l.holders[len(l.holders)-1].result
		dropped := min(l.count-finding.MaxListed, len(last.Findings))
		last.ListOnly(len(last.Findings) - dropped)
		l.count -= dropped
		if len(last.Findings) == 0 {
			l.holders = l.holders[:len(l.holders)-1]
		}
	}
}
