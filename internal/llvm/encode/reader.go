package encode

import (
	"iter"
	"sort"

	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// A Reader answers questions about ranges of an image, at a cost that its holes do not add to.
type Reader struct{ Image *plan.Image }

// Relocs returns the relocations that overlap a range.
func (r Reader) Relocs(from, to uint64) []plan.Reloc {
	if from >= to {
		return nil
	}
	all := r.Image.Relocs
	if len(all) == 0 || all[0].Offset >= to { // the usual answer in a walk that drops what it has passed
		return nil
	}
	all = all[search(len(all), func(i int) bool { return all[i].Offset+all[i].Size > from }):]
	return all[:search(len(all), func(i int) bool { return all[i].Offset >= to })]
}

// Chunks yields the parts of the chunks that lie in a range, with their offsets.
func (r Reader) Chunks(from, to uint64) iter.Seq2[uint64, []byte] {
	return func(yield func(uint64, []byte) bool) {
		all := r.Image.Chunks
		first := search(len(all), func(i int) bool { return all[i].Offset+uint64(len(all[i].Bytes)) > from })
		for _, c := range all[first:] {
			start := max(c.Offset, from)
			if start >= to || !yield(start, c.Bytes[start-c.Offset:min(uint64(len(c.Bytes)), to-c.Offset)]) {
				return
			}
		}
	}
}

// IsZero reports whether a range holds neither a set bit nor a part of a pointer.
func (r Reader) IsZero(from, to uint64) bool {
	if from >= to {
		return true
	}
	if len(r.Relocs(from, to)) > 0 {
		return false
	}
	for _, bytes := range r.Chunks(from, to) {
		for _, b := range bytes {
			if b != 0 {
				return false
			}
		}
	}
	return true
}

// dropBefore cuts what ends by an offset from the front of the image's lists, so that a walk in
// order searches only what is near.
func (r Reader) dropBefore(offset uint64) {
	image := r.Image
	for len(image.Relocs) > 0 && image.Relocs[0].Offset+image.Relocs[0].Size <= offset {
		image.Relocs = image.Relocs[1:]
	}
	for len(image.Chunks) > 0 && image.Chunks[0].Offset+uint64(len(image.Chunks[0].Bytes)) <= offset {
		image.Chunks = image.Chunks[1:]
	}
}

// search is [sort.Search] for an answer that is likely to be among the first few.
func search(n int, found func(int) bool) int {
	for i := range min(n, 4) {
		if found(i) {
			return i
		}
	}
	return sort.Search(n, found)
}

// Bytes returns the plain bytes of a range. They may be the image's own.
func (r Reader) Bytes(from, to uint64) []byte {
	for _, bytes := range r.Chunks(from, to) {
		if uint64(len(bytes)) == to-from {
			return bytes
		}
		break
	}
	out := make([]byte, to-from)
	for at, bytes := range r.Chunks(from, to) {
		copy(out[at-from:], bytes)
	}
	return out
}

// A Run is a range that is all zero, or that is not known to be.
type Run struct {
	Start, End uint64
	Zero       bool
}

// Runs splits a range at each stretch of at least minZeros zero bytes that holds no pointer.
func (r Reader) Runs(from, to, minZeros uint64) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		start, end := from, from // of the data that is not yet yielded
		for first, last := range r.occupied(from, to) {
			if first >= end+minZeros {
				if end > start && !yield(Run{start, end, false}) || !yield(Run{end, first, true}) {
					return
				}
				start = first
			}
			end = max(end, last)
		}
		if end > start && to-end < minZeros {
			end = to
		}
		if (end == start || yield(Run{start, end, false})) && end < to {
			yield(Run{end, to, true})
		}
	}
}

// occupied yields, in order, the starts and ends of the pointers and the runs of nonzero bytes.
func (r Reader) occupied(from, to uint64) iter.Seq2[uint64, uint64] {
	return func(yield func(uint64, uint64) bool) {
		relocs := r.Relocs(from, to)
		relocsBefore := func(limit uint64) bool {
			for ; len(relocs) > 0 && relocs[0].Offset < limit; relocs = relocs[1:] {
				if !yield(max(relocs[0].Offset, from), min(relocs[0].Offset+relocs[0].Size, to)) {
					return false
				}
			}
			return true
		}
		for at, bytes := range r.Chunks(from, to) {
			for i := 0; i < len(bytes); i++ {
				first := i
				for i < len(bytes) && bytes[i] != 0 {
					i++
				}
				if i > first && (!relocsBefore(at+uint64(first)) || !yield(at+uint64(first), at+uint64(i))) {
					return
				}
			}
		}
		relocsBefore(to)
	}
}
