package parallel

import "sync"

// Readings is a Memo for keys and results of any types. The zero value is ready.
type Readings struct{ known sync.Map }

type typedKey[T any, K comparable] struct{ key K }

// Read does some work once for each key and type of result.
func Read[T any, K comparable](r *Readings, key K, work func() (T, error)) (T, error) {
	once, isKnown := r.known.Load(typedKey[T, K]{key})
	if !isKnown {
		once, _ = r.known.LoadOrStore(typedKey[T, K]{key}, new(Once[T]))
	}
	return once.(*Once[T]).Get(work)
}

// ReadValue is Read for work that cannot fail.
func ReadValue[T any, K comparable](r *Readings, key K, work func() T) T {
	value, _ := Read(r, key, func() (T, error) { return work(), nil })
	return value
}

// HasRead reports whether Read has that key already, and so will not keep this one.
func HasRead[T any, K comparable](r *Readings, key K) bool {
	_, isKnown := r.known.Load(typedKey[T, K]{key})
	return isKnown
}
