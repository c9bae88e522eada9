package amd64

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

const (
	rax, rcx, rdx, r8, r9, r10 = asm.T0, asm.T1, asm.T2, asm.T3, asm.T4, asm.T5
	rdi, rbx, r12, r13, rsi    = asm.State, asm.Regs, asm.Frame, asm.Kept2, asm.Fuel
)

func TestLLVMReadsWhatWasMeant(t *testing.T) {
	var a Assembler
	var want []string
	is := func(text string) { want = append(want, strings.Split(text, "; ")...) }
	names := map[asm.Reg]string{rax: "rax", rbx: "rbx", rsi: "rsi", r8: "r8", r12: "r12", r13: "r13"}
	for _, r := range []asm.Reg{rax, rbx, rsi, r8, r12, r13} {
		for _, base := range []asm.Reg{rbx, r8, r12, r13} { // the last two have encodings of their own
			a.Move(r, base.At(-128))
			is(fmt.Sprintf("mov %s, qword ptr [%s - 128]", names[r], names[base]))
			a.Store(8, base.At(128), r)
			is(fmt.Sprintf("mov qword ptr [%s + 128], %s", names[base], names[r]))
			a.Address(rax, base.Index(r, 3))
			is(fmt.Sprintf("lea rax, [%s + 8*%s]", names[base], names[r]))
		}
	}
	for _, tt := range []struct {
		emit func()
		text string
	}{
		{func() { a.Move(r9, asm.Imm(1<<32-1)) }, "mov r9d, 4294967295"},
		{func() { a.Move(rdx, asm.Imm(1<<32)) }, "movabs rdx, 4294967296"},
		{func() { a.MoveIf(asm.Unordered, rax, asm.Imm(1)) }, "mov r11d, 1; cmovp rax, r11"},
		{func() { a.Set(asm.Less.Not(), rsi) }, "setge sil; movzx esi, sil"},
		{func() { a.Load(2, r10, rcx.Index(rax, 0)) }, "movzx r10d, word ptr [rcx + rax]"},
		{func() { a.Load(4, rax, rax) }, "mov eax, eax"},
		{func() { a.Store(1, rdi.At(1), asm.Imm(7)) }, "mov byte ptr [rdi + 1], 7"},
		{func() { a.Store(2, rdi.At(1), asm.Imm(7)) }, "mov word ptr [rdi + 1], 7"},
		{func() { a.Store(2, rdi.At(1), r9) }, "mov word ptr [rdi + 1], r9w"},
		{func() { a.Store(8, rdi.At(1), ^asm.Imm(0)) }, "mov qword ptr [rdi + 1], -1"},
		{func() { a.Store(8, rdi.At(1), asm.Imm(1<<31)) }, "mov r11d, 2147483648; mov qword ptr [rdi + 1], r11"},
		{func() { a.Do(asm.Add, rax, asm.Imm(127)) }, "add rax, 127"},
		{func() { a.Do(asm.Or, rdi.At(8), asm.Imm(128)) }, "or qword ptr [rdi + 8], 128"},
		{func() { a.Do(asm.And, rcx, asm.Imm(1<<31)) }, "mov r11d, 2147483648; and rcx, r11"},
		{func() { a.Do(asm.Sub, r8, rdi.At(8)) }, "sub r8, qword ptr [rdi + 8]"},
		{func() { a.Do(asm.Xor, rax, r9) }, "xor rax, r9"},
		{func() { a.Do(asm.Compare, rdi.At(8), rax) }, "cmp qword ptr [rdi + 8], rax"},
		{func() { a.Test(rdx, asm.Imm(6)) }, "test rdx, 6"},
		{func() { a.Test(rdx, rdx) }, "test rdx, rdx"},
		{func() { a.Multiply(rcx, asm.Imm(24)) }, "mov r11d, 24; imul rcx, r11"},
		{func() { a.MultiplyUnsigned(rcx) }, "mul rcx"},
		{func() { a.Divide(true, rcx) }, "cqo; idiv rcx"},
		{func() { a.Divide(false, rcx) }, "mov edx, 0; div rcx"},
		{func() { a.Shift(asm.Left, rax, rcx); a.Shift(asm.Left, rax, asm.Imm(0)) }, "shl rax, cl"},
		{func() { a.Shift(asm.Right, r8, asm.Imm(3)); a.Shift(asm.RightSigned, rax, asm.Imm(63)) }, "shr r8, 3; sar rax, 63"},
		{func() { a.LowestBit(rax, r8); a.HighestBit(r9, rcx) }, "bsf rax, r8; bsr r9, rcx"},
		{func() { a.SwapBytes(rax); a.SwapBytes(r9) }, "bswap rax; bswap r9"},
		{func() { a.TakeReturn(rax); a.TakeReturn(r9); a.ReturnTo(r8) }, "pop rax; pop r9; push r8; ret"},
		{func() { a.Move(asm.Kept3, asm.Kept3.Index(asm.Kept3, 0)) }, "mov rbp, qword ptr [rbp + rbp]"},
		{func() { a.JumpTo(r8); a.Return() }, "jmp r8; ret"},
		{func() { a.Float(asm.FloatLoad, false, asm.LastFloat) }, "movaps xmm0, xmm14"},
		{func() { a.Float(asm.FloatSub, true, asm.FloatReg(9)) }, "subsd xmm0, xmm9"},
		{func() { a.MoveFloat(asm.LastFloat, asm.X) }, "movaps xmm14, xmm0"},
		{func() { a.MoveFloat(9, r9) }, "movq xmm9, r9"},
		{func() { a.MoveFloat(4, rbx.At(8)) }, "movq xmm4, qword ptr [rbx + 8]"},
		{func() { a.MoveFloat(4, asm.Imm(7)) }, "mov r11d, 7; movq xmm4, r11"},
		{func() { a.Float(asm.FloatLoad, true, rbx.At(8)) }, "movsd xmm0, qword ptr [rbx + 8]"},
		{func() { a.Float(asm.FloatStore, false, rbx.At(8)) }, "movss dword ptr [rbx + 8], xmm0"},
		{func() { a.Float(asm.FloatDiv, false, rbx.At(8)) }, "divss xmm0, dword ptr [rbx + 8]"},
		{func() { a.Float(asm.FloatCompare, true, rbx.At(8)) }, "ucomisd xmm0, qword ptr [rbx + 8]"},
		{func() { a.Float(asm.FloatCompare, false, rbx.At(8)) }, "ucomiss xmm0, dword ptr [rbx + 8]"},
		{func() { a.Float(asm.FloatConvert, true, rbx.At(8)) }, "xorps xmm0, xmm0; cvtsd2ss xmm0, qword ptr [rbx + 8]"},
		{func() { a.Float(asm.FloatFromInt, true, rcx) }, "xorps xmm0, xmm0; cvtsi2sd xmm0, rcx"},
		{func() { a.Float(asm.FloatTruncate, true, rcx) }, "cvttsd2si rcx, xmm0"},
		{func() { a.Float(asm.FloatBits, true, rcx); a.Float(asm.FloatBits, false, rcx) }, "movq rcx, xmm0; movd ecx, xmm0"},
		{func() {
			back, ahead := a.NewLabel(), a.NewLabel()
			a.Bind(back)
			a.JumpIf(asm.Above, ahead)
			a.Call(r8)
			a.Jump(back)
			a.Bind(ahead)
		}, "ja 8; call r8; jmp -14"},
	} {
		tt.emit()
		is(tt.text)
	}
	code, _ := a.Bytes()
	if diff := cmp.Diff(want, oracle.Disassemble(t, code, "#", "--triple=x86_64", "--output-asm-variant=1")); diff != "" {
		t.Error(diff)
	}
}
