package engine

import (
	"os"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/amd64"
	"github.com/globalopt/globalopt/memory"
)

// A hot function's ops are translated to machine code, one by one. A Go switch cannot do an op in
// less than about 2.4 ns, and machine code takes under 1.
//
// The machine code for an op either does exactly what [dispatch] would, steps included, or
// stops before the op having changed nothing. Between ops, all that it keeps is copies of what the
// frame holds. So it can start at any op, and no result depends on whether it ran.

// maxMachineCode bounds the bytes of machine code. Past it, the dispatch loop does all the work.
const maxMachineCode = 64 << 20

// machineCode is a function's translation. From its first byte it resumes at the op whose address is in RDX.
type machineCode struct {
	code    *amd64.Code
	offsets []int32          // of each op
	reached []*memory.Object // for each access, see [translator.guessObject]
	entry   uintptr          // where a call from machine code goes, or 0
}

// advance runs ops until one needs the general path or the fuel is spent.
func (m *Machine) advance() {
	if m.survey.active {
		m.advanceSurveying()
		return
	}
	for m.codeRoom > 0 {
		f := m.Top()
		if f.fn.entry != 0 {
			m.runMachineCode(f)
		} else if f.fn.heat++; isHot(f.fn) {
			m.translate(f.fn)
			continue
		}
		if !dispatch[oneOp](m) {
			return
		}
	}
	dispatch[allOps](m)
}

func (m *Machine) runMachineCode(f *Frame) {
	code := &f.fn.machineCode
	m.fuel = amd64.Run(code.code.Address(0), code.code.Address(code.offsets[f.pc]),
		unsafe.Pointer(m), unsafe.Pointer(unsafe.SliceData(f.regs)), unsafe.Pointer(f), unsafe.Pointer(m.Memory), m.fuel)
}

// What the processor's registers hold, in the order of [amd64.Run]. The rest are free within an op.
const (
	machineReg = amd64.RDI
	regsReg    = amd64.RBX
	frameReg   = amd64.R12
	memoryReg  = amd64.R13
	fuelReg    = amd64.RSI

	rax, rcx, rdx, r8, r9, r10 = amd64.RAX, amd64.RCX, amd64.RDX, amd64.R8, amd64.R9, amd64.R10
)

type imm = amd64.Imm

// A translator builds one function's machine code.
type translator struct {
	amd64.Assembler
	m        *Machine
	fn       *function
	entry    amd64.Label   // where a call comes in
	mirrored []register    // in the order of their mirrors
	starts   []amd64.Label // of each op
	exits    []amd64.Label // for each op that has one, the code that stops before it
	reached  []*memory.Object
	detours  []func() // emit the unlikely paths, which follow the ops
	pc       int32
}

// translate gives fn machine code. If there is no room for it, or the host forbids it, the machine
// goes on without any.
func (m *Machine) translate(fn *function) {
	t := &translator{m: m, fn: fn, exits: make([]amd64.Label, len(fn.code)), reached: make([]*memory.Object, len(fn.code))}
	t.entry = t.NewLabel()
	if !t.body(m.codeRoom) {
		m.codeRoom = 0
		return
	}
	code, err := amd64.Load(t.Bytes())
	if err != nil {
		m.codeRoom = 0
		return
	}
	m.codeRoom -= max(t.Size(), os.Getpagesize())
	fn.machineCode = machineCode{code: code, entry: code.Address(t.Offset(t.entry)), reached: t.reached, offsets: make([]int32, len(fn.code))}
	for pc, start := range t.starts {
		fn.offsets[pc] = t.Offset(start)
	}
}

// body reports false as soon as the code outgrows its room.
func (t *translator) body(room int) bool {
	for range t.fn.code {
		t.starts = append(t.starts, t.NewLabel())
	}
	t.chooseMirrors()
	t.loadMirrors()
	t.JumpTo(rdx)
	t.Bind(t.entry)
	t.loadMirrors()
	t.Do(amd64.Sub, fuelReg, imm(t.fn.blocks[0].cost))
	for pc := range t.fn.code {
		t.pc = int32(pc)
		t.Bind(t.starts[pc])
		if t.op(&t.fn.code[pc]); t.Size() > room {
			return false
		}
	}
	for i := 0; i < len(t.detours) && t.Size() <= room; i++ { // a detour may add another
		t.detours[i]()
	}
	for pc, exit := range t.exits {
		if t.pc = int32(pc); exit != 0 {
			t.Bind(exit)
			t.stop()
		}
	}
	return t.Size() <= room
}

