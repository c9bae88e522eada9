// Package fold computes LLVM's operations on integers and floats, bit for bit.
//
// An [Int] has a fixed width and no sign: each operation says how it reads the bits. A [Float]
// is a bit pattern in one of six formats, and every result is correctly rounded to nearest,
// ties to even. Both are immutable, and no result depends on the host.
//
// An operation that can go wrong returns a [Status] beside its value. Nothing is guessed: where
// the bits of a NaN depend on more than the [FPU] tells, the status has [Unknown].
//
// Integers of up to 128 bits and floats of up to 64 take no allocation. Operands of different
// widths or formats are a bug in the caller, and panic.
package fold
