package parallel

import "sync"

// Set is safe for concurrent use. The zero value is ready.
type Set[T comparable] struct{ members sync.Map }

// Add reports whether the member is new.
func (s *Set[T]) Add(member T) (isNew bool) {
	_, wasThere := s.members.LoadOrStore(member, true)
	return !wasThere
}

// Has reports whether something was added.
func (s *Set[T]) Has(member T) bool {
	_, isThere := s.members.Load(member)
	return isThere
}

// Members lists them in no order.
func (s *Set[T]) Members() (members []T) {
	for member := range s.members.Range {
		members = append(members, member.(T))
	}
	return members
}
