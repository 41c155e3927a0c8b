package parallel

import (
	"sync"
	"sync/atomic"
)

// Once is sync.OnceValues for work that comes with each question. That work stays off the heap. The zero value is ready.
type Once[V any] struct {
	mutex  sync.Mutex
	isDone atomic.Bool
	value  V
	err    error
}

// Get gives what the first work has given. After a panic, the next to ask does the work again.
func (o *Once[V]) Get(work func() (V, error)) (V, error) {
	if o.isDone.Load() {
		return o.value, o.err
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if !o.isDone.Load() {
		o.value, o.err = work()
		o.isDone.Store(true)
	}
	return o.value, o.err
}

// Memo works each thing out once, however many goroutines ask for it. The zero value is ready.
type Memo[K comparable, V any] struct {
	mutex sync.Mutex
	known map[K]*Once[V]
}

// Get gives what the first work for that key has given.
func (m *Memo[K, V]) Get(key K, work func() (V, error)) (V, error) {
	m.mutex.Lock()
	once := m.known[key]
	if once == nil {
		if m.known == nil {
			m.known = map[K]*Once[V]{}
		}
		once = new(Once[V])
		m.known[key] = once
	}
	m.mutex.Unlock()
	return once.Get(work)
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
