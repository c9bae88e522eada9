package libc

import "github.com/globalopt/globalopt/internal/engine"

// quick returns the fast way to do a function's usual cases, or nil.
func (l *library) quick(name string) engine.Quick {
	switch name {
	case "malloc":
		if !l.ownAllocator {
			return engine.QuickAllocate(l.mallocAlign, plainBlock)
		}
	case "calloc":
		if !l.ownAllocator {
			return engine.QuickAllocateZeroed(l.mallocAlign, plainBlock)
		}
	case "free":
		if !l.ownAllocator {
			return engine.QuickFree(engine.Malloc)
		}
	case "memcpy", "memmove":
		return engine.QuickCopy
	case "memset":
		return engine.QuickFill
	case "strlen":
		return engine.QuickLength
	case "strcpy":
		return engine.QuickCopyString
	case "strncmp":
		if l.returnsDifference() {
			return engine.QuickComparePrefixes
		}
	case "strcmp":
		if l.returnsDifference() {
			return engine.QuickCompareStrings
		}
	case "memcmp", "bcmp":
		if l.returnsDifference() {
			return engine.QuickCompareBytes
		}
	}
	return nil
}
