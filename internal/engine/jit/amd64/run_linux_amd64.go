//go:build !purego

package amd64

import "unsafe"

// Run runs code from an address with the registers of those names set, and returns the last values of two.
func Run(address, t2 uintptr, state, regs, frame unsafe.Pointer, fuel int64) (fuelLeft int64, topFrame uintptr)
