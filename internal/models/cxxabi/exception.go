package cxxabi

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/memory"
)

// An exception is a block that holds a header of our own and then the thrown object.
// Landing pads receive the header's address.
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
	headerSize
)

var transient = engine.Allocator{Family: engine.Transient}

func newException(c *engine.Call, size uint64) exception {
	if defines(c.Machine.Module, "malloc") {
		c.Refuse(engine.Exception, "the library would allocate the exception with the program's malloc")
	}
	c.Hold()
	e := exception{c, c.Allocate(headerSize+min(size, 1<<60), 16, &transient)}
	c.Fill(e.header, 0, headerSize)
	return e
}

func exceptionAt(c *engine.Call, header engine.Value) exception {
	c.Block(header, engine.Transient)
	return exception{c, header}
}

func exceptionOf(c *engine.Call, object engine.Value) exception {
	c.Object(object)
	return exceptionAt(c, Offset(c, object, -headerSize))
}

func (e exception) object() engine.Value             { return e.header.Add(headerSize) }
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
	e.c.Throw(e.header)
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
func catches(c *engine.Call, header, descriptor engine.Value) bool {
	e := exceptionAt(c, header)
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
