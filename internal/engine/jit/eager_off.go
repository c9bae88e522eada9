//go:build !eagerjit

package jit

const eager = false
