package engine

import "github.com/globalopt/globalopt/internal/ir"

// A Model stands in for a symbol that the module only declares. A nil *Model means that nothing
// is known: a call stays at run time and may do anything.
type Model struct {
	// Eval runs a call ahead of time, or refuses it; if nil, the call always stays. It may refuse
	// after it has written: its changes are rolled back.
	//
	// For a variable, Eval runs once, on first access, with the address as its one argument. It
	// stores the contents, which are then constant, and must not allocate. A load of bytes that it
	// did not store stays at run time.
	Eval func(*Call)

	// Quick, if not nil, does the usual cases of Eval several times as fast.
	Quick Quick

	// Replaces makes the model of a defined function win over its body.
	Replaces bool

	// Supplied marks a model that the user has given or asked for. Unlike others, it holds under nobuiltin.
	Supplied bool

	// Size, if not zero, is a variable's size, in place of its declared type's.
	Size uint64

	// Effects bounds what a call does when it stays at run time.
	Effects Effects

	// Catches belongs to a personality function. It reports whether a catch clause or a filter's
	// element, given by its type descriptor (null for catch-all), accepts an exception.
	Catches func(c *Call, exception, descriptor Value) bool
}

// Models finds the model of a declared symbol or a defined function, or returns nil. It is asked once for each symbol.
//
// The va_arg instruction is a call to the model of a made-up function named "va_arg".
type Models func(*ir.Global) *Model

// FirstOf returns the Models that asks each of its arguments in turn.
func FirstOf(sets ...Models) Models {
	return func(g *ir.Global) *Model {
		for _, set := range sets {
			if model := set(g); model != nil {
				return model
			}
		}
		return nil
	}
}

// A Family is a set of allocation functions whose blocks one function frees.
type Family uint8

// The families.
const (
	Malloc    Family = iota // free
	New                     // operator delete
	NewArray                // operator delete[]
	Rust                    // __rust_dealloc
	Collected               // a garbage collector's: never freed
	Transient               // cannot outlive the evaluation, such as an exception in flight
)

// An Allocator says how to allocate a block again at run time. It is a heap object's Owner.
type Allocator struct {
	Family Family
	// Aligned says that the alignment was asked for, as with aligned_alloc or std::align_val_t.
	Aligned bool
	// Symbol names the function to call, for New, NewArray and Rust: (size) or, if Aligned or
	// Rust, (size, align). The module need not declare it.
	Symbol string
}
