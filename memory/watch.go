package memory

// Watch makes [Memory.Changed] list a heap object too once it is written.
func (m *Memory) Watch(o *Object) {
	if o.Region() == Heap {
		o.changed = false
	}
}
