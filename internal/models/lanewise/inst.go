package lanewise

import (
	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
)

// Instruction returns the kernel of a function that does what an instruction does.
func Instruction(op ir.Op) Kernel {
	in := &ir.Inst{Op: op}
	return func(l *Lane) { l.Put(l.Apply(in)) }
}

// Apply computes an instruction that [arith.Lane] knows on the call's leading operands.
func (l *Lane) Apply(in *ir.Inst) (fold.Int, fold.Status) {
	from, to := l.ArgType(0).Lane(), l.NextType()
	x := l.Bits(0)
	n := (x.Width() + 63) / 64
	words := make([]uint64, 2*n)
	x.PutWords(words)
	if !in.Op.IsCast() && in.Op != ir.OpFNeg {
		y, _ := l.Bits(1).Extend(x.Width(), fold.Unsigned, 0) // a shift count may be narrower
		y.PutWords(words[n:])
	}
	z, status := arith.Apply(l.Target, in, from, to, words[:n], words[n:])
	if z.Width() != to.Bits {
		l.Mistyped()
	}
	if arith.CancelledToZero(in.Op, z, words[:n], words[n:]) {
		l.NeedNearest()
	}
	return z, status
}

// A Signature spells the type of a C function as "result:parameters", a letter for each:
//
//	f  a float, the same one throughout     i  an integer, the same one throughout
//	g  any float                            n  any integer
//	p  a pointer                            v  void
//	c  a struct of two f
type Signature string

// Arity returns the number of parameters.
func (s Signature) Arity() int { return len(s) - 2 }

// IsPointer reports whether parameter i is a pointer.
func (s Signature) IsPointer(i int) bool { return s[2+i] == 'p' }

// Matches reports whether t is such a function. A program may use a library's name for a
// function of its own, and an ABI may pass large numbers through memory.
func (s Signature) Matches(t *ir.Type) bool {
	if t.Kind != ir.FuncKind || len(t.Fields) != s.Arity() {
		return false
	}
	var shared [2]*ir.Type
	matches := func(letter byte, t *ir.Type) bool {
		switch letter {
		case 'f':
			return t.Kind == ir.FloatKind && agrees(&shared[0], t)
		case 'i':
			return t.Kind == ir.IntKind && agrees(&shared[1], t)
		case 'c':
			return t.Kind == ir.StructKind && len(t.Fields) == 2 && agrees(&shared[0], t.Fields[0]) && agrees(&shared[0], t.Fields[1])
		case 'g':
			return t.Kind == ir.FloatKind
		case 'n':
			return t.Kind == ir.IntKind
		case 'p':
			return t.Kind == ir.PointerKind
		}
		return t.Kind == ir.VoidKind
	}
	for i, param := range t.Fields {
		if !matches(s[i+2], param) {
			return false
		}
	}
	return matches(s[0], t.Elem)
}

func agrees(first **ir.Type, t *ir.Type) bool {
	if *first == nil {
		*first = t
	}
	return t.Equal(*first)
}

// Checked returns a kernel that refuses a call through a pointer of another type.
func (s Signature) Checked(kernel Kernel) Kernel {
	return func(l *Lane) {
		if l.Inst != nil && l.Inst.Elem != nil && !s.Matches(l.Inst.Elem) {
			l.Mistyped()
		}
		kernel(l)
	}
}
