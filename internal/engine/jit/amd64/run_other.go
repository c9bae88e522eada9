//go:build !linux || !amd64 || purego

package amd64

import (
	"errors"
	"unsafe"
)

// Supported reports whether this build can run machine code.
const Supported = false

// Load fails in this build.
func Load([]byte) (*Code, error) { return nil, errors.ErrUnsupported }

// Run is never reached in this build, which has no [Code] to take an address from.
func Run(address, rdx uintptr, rdi, rbx, r12, r13 unsafe.Pointer, rsi int64) int64 {
	panic(errors.ErrUnsupported)
}
