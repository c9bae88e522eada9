//go:build eagerjit

package engine

// isHot is always true in this build, so that every test exercises the machine code.
func isHot(*function) bool { return true }
