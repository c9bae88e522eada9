//go:build !purego

package amd64

import (
	"runtime"
	"syscall"
	"unsafe"
)

// Supported reports whether this build can run machine code.
const Supported = true

// Load makes machine code executable. A host's policy may forbid that.
func Load(machineCode []byte) (*Code, error) {
	text, err := syscall.Mmap(-1, 0, len(machineCode), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		return nil, err
	}
	code := &Code{text}
	runtime.AddCleanup(code, func(text []byte) { _ = syscall.Munmap(text) }, text)
	copy(text, machineCode)
	if err := syscall.Mprotect(text, syscall.PROT_READ|syscall.PROT_EXEC); err != nil {
		return nil, err
	}
	return code, nil
}

// Run runs code from an address with six registers set, and returns what it leaves in RSI.
//
// The scheduler cannot interrupt the code, so it must return soon. It must not use the stack, and
// since it has no write barrier it may store or overwrite only pointers that something else keeps alive.
func Run(address, rdx uintptr, rdi, rbx, r12, r13 unsafe.Pointer, rsi int64) int64
