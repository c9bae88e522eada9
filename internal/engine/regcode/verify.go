package regcode

import (
	"errors"
	"fmt"
)

// Verify checks what the dispatch loop and machine code take on trust: that each register an op
// names is in the frame, that no op writes a constant, and that control stays within the function.
// Without that, a fault in the compiler would be a stray store in the host's process.
func (fn *Function) Verify() error {
	switch {
	case len(fn.Code) == 0 || len(fn.Insts) != len(fn.Code) || len(fn.Blocks) == 0:
		return errors.New("the function is incomplete")
	case fn.ParamWords < 0 || fn.ParamWords > fn.FirstConstant || fn.FirstConstant > len(fn.Template):
		return errors.New("the parameters or the constants are outside the frame")
	case fn.Code[len(fn.Code)-1].Code != Slow:
		return errors.New("the last op may run on past the end")
	}
	for pc := range fn.Code {
		v := verifier{Function: fn, pc: pc}
		if v.check(&fn.Code[pc]); v.fault != "" {
			return fmt.Errorf("op %d %s", pc, v.fault)
		}
	}
	return nil
}

// A verifier checks one op, and remembers its first fault.
type verifier struct {
	*Function
	pc    int
	fault string
}

func (v *verifier) require(ok bool, fault string) bool {
	if !ok && v.fault == "" {
		v.fault = fault
	}
	return ok
}

func (v *verifier) check(o *Op) {
	// The dispatch loop takes the addresses of A and B before it looks at the opcode.
	v.reads(o.A, 1)
	v.reads(o.B, 1)
	v.require(o.Shift < 64, "has operands of no width")
	switch o.Code {
	case Slow:
	case Return:
		v.reads(o.A, int(o.Size))
	case AddWide, MulWide:
		v.reads(o.A, 2)
		v.reads(o.B, 2)
		v.writes(o.Dst, 2)
	case Scale:
		v.reads(o.B, 2)
		v.require(o.B.Slot() >= v.FirstConstant, "scales by a variable")
		v.writes(o.Dst, 1)
	case Select, SelectEqual, SelectLess, SelectClear:
		v.reads(Register(o.T), 1)
		v.reads(Register(o.F), 1)
		v.writes(o.Dst, 1)
	case Load, LoadIndex:
		v.accesses(o.Size)
		v.writes(o.Dst, 1)
	case Store, StoreIndex:
		v.accesses(o.Size)
		v.reads(o.Dst, 1)
	case MoveAndJump:
		v.writes(o.Dst, 1)
		v.runsInto(Jump)
	case CountEqual, CountLess, CountLessSigned:
		v.writes(o.Dst, 1)
		v.runsInto(BranchEqual + o.Code - CountEqual)
	case Jump:
		v.jumps(o.T)
	case Branch, BranchEqual, BranchLess, BranchLessSigned, BranchClear:
		v.jumps(o.T)
		v.jumps(o.F)
	case Switch:
		v.switches(o.T)
	case Call, Shortcut:
		v.calls(o)
	default:
		v.require(o.Code < Return, "has no opcode")
		v.writes(o.Dst, 1)
	}
}

func (v *verifier) reads(r Register, words int) {
	v.require(r == RegisterAt(int32(r.Slot())) && r.Slot()+words <= len(v.Template), "names a register outside the frame")
}

func (v *verifier) writes(r Register, words int) {
	v.reads(r, words)
	v.require(r.Slot()+words <= v.FirstConstant, "writes a constant")
}

func (v *verifier) accesses(size uint8) {
	v.require(size > 0 && size <= 8, "accesses more than a word, or nothing")
}

func (v *verifier) runsInto(next Opcode) {
	v.require(v.Code[v.pc+1].Code == next, "is not followed by the op that it runs into")
}

func (v *verifier) goesTo(pc int) {
	v.require(0 <= pc && pc < len(v.Code), "goes outside the function")
}

func (v *verifier) jumps(distance int32) {
	v.require(distance%OpSize == 0, "goes into the middle of an op")
	v.goesTo(v.pc + int(distance/OpSize))
}

func (v *verifier) switches(index int32) {
	if !v.require(0 <= index && int(index) < len(v.Switches), "has no table") {
		return
	}
	table := &v.Switches[index]
	v.require(len(table.Targets) == len(table.Cases)+1, "has a case without a target")
	for _, target := range table.Targets {
		v.goesTo(int(target))
	}
}

func (v *verifier) calls(o *Op) {
	if !v.require(0 <= o.T && int(o.T) < len(v.Sites), "has no call site") {
		return
	}
	site := &v.Sites[o.T]
	for _, slot := range site.Args {
		v.require(0 <= slot && int(slot) < len(v.Template), "passes a register outside the frame")
	}
	if o.Code == Shortcut {
		v.require(site.Shortcut != nil && len(site.Args) <= 3 && (o.Size == 1 || o.Size == 2), "has no shortcut")
	}
	v.writes(o.Dst, int(o.Size))
}
