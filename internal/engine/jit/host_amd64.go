//go:build linux && !purego

package jit

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/amd64"
	"github.com/globalopt/globalopt/internal/engine/jit/asm"
)

// Supported reports whether this build can run machine code.
const Supported = true

func newAssembler() asm.Assembler { return new(amd64.Assembler) }

func runCode(address, t2 uintptr, state, regs, frame unsafe.Pointer, fuel int64) (int64, uintptr) {
	return amd64.Run(address, t2, state, regs, frame, fuel)
}
