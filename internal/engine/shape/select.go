package shape

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
)

// A Pick names the word of an operand that a word of the result copies. Operand -1 is undefined.
type Pick struct{ Operand, Word int }

// Rearrangement lists the result's words if the instruction only moves words about.
// The list is valid until the next call.
func (tab *Table) Rearrangement(in *ir.Inst) ([]Pick, bool) {
	picks := tab.picks[:0]
	take := func(operand, start, count int) {
		for k := range count {
			picks = append(picks, Pick{operand, start + k})
		}
	}
	source := in.Args[0].Type()
	switch in.Op {
	case ir.OpBitCast, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr:
		if !slices.EqualFunc(tab.Shape(source).Words, tab.Shape(in.Typ).Words, func(a, b Word) bool {
			return a.Bits == b.Bits && a.Offset == b.Offset
		}) {
			return nil, false
		}
		take(0, 0, tab.WordCount(source))
	case ir.OpExtractValue, ir.OpExtractElement:
		start, count, ok := tab.member(in, source, 1)
		if take(0, start, count); !ok {
			return nil, false
		}
	case ir.OpInsertValue, ir.OpInsertElement:
		start, count, ok := tab.member(in, source, 2)
		if !ok {
			return nil, false
		}
		take(0, 0, start)
		take(1, 0, count)
		take(0, start+count, tab.WordCount(source)-start-count)
	case ir.OpShuffleVector:
		mask, err := tab.constant(nil, in.Args[2])
		n, lanes := tab.WordCount(source.Lane()), uint64(source.Lanes())
		for _, index := range mask {
			if index.Tag != 0 || index.Bits >= 2*lanes {
				take(-1, 0, n)
			} else {
				take(int(index.Bits/lanes), int(index.Bits%lanes)*n, n)
			}
		}
		if err != nil || source.Kind != ir.VectorKind {
			return nil, false
		}
	default:
		return nil, false
	}
	tab.picks = picks
	return picks, true
}

// member finds the words that an instruction's constant indices select.
func (tab *Table) member(in *ir.Inst, t *ir.Type, indexOperand int) (start, count int, ok bool) {
	if indexOperand < len(in.Args) {
		index, ok := in.Args[indexOperand].(*ir.Scalar)
		if !ok || len(index.Words) > 1 || index.Words[0] >= t.Len {
			return 0, 0, false
		}
		start, count = tab.memberWords(t, int(index.Words[0]))
		return start, count, true
	}
	for _, i := range in.Indices {
		var within int
		within, count = tab.memberWords(t, i)
		start, t = start+within, t.Member(i)
	}
	return start, count, true
}

// memberWords returns where member i of an aggregate or vector lies among its words.
func (tab *Table) memberWords(t *ir.Type, i int) (start, count int) {
	count = tab.WordCount(t.Member(i))
	if t.Kind != ir.StructKind {
		return i * count, count
	}
	for _, field := range t.Fields[:i] {
		start += tab.WordCount(field)
	}
	return start, count
}
