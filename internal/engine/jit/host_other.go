//go:build !linux || !(amd64 || arm64) || purego

package jit

import (
	"errors"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
)

// Supported reports whether this build can run machine code.
const Supported = false

// These are never reached, since the tier is never on.

func newAssembler() asm.Assembler { panic(errors.ErrUnsupported) }

func runCode(_, _ uintptr, _, _, _ unsafe.Pointer, _ int64) (int64, uintptr) {
	panic(errors.ErrUnsupported)
}
