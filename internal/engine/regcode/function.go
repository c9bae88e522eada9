// Package regcode compiles a function's IR to register code, and verifies the result.
//
// Each word of each value has a register in the function's frame: the parameters come first and
// the constants last. An [Op] covers the common cases of an instruction. In any other case it
// changes nothing, and the machine runs the instruction itself on its general path. So every op
// names the instruction that it stands for, and every instruction the op that follows it.
package regcode

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
	"github.com/globalopt/globalopt/memory"
)

// Value is what a register holds.
type Value = memory.Value

// A Function is a compiled body. Running it does not change it.
type Function struct {
	Global   *ir.Global
	Graph    *cfg.Graph
	Code     []Op
	Insts    []*ir.Inst  // for each op, the instruction that the general path runs in its place
	Values   []ValueInfo // by the ID of a parameter or an instruction
	Operands []Place
	Blocks   []BlockInfo
	Sites    []CallSite
	Switches []SwitchTable

	Template      []Value // the registers of a new frame
	ParamWords    int     // the parameters take the first registers
	FirstConstant int     // the constants take the last ones
	CopiesArgs    bool    // a parameter is byval
}

// A Place is a run of registers.
type Place struct{ Slot, Words int32 }

// In returns the place within a frame.
func (p Place) In(regs []Value) []Value { return regs[p.Slot : p.Slot+p.Words] }

// ValueInfo describes a parameter or an instruction.
type ValueInfo struct {
	Place    Place
	Operands int32  // where its operands start in Function.Operands
	Next     int32  // the op that follows the instruction
	Site     int32  // for a call, its index in Function.Sites
	Steps    int32  // what it is charged
	Effort   uint32 // what the general path charges on top
	Before   int32  // the steps of the instructions before it in its block
	SetAt    int32  // for a variable, the ID of the instruction that first sets its register

	variable bool // an alloca whose contents live in its register
	silent   bool // it needs no op, because it shares a register with its operand
	placed   bool
}

// BlockInfo describes a block.
type BlockInfo struct {
	Start int32 // its first op
	// Cost is the steps that are charged on entry, for the block and those that it jumps forward to.
	Cost int
}

// A CallSite holds the operands of a call.
type CallSite struct {
	Args     []int32 // the slot of each word
	Types    []*ir.Type
	Builtin  Builtin
	Shortcut arith.Shortcut
}

// A SwitchTable maps sorted case values to ops.
type SwitchTable struct {
	Cases   []uint64
	Targets []int32 // one for each case, then the default
}

// Target returns the op that the switch goes to for a value.
func (s *SwitchTable) Target(v uint64) int32 {
	if i, found := slices.BinarySearch(s.Cases, v); found {
		return s.Targets[i]
	}
	return s.Targets[len(s.Cases)]
}

// Variable returns v if it is an alloca that lives in a register, and otherwise nil.
func (fn *Function) Variable(v ir.Value) *ir.Inst {
	if in, ok := v.(*ir.Inst); ok && fn.Values[in.ID].variable {
		return in
	}
	return nil
}
