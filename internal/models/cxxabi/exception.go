package cxxabi

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// An exception is a block that holds a header of our own, room for the unwinder's record, and then
// the thrown object.
type exception struct {
	c      *engine.Call
	header engine.Value
}

// The header's fields, eight bytes apart.
const (
	typeField = 8 * iota
	destructorField
	adjustedField // what the chosen handler receives
	outerField    // the exception that was being handled when this one was caught
	handlersField // how many handlers are running
	flyingField   // 1 from a throw or rethrow to the catch
)

// objectOffset leaves room for the header and the largest record, and keeps the object aligned.
const objectOffset = 144

// recordSize returns the size of an _Unwind_Exception. Landing pads receive its address, and a
// handler that takes a pointer by reference steps over it to find the object.
func recordSize(m *ir.Module) int64 {
	switch arch := m.Arch(); {
	case m.Lookup("__gxx_personality_seh0") != nil:
		return 32 + 4*int64(m.Layout.PointerSize())
	case arith.IsARM32(arch) && (strings.Contains(m.Triple, "eabi") || strings.Contains(m.Triple, "android")):
		return 88
	case strings.HasPrefix(arch, "mips") && !strings.Contains(arch, "64"):
		return 24
	}
	return 32
}

var transient = engine.Allocator{Family: engine.Transient}

func newException(c *engine.Call, size uint64) exception {
	if defines(c.Machine.Module, "malloc") {
		c.Refuse(engine.Exception, "the library would allocate the exception with the program's malloc")
	}
	c.Hold()
	e := exception{c, c.Allocate(objectOffset+min(size, 1<<60), 16, &transient)}
	c.Fill(e.header, 0, objectOffset)
	return e
}

// exceptionAt finds the exception whose record a landing pad has received.
func exceptionAt(c *engine.Call, record engine.Value) exception {
	c.Object(record)
	return exceptionOf(c, Offset(c, record, recordSize(c.Machine.Module)))
}

func exceptionOf(c *engine.Call, object engine.Value) exception {
	c.Object(object)
	header := Offset(c, object, -objectOffset)
	c.Block(header, engine.Transient)
	return exception{c, header}
}

func (e exception) object() engine.Value             { return e.header.Add(objectOffset) }
func (e exception) get(field uint64) engine.Value    { return e.c.LoadPointer(e.header.Add(field)) }
func (e exception) set(field uint64, v engine.Value) { e.c.StorePointer(e.header.Add(field), v) }

func (e exception) free() {
	e.c.Free(e.header, engine.Transient)
	e.c.Release()
}

// innermost returns where the exception that is being handled is recorded.
func innermost(c *engine.Call) engine.Value { return c.Private("caught exception", 8, 8, nil) }

func handled(c *engine.Call) exception {
	header := c.LoadPointer(innermost(c))
	if header.IsNull() {
		c.Refuse(engine.Exception, "the exception was thrown at run time")
	}
	return exception{c, header}
}

// addUncaught changes the number of exceptions in flight and returns it.
func addUncaught(c *engine.Call, change int64) uint64 {
	counter := c.Private("uncaught exceptions", 4, 4, nil)
	n := c.LoadUint(counter, 4) + uint64(change)
	c.StoreUint(counter, 4, n)
	return n
}

func (e exception) throw(typ, destructor engine.Value) {
	e.set(typeField, typ)
	e.set(destructorField, destructor)
	e.raise()
}

func (e exception) raise() {
	e.set(flyingField, memory.Bits(1))
	addUncaught(e.c, 1)
	e.c.Throw(Offset(e.c, e.object(), -recordSize(e.c.Machine.Module)))
}

func rethrow(c *engine.Call) {
	e := handled(c)
	if !e.get(flyingField).IsNull() {
		c.Refuse(engine.Exception, "an exception is rethrown while it is in flight")
	}
	e.raise()
}

func beginCatch(c *engine.Call) {
	e := exceptionAt(c, c.Arg(0))
	handlers := e.get(handlersField)
	if handlers.IsNull() {
		e.set(outerField, c.LoadPointer(innermost(c)))
		c.StorePointer(innermost(c), e.header)
	}
	e.set(handlersField, handlers.Add(1))
	e.set(flyingField, engine.Value{})
	addUncaught(c, -1)
	c.Return(e.get(adjustedField))
}

func endCatch(c *engine.Call) {
	e := handled(c)
	handlers := e.get(handlersField).Bits - 1
	e.set(handlersField, memory.Bits(handlers))
	if handlers > 0 {
		return
	}
	c.StorePointer(innermost(c), e.get(outerField))
	if e.get(flyingField).IsNull() {
		if destructor := e.get(destructorField); !destructor.IsNull() {
			c.Invoke(destructor, e.object())
		}
		e.free()
	}
}

// catches is the personality's test of one clause. It records what the handler is to receive.
func catches(c *engine.Call, record, descriptor engine.Value) bool {
	e := exceptionAt(c, record)
	adjusted, ok := e.object(), true
	if !c.IsNull(descriptor) {
		adjusted, ok = convert(typeAt(c, e.get(typeField)), typeAt(c, descriptor), adjusted)
	}
	if ok {
		e.set(adjustedField, adjusted)
	}
	return ok
}

// convert applies the conversions that a handler allows. A pointer is passed by value.
func convert(thrown, wanted typeInfo, object engine.Value) (engine.Value, bool) {
	c := thrown.c
	switch {
	case thrown.isPointer() && wanted.isPointer():
		return convertPointer(thrown, wanted, c.LoadPointer(object))
	case thrown.is(wanted):
		return object, true
	case thrown.name == nullptrType && wanted.isPointer():
		return engine.Value{}, true
	case wanted.isMemberPointer() && (thrown.name == nullptrType || thrown.isMemberPointer()):
		c.Refuse(engine.Unsupported, "a handler converts a pointer to member")
	}
	return publicBase(subobjects(thrown, object), wanted)
}

func convertPointer(thrown, wanted typeInfo, p engine.Value) (engine.Value, bool) {
	c := thrown.c
	from, has := thrown.pointee()
	to, allowed := wanted.pointee()
	switch {
	case thrown.is(wanted):
		return p, true
	case has&^allowed&cvQualifiers != 0:
		return p, false
	case to.name == voidType:
		return p, !from.isFunction()
	case from.isFunction() && to.isFunction(), from.isPointer() && to.isPointer(), from.isMemberPointer():
		c.Refuse(engine.Unsupported, "a handler converts a pointer to a function or to a pointer")
	}
	if c.IsNull(p) {
		_, ok := publicBase(subobjects(from, engine.Value{}), to)
		return p, ok
	}
	return publicBase(subobjects(from, p), to)
}