func (t *translator) op(o *op) {
	switch code := o.code; {
	case code == opMove, code == opMoveAndJump:
		t.copyValue(regsReg, o.dst, o.a)
		t.mirror(o.dst, t.floatAt(o.a))
	case opAdd <= code && code <= opSExt, opCountEqual <= code && code <= opCountLessSigned:
		t.integer(o)
	case code == opAddWide, code == opMulWide:
		t.wide(o)
	case opEqual <= code && code <= opClear:
		t.comparison(o)
	case opSelect <= code && code <= opSelectClear:
		t.selection(o)
	case code == opOffset, code == opIndex:
		t.pointerArithmetic(o)
	case opLoad <= code && code <= opStoreIndex:
		t.access(o)
	case opAdd64 <= code && code <= op64To32:
		t.float(o)
	case opJump <= code && code <= opBranchClear:
		t.branch(o)
	case code == opSwitch:
		t.switchOn(o)
	case code == opCall:
		t.call(o)
	case code == opShortcut:
		t.shortcut(o)
	case code == opReturn:
		t.ret(o)
	default:
		t.stop()
	}
}

// detour puts an unlikely path of the present op after the ops.
func (t *translator) detour(start amd64.Label, emit func()) {
	pc := t.pc
	t.detours = append(t.detours, func() {
		t.pc = pc
		t.Bind(start)
		emit()
	})
}

// stop returns to Go with the frame at the present op.
func (t *translator) stop() {
	t.savePC()
	t.Return()
}

func (t *translator) savePC() { t.Store(4, field(frameReg, unsafe.Offsetof(Frame{}.pc)), imm(t.pc)) }

func (t *translator) stopIf(c amd64.Cond) {
	if t.exits[t.pc] == 0 {
		t.exits[t.pc] = t.NewLabel()
	}
	t.JumpIf(c, t.exits[t.pc])
}

// stopWhen stops if a compares with b in that way.
func (t *translator) stopWhen(a amd64.Operand, c amd64.Cond, b amd64.Operand) {
	t.Do(amd64.Compare, a, b)
	t.stopIf(c)
}

// stopUnlessClear stops if r has any bit of the mask.
func (t *translator) stopUnlessClear(r amd64.Reg, mask amd64.Operand) {
	t.Test(r, mask)
	t.stopIf(amd64.NotEqual)
}

func (t *translator) stopUnlessPlain(registers ...register) {
	for _, r := range registers {
		if v, ok := t.constant(r); !ok || v.Tag != 0 {
			t.stopWhen(tagAt(r), amd64.NotEqual, imm(0))
		}
	}
}

// Where the parts of a slice and of a value lie.
const (
	sliceLen = unsafe.Sizeof(uintptr(0))
	sliceCap = 2 * sliceLen
	valueTag = int32(unsafe.Offsetof(Value{}.Tag))
)

func field(pointer amd64.Reg, offset uintptr) amd64.Mem { return pointer.At(int32(offset)) }

func bitsAt(r register) amd64.Mem { return regsReg.At(int32(r)) }
func tagAt(r register) amd64.Mem  { return regsReg.At(int32(r) + valueTag) }

func (t *translator) constant(r register) (v Value, ok bool) {
	slot := uint64(r) / valueSize
	return t.fn.template[slot], slot >= uint64(t.fn.firstConstant)
}

// bits and tag return the halves of a register, as immediates if it is a constant.
func (t *translator) bits(r register) amd64.Operand {
	if v, ok := t.constant(r); ok {
		return imm(v.Bits)
	}
	return bitsAt(r)
}

func (t *translator) tag(r register) amd64.Operand {
	if v, ok := t.constant(r); ok {
		return imm(v.Tag)
	}
	return tagAt(r)
}

// set writes a register. Neither half may come from memory.
func (t *translator) set(r register, bits, tag amd64.Operand) {
	t.Store(8, bitsAt(r), bits)
	t.Store(8, tagAt(r), tag)
	t.mirror(r, bits)
}

// copyValue copies half by half: one wide load would stall on the two stores that made the value.
func (t *translator) copyValue(base amd64.Reg, dst, src register) {
	t.copyWord(base.At(int32(dst)), t.bits(src))
	t.copyWord(base.At(int32(dst)+valueTag), t.tag(src))
}

// copyWord uses RAX.
func (t *translator) copyWord(dst amd64.Mem, src amd64.Operand) {
	if _, inMemory := src.(amd64.Mem); inMemory {
		t.Move(rax, src)
		src = rax
	}
	t.Store(8, dst, src)
}
