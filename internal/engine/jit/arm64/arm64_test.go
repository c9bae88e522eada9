package arm64

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// The engine's tests run every instruction. These are the operands that their small functions lack.
func TestLLVMReadsWhatWasMeant(t *testing.T) {
	var a Assembler
	var want []string
	for _, tt := range []struct {
		emit func()
		text string
	}{
		{func() { a.Move(asm.T0, asm.Imm(0)); a.Move(asm.T0, ^asm.Imm(0)) }, "mov x0, #0; mov x0, #-1"},
		{func() { a.Move(asm.T1, asm.Imm(5<<48|7<<16)) }, "mov x1, #458752; movk x1, #5, lsl #48"},
		{func() { a.Move(asm.T1, ^asm.Imm(1<<32|2)) }, "mov x1, #-3; movk x1, #65534, lsl #32"},
		{func() { a.Move(asm.Kept1, asm.Regs.At(32760)) }, "ldr x7, [x11, #32760]"},
		{func() { a.Store(8, asm.Regs.At(32768), asm.Imm(3)) }, "mov x16, #3; mov x14, #32768; str x16, [x11, x14]"},
		{func() { a.Load(2, asm.T4, asm.T3.Index(asm.T0, 1).Plus(-1)) }, "add x17, x3, x0, lsl #1; mov x14, #-1; ldrh w4, [x17, x14]"},
		{func() { a.Do(asm.Add, asm.State.At(8), asm.Imm(4095)) }, "ldr x15, [x10, #8]; adds x15, x15, #4095; str x15, [x10, #8]"},
		{func() { a.Do(asm.Compare, asm.Fuel, asm.Imm(4096)) }, "mov x16, #4096; cmp x13, x16"},
		{func() { a.Address(asm.Fuel, asm.Fuel.At(-5000)) }, "mov x16, #5000; sub x13, x13, x16"},
		{func() { a.Float(asm.FloatDiv, false, asm.Regs.At(1<<14)) }, "mov x14, #16384; ldr s31, [x11, x14]; fdiv s0, s0, s31"},
		{func() { a.Begin(); a.TakeReturn(asm.T1); a.ReturnTo(asm.T3); a.Return() }, "mov x19, x30; mov x1, x30; ret x3; ret x19"},
		{func() {
			back, ahead := a.NewLabel(), a.NewLabel()
			a.Bind(back)
			a.JumpIf(asm.Above, ahead)
			a.Call(asm.T3)
			a.Jump(back)
			a.Bind(ahead)
		}, "b.hi #12; blr x3; b #-8"},
	} {
		tt.emit()
		want = append(want, strings.Split(tt.text, "; ")...)
	}
	code, _ := a.Bytes()
	if diff := cmp.Diff(want, oracle.Disassemble(t, code, "//", "--triple=aarch64")); diff != "" {
		t.Error(diff)
	}
}

func TestAJumpThatIsTooFarIsReported(t *testing.T) {
	for between, want := range map[int]bool{1<<18 - 2: true, 1<<18 - 1: false} {
		var a Assembler
		end := a.NewLabel()
		a.JumpIf(asm.Equal, end)
		for range between {
			a.Return()
		}
		a.Bind(end)
		if _, ok := a.Bytes(); ok != want {
			t.Errorf("over %d instructions: got %v", between, ok)
		}
	}
}
