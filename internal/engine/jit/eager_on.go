//go:build eagerjit

package jit

// eager is true in this build, so that every test exercises the machine code.
const eager = true
