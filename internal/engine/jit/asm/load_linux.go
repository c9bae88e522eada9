package asm

import (
	"runtime"
	"syscall"
)

// Load makes machine code executable. A host's policy may forbid that.
// On arm64, Linux brings the instruction cache up to date when a page first becomes executable.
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
