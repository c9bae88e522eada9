package asm

import "iter"

// A Buffer holds code and its labels, for an [Assembler] to embed. The zero value is ready to use.
type Buffer struct {
	Text   []byte
	labels []int32
	uses   []labelUse
}

// A Label is a place in the code. The zero Label is none.
type Label int32

type labelUse struct {
	end   int32 // of the instruction
	label Label
}

// NewLabel returns a label that [Buffer.Bind] must place.
func (b *Buffer) NewLabel() Label {
	b.labels = append(b.labels, -1)
	return Label(len(b.labels))
}

// Bind places a label at the next instruction.
func (b *Buffer) Bind(l Label) { b.labels[l-1] = int32(len(b.Text)) }

// Offset returns where a label was placed.
func (b *Buffer) Offset(l Label) int32 { return b.labels[l-1] }

// Size returns how many bytes the code has so far. Labels work within the first 2 GiB.
func (b *Buffer) Size() int { return len(b.Text) }

// Use notes that the latest instruction refers to a label.
func (b *Buffer) Use(l Label) { b.uses = append(b.uses, labelUse{int32(len(b.Text)), l}) }

// Uses yields the last four bytes of each instruction that refers to a label, and the distance
// from its end to the label.
func (b *Buffer) Uses() iter.Seq2[[]byte, int32] {
	return func(yield func([]byte, int32) bool) {
		for _, use := range b.uses {
			if b.Offset(use.label) < 0 {
				panic("asm: a label was never placed")
			}
			if !yield(b.Text[use.end-4:use.end], b.Offset(use.label)-use.end) {
				return
			}
		}
	}
}
