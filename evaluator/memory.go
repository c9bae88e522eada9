package evaluator

import (
	"errors"

	"github.com/llir/llvm/ir/types"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// A Memory is the variables and the heap of an [Instance], a [Stepper] or a [HostCall].
//
// Every access is checked as the program's own are: one that is out of bounds, to a freed block or
// to a constant is an [*Error]. A pointer p is a [Value] or an llir constant, such as a global.
// A value x is any that [Value] lists.
type Memory struct {
	lend    func(func(*engine.Call)) error
	forHost bool
}

func (m Memory) do(f func(bridge)) error {
	if m.lend == nil {
		return errors.New("evaluator: the Memory belongs to nothing")
	}
	return exported(m.lend(func(c *engine.Call) { f(bridge{c, m.forHost}) }))
}

// get is [Memory.do] for an operation that has a result.
func get[T any](m Memory, f func(bridge) T) (result T, err error) {
	err = m.do(func(b bridge) { result = f(b) })
	return result, err
}

// Address returns a pointer to the variable or function of a name, without its @.
func (m Memory) Address(name string) (Value, error) {
	return get(m, func(b bridge) Value {
		g := b.global(name)
		return valueOf(b.Machine, g.Typ, b.flatten(nil, g))
	})
}

// Global returns the contents of a variable.
func (m Memory) Global(name string) (Value, error) {
	return get(m, func(b bridge) Value { return b.value(b.load(b.variable(name))) })
}

// SetGlobal gives a variable the contents x.
func (m Memory) SetGlobal(name string, x any) error {
	return m.do(func(b bridge) {
		p, t := b.variable(name)
		b.store(p, b.convert(t, x))
	})
}

// Allocate returns a pointer to a new heap block of zeros, aligned to 16 bytes.
//
// The block is the host's: the program's free and delete do not take it. If start-up code keeps it,
// it becomes a global variable, so at run time nothing may free it. That suits a garbage collector
// that scans globals, or an arena.
func (m Memory) Allocate(size uint64) (Value, error) {
	return get(m, func(b bridge) Value { return b.pointerValue(b.allocate(size, blockAlign)) })
}

// New is [Memory.Allocate] for a block that holds x as type t.
func (m Memory) New(t types.Type, x any) (Value, error) {
	return get(m, func(b bridge) Value {
		content, layout := b.sizedType(t), b.Machine.Layout
		p := b.allocate(layout.Size(content), max(blockAlign, layout.Align(content)))
		b.store(p, b.convert(content, x))
		return b.pointerValue(p)
	})
}

// Free ends the life of a block that the host allocated. It ignores a null pointer.
func (m Memory) Free(p any) error {
	return m.do(func(b bridge) { b.Free(b.pointer(p), engine.Collected) })
}

// Load returns the value of type t at p. A number whose bytes were never set is undef.
func (m Memory) Load(p any, t types.Type) (Value, error) {
	return get(m, func(b bridge) Value { return b.value(b.load(b.pointer(p), b.sizedType(t))) })
}

// Store writes x at p, as type t.
func (m Memory) Store(p any, t types.Type, x any) error {
	return m.do(func(b bridge) { b.store(b.pointer(p), b.convert(b.sizedType(t), x)) })
}

// Read returns a copy of the n bytes at p. They must be set, and no part of a pointer.
func (m Memory) Read(p any, n uint64) ([]byte, error) {
	return get(m, func(b bridge) []byte { return b.Read(b.pointer(p), n) })
}

// ReadString returns the bytes at p up to the first zero.
func (m Memory) ReadString(p any) (string, error) {
	return get(m, func(b bridge) string { return string(b.CString(b.pointer(p))) })
}

// Write copies data to p.
func (m Memory) Write(p any, data []byte) error {
	return m.do(func(b bridge) { b.Write(b.pointer(p), data) })
}

// SizeOf returns the bytes that a value of type t takes in an array, on the module's target.
func (m Memory) SizeOf(t types.Type) (uint64, error) {
	return get(m, func(b bridge) uint64 { return b.Machine.Layout.Size(b.sizedType(t)) })
}

func (b bridge) pointerValue(p engine.Value) Value {
	return valueOf(b.Machine, b.Machine.Module.PointerTo(ir.I8, 0), []engine.Value{p})
}
