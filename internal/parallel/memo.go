package parallel

import "sync"

// Memo works each thing out once, however many goroutines ask for it. The zero value is ready.
type Memo[K comparable, V any] struct {
	mutex sync.Mutex
	known map[K]func() (V, error)
}

// Get gives what the first work for that key has given.
func (m *Memo[K, V]) Get(key K, work func() (V, error)) (V, error) {
	m.mutex.Lock()
	result := m.known[key]
	if result == nil {
		if m.known == nil {
			m.known = map[K]func() (V, error){}
		}
		result = sync.OnceValues(work)
		m.known[key] = result
	}
	m.mutex.Unlock()
	return result()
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
