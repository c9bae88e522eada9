//go:build !purego

package arm64

import "unsafe"

// Run runs code from an address with the registers of those names set, and returns the fuel that is left.
func Run(address, t2 uintptr, state, regs, frame, memory unsafe.Pointer, fuel int64) int64
