package transport

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// smallBody is the most that a write may have and never wait for a larger one.
	smallBody = 64 << 10
	// maxHeld is for the large bodies between their first bytes and the server.
	maxHeld = 32 << 20
	// A repair can take 30 times the size of its body, so these are the limits that matter most.
	maxLargeInRepair = 4 << 20
	maxSmallInRepair = 1 << 20
	// leaseTime is how long a slow client or server can make other writes wait.
	leaseTime = time.Second
)

// budget bounds, in bytes of bodies, what a transport works on at once.
type budget struct {
	held, largeInRepair, smallInRepair *semaphore.Weighted
}

func newBudget() budget {
	return budget{
		held:          semaphore.NewWeighted(maxHeld),
		largeInRepair: semaphore.NewWeighted(maxLargeInRepair),
		smallInRepair: semaphore.NewWeighted(maxSmallInRepair),
	}
}

// hold waits until there is room for a large body.
func (b budget) hold(ctx context.Context, size int64) (*lease, error) {
	if err := b.held.Acquire(ctx, size); err != nil {
		return nil, err
	}
	giveBack := sync.OnceFunc(func() { b.held.Release(size) })
	return &lease{giveBack: giveBack, expiry: time.AfterFunc(leaseTime, giveBack)}, nil
}

// takeTurn waits until there is room for a repair. Until it is done, nothing may wait for the network.
func (b budget) takeTurn(ctx context.Context, size int, room *lease) (done func(), err error) {
	lane := b.smallInRepair
	if size > smallBody {
		lane = b.largeInRepair
	}
	// This wait is our own doing, and more bodies would only make it longer.
	room.pause()
	if err := lane.Acquire(ctx, int64(size)); err != nil {
		return nil, err
	}
	return func() {
		lane.Release(int64(size))
		room.renew()
	}, nil
}

// lease is the room of one large body. When it expires the write goes on, but no other waits for it. A small body has nil.
type lease struct {
	giveBack func()
	expiry   *time.Timer
}

func (l *lease) pause() {
	if l != nil {
		l.expiry.Stop()
	}
}

func (l *lease) renew() {
	if l != nil {
		l.expiry.Reset(leaseTime)
	}
}

func (l *lease) end() {
	if l != nil {
		l.expiry.Stop()
		l.giveBack()
	}
}
