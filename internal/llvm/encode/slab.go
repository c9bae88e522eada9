package encode

// A slab carves small slices from larger allocations. A table's constants all live until it is written.
type slab[T any] struct {
	free []T
	next int // the length of the next allocation; it grows, so that a small constant stays small
}

func (s *slab[T]) take(n int) []T {
	if len(s.free) < n {
		s.next = min(2*s.next+1, 2048)
		s.free = make([]T, max(n, s.next))
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

func (s *slab[T]) put(v T) *T {
	p := &s.take(1)[0]
	*p = v
	return p
}
