package asm

import "unsafe"

// Code is machine code that is ready to run. It is unmapped once it is unreachable, so whoever
// holds an address in it must hold the Code too.
type Code struct{ text []byte }

// Address returns the address of the instruction at an offset.
func (c *Code) Address(offset int32) uintptr { return uintptr(unsafe.Pointer(&c.text[offset])) }
