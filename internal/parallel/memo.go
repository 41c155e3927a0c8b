package parallel

import (
	"sync"
	"sync/atomic"
)

// Memo works each thing out once, however many goroutines ask for it. The zero value is ready.
type Memo[K comparable, V any] struct {
	mutex sync.Mutex
	known map[K]*outcome[V]
}

// outcome stands in for sync.OnceValues, which would put each caller's work on the heap, also where the answer is known.
type outcome[V any] struct {
	mutex  sync.Mutex
	isDone atomic.Bool
	value  V
	err    error
}

// Get gives what the first work for that key has given. After a panic, the next to ask does the work again.
func (m *Memo[K, V]) Get(key K, work func() (V, error)) (V, error) {
	o := m.outcomeOf(key)
	if !o.isDone.Load() {
		o.mutex.Lock()
		defer o.mutex.Unlock()
	}
	if !o.isDone.Load() {
		o.value, o.err = work()
		o.isDone.Store(true)
	}
	return o.value, o.err
}

func (m *Memo[K, V]) outcomeOf(key K) *outcome[V] {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	o := m.known[key]
	if o == nil {
		if m.known == nil {
			m.known = map[K]*outcome[V]{}
		}
		o = new(outcome[V])
		m.known[key] = o
	}
	return o
}

// Value is Get for work that cannot fail.
func (m *Memo[K, V]) Value(key K, work func() V) V {
	value, _ := m.Get(key, func() (V, error) { return work(), nil })
	return value
}

// Forget has the work for a key done again.
func (m *Memo[K, V]) Forget(key K) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	delete(m.known, key)
}
