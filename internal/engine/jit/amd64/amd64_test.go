package amd64

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

func disassemble(t *testing.T, code []byte) (lines []string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(path, fmt.Appendf(nil, "% #x", code), 0o600); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(oracle.Run(t, "llvm-mc", "--disassemble", "--triple=x86_64", "--output-asm-variant=1", path))) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 0 && words[0] != ".text" {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

func TestLLVMReadsWhatWasMeant(t *testing.T) {
	var a Assembler
	var want []string
	is := func(text string) { want = append(want, strings.Split(text, "; ")...) }
	names := map[Reg]string{RAX: "rax", RBX: "rbx", RSI: "rsi", R8: "r8", R12: "r12", R13: "r13"}
	for _, r := range []Reg{RAX, RBX, RSI, R8, R12, R13} {
		for _, base := range []Reg{RBX, R8, R12, R13} { // the last two have encodings of their own
			a.Move(r, base.At(-128))
			is(fmt.Sprintf("mov %s, qword ptr [%s - 128]", names[r], names[base]))
			a.Store(8, base.At(128), r)
			is(fmt.Sprintf("mov qword ptr [%s + 128], %s", names[base], names[r]))
			a.Address(RAX, base.Index(r, 3))
			is(fmt.Sprintf("lea rax, [%s + 8*%s]", names[base], names[r]))
		}
	}
	for _, tt := range []struct {
		emit func()
		text string
	}{
		{func() { a.Move(R9, Imm(1<<32-1)) }, "mov r9d, 4294967295"},
		{func() { a.Move(RDX, Imm(1<<32)) }, "movabs rdx, 4294967296"},
		{func() { a.MoveIf(Parity, RAX, Imm(1)) }, "mov r11d, 1; cmovp rax, r11"},
		{func() { a.Set(Less.Not(), RSI) }, "setge sil; movzx esi, sil"},
		{func() { a.Load(2, R10, RCX.Index(RAX, 0)) }, "movzx r10d, word ptr [rcx + rax]"},
		{func() { a.Load(4, RAX, RAX) }, "mov eax, eax"},
		{func() { a.Store(1, RDI.At(1), Imm(7)) }, "mov byte ptr [rdi + 1], 7"},
		{func() { a.Store(2, RDI.At(1), Imm(7)) }, "mov word ptr [rdi + 1], 7"},
		{func() { a.Store(2, RDI.At(1), R9) }, "mov word ptr [rdi + 1], r9w"},
		{func() { a.Store(8, RDI.At(1), ^Imm(0)) }, "mov qword ptr [rdi + 1], -1"},
		{func() { a.Store(8, RDI.At(1), Imm(1<<31)) }, "mov r11d, 2147483648; mov qword ptr [rdi + 1], r11"},
		{func() { a.Do(Add, RAX, Imm(127)) }, "add rax, 127"},
		{func() { a.Do(Or, RDI.At(8), Imm(128)) }, "or qword ptr [rdi + 8], 128"},
		{func() { a.Do(And, RCX, Imm(1<<31)) }, "mov r11d, 2147483648; and rcx, r11"},
		{func() { a.Do(Sub, R8, RDI.At(8)) }, "sub r8, qword ptr [rdi + 8]"},
		{func() { a.Do(Xor, RAX, R9) }, "xor rax, r9"},
		{func() { a.Do(Compare, RDI.At(8), RAX) }, "cmp qword ptr [rdi + 8], rax"},
		{func() { a.Test(RDX, Imm(6)) }, "test rdx, 6"},
		{func() { a.Test(RDX, RDX) }, "test rdx, rdx"},
		{func() { a.Multiply(RCX, Imm(24)) }, "mov r11d, 24; imul rcx, r11"},
		{func() { a.MultiplyUnsigned(RCX) }, "mul rcx"},
		{func() { a.Divide(true, RCX) }, "cqo; idiv rcx"},
		{func() { a.Divide(false, RCX) }, "mov edx, 0; div rcx"},
		{func() { a.Shift(Left, RAX, RCX); a.Shift(Left, RAX, Imm(0)) }, "shl rax, cl"},
		{func() { a.Shift(Right, R8, Imm(3)); a.Shift(RightSigned, RAX, Imm(63)) }, "shr r8, 3; sar rax, 63"},
		{func() { a.LowestBit(RAX, R8); a.HighestBit(R9, RCX) }, "bsf rax, r8; bsr r9, rcx"},
		{func() { a.SwapBytes(RAX); a.SwapBytes(R9) }, "bswap rax; bswap r9"},
		{func() { a.JumpTo(R8); a.Return() }, "jmp r8; ret"},
		{func() { a.Float(FloatLoad, false, LastFloat) }, "movaps xmm0, xmm14"},
		{func() { a.Float(FloatSub, true, FloatReg(9)) }, "subsd xmm0, xmm9"},
		{func() { a.MoveFloat(LastFloat, X) }, "movaps xmm14, xmm0"},
		{func() { a.MoveFloat(9, R9) }, "movq xmm9, r9"},
		{func() { a.MoveFloat(4, RBX.At(8)) }, "movq xmm4, qword ptr [rbx + 8]"},
		{func() { a.MoveFloat(4, Imm(7)) }, "mov r11d, 7; movq xmm4, r11"},
		{func() { a.Float(FloatLoad, true, RBX.At(8)) }, "movsd xmm0, qword ptr [rbx + 8]"},
		{func() { a.Float(FloatStore, false, RBX.At(8)) }, "movss dword ptr [rbx + 8], xmm0"},
		{func() { a.Float(FloatDiv, false, RBX.At(8)) }, "divss xmm0, dword ptr [rbx + 8]"},
		{func() { a.Float(FloatCompare, true, RBX.At(8)) }, "ucomisd xmm0, qword ptr [rbx + 8]"},
		{func() { a.Float(FloatCompare, false, RBX.At(8)) }, "ucomiss xmm0, dword ptr [rbx + 8]"},
		{func() { a.Float(FloatConvert, true, RBX.At(8)) }, "xorps xmm0, xmm0; cvtsd2ss xmm0, qword ptr [rbx + 8]"},
		{func() { a.Float(FloatFromInt, true, RCX) }, "xorps xmm0, xmm0; cvtsi2sd xmm0, rcx"},
		{func() { a.Float(FloatTruncate, true, RCX) }, "cvttsd2si rcx, xmm0"},
		{func() { a.Float(FloatBits, true, RCX); a.Float(FloatBits, false, RCX) }, "movq rcx, xmm0; movd ecx, xmm0"},
		{func() {
			back, ahead := a.NewLabel(), a.NewLabel()
			a.Bind(back)
			a.JumpIf(Above, ahead)
			a.AddressOf(R8, ahead)
			a.Jump(back)
			a.Bind(ahead)
		}, "ja 12; lea r8, [rip + 5]; jmp -18"},
	} {
		tt.emit()
		is(tt.text)
	}
	if diff := cmp.Diff(want, disassemble(t, a.Bytes())); diff != "" {
		t.Error(diff)
	}
}

func TestRunPassesRegisters(t *testing.T) {
	var a Assembler
	for _, r := range []Reg{RDI, RBX, R12, R13} {
		a.Multiply(RSI, Imm(10))
		a.Do(Add, RSI, r.At(0))
	}
	a.Multiply(RSI, Imm(10))
	a.Do(Add, RSI, RDX)
	a.Return()
	code, err := Load(a.Bytes())
	if (err == nil) != Supported {
		t.Fatalf("Supported is %v, but Load gives %v", Supported, err)
	} else if err != nil {
		return
	}
	digit := func(n int64) unsafe.Pointer { return unsafe.Pointer(&n) }
	if got := Run(code.Address(0), 6, digit(2), digit(3), digit(4), digit(5), 1); got != 123456 {
		t.Errorf("got %d, want 123456", got)
	}
	runtime.KeepAlive(code)
}
