package runstate

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
)

// A Frame is one running call. A pointer to it is valid until the machine moves.
type Frame struct {
	// Event is the number of the call that made the frame; see [State.BreakAt].
	Event uint64
	// Watch makes the machine pause before the frame returns.
	Watch bool

	PC       int32 // the index of the present op
	Fn       *Function
	First    *Value  // of its registers; a slice would take a call in machine code three times as long to store
	Allocas  int     // how many stack objects the callers have
	Entered  uint64  // the steps that were charged before the call
	ReturnTo uintptr // the caller's machine code, if that made the call
	Variadic []Argument
}

// An Argument is a variadic argument.
type Argument struct {
	Type  *ir.Type
	Words []Value
	Attrs ir.ParamAttrs
}

// Regs returns the frame's registers.
func (f *Frame) Regs() []Value { return unsafe.Slice(f.First, len(f.Fn.Template)) }

// Func returns the running function.
func (f *Frame) Func() *ir.Global { return f.Fn.Global }

// Graph returns the running function's body and its analyses.
func (f *Frame) Graph() *cfg.Graph { return f.Fn.Graph }

// Inst returns the instruction that is about to run, or the call in progress.
func (f *Frame) Inst() *ir.Inst { return f.Fn.Insts[f.PC] }

// Operand returns the words of operand i of in.
func (f *Frame) Operand(in *ir.Inst, i int) []Value {
	return f.Fn.Operands[f.Fn.Values[in.ID].Operands+int32(i)].In(f.Regs())
}

// Result returns the registers that hold in's result.
func (f *Frame) Result(in *ir.Inst) []Value { return f.Fn.Values[in.ID].Place.In(f.Regs()) }

// Parameter returns the registers that hold a parameter.
func (f *Frame) Parameter(p *ir.Param) []Value { return f.Fn.Values[p.ID].Place.In(f.Regs()) }

// IsVariable reports whether v is an alloca that lives in a register.
// Its [Frame.Result] is then its contents, not its address.
func (f *Frame) IsVariable(v ir.Value) bool { return f.Fn.Variable(v) != nil }

// IsSet reports whether the register of a variable means anything yet.
func (f *Frame) IsSet(variable *ir.Inst) bool {
	return f.Inst().ID > int(f.Fn.Values[variable.ID].SetAt)
}

// prepaid returns the steps that were charged on entering the block and have not run.
func (f *Frame) prepaid() uint64 {
	in := f.Inst()
	return uint64(f.Fn.Blocks[in.Block.Index].Cost - int(f.Fn.Values[in.ID].Before))
}

// unused returns the prepaid steps that will not run if the present instruction leaves the block.
func (f *Frame) unused() int64 { return int64(f.prepaid()) - int64(f.Fn.Values[f.Inst().ID].Steps) }
