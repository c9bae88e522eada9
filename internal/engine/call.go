package engine

import (
	"errors"
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A Call is a model's view of one call. It is valid only during [Model.Eval].
//
// A method that cannot do what it is asked does not return: it refuses the call, with the right
// reason, by a panic that the engine recovers. So a model reads like the function it stands for.
type Call struct {
	callControl

	types   []*ir.Type
	words   []Value
	starts  []int
	results []Value
}

// NumArgs returns how many arguments the call has.
func (c *Call) NumArgs() int { return len(c.types) }

// ArgType returns the type of argument i.
func (c *Call) ArgType(i int) *ir.Type {
	if i >= len(c.types) {
		c.Refuse(Unsupported, "@%s is called with too few arguments", c.Func.Name)
	}
	return c.types[i]
}

// ResultType returns the type that the caller expects.
func (c *Call) ResultType() *ir.Type {
	if c.Inst != nil {
		return c.Inst.Typ
	}
	return c.Func.Content.Elem
}

// Words returns the words of argument i, whatever their kinds.
func (c *Call) Words(i int) []Value {
	c.ArgType(i)
	return c.words[c.starts[i]:c.starts[i+1]]
}

// Arg returns argument i, which takes one word, whatever its kind.
func (c *Call) Arg(i int) Value {
	words := c.Words(i)
	if len(words) != 1 {
		c.Refuse(Unsupported, "argument %d of @%s has the unexpected type %s", i+1, c.Func.Name, c.types[i])
	}
	return words[0]
}

// Uint returns the plain bits of argument i.
func (c *Call) Uint(i int) uint64 { return c.Plain(c.Arg(i)) }

// Int returns the plain bits of argument i, sign-extended.
func (c *Call) Int(i int) int64 { return SignExtend(c.Uint(i), c.Machine.Layout.Bits(c.types[i])) }

// Plain returns v's bits. It refuses a pointer, an undefined value and any other that is not plain.
func (c *Call) Plain(v Value) uint64 {
	bits, err := c.Machine.plain(v)
	c.Check(err)
	return bits
}

// IsNull reports whether a pointer is null, and refuses if that is not known.
func (c *Call) IsNull(p Value) bool { return p.Kind() != memory.Pointer && c.Plain(p) == 0 }

// Operate evaluates an integer instruction on one-word operands of any kind, addresses included.
// from and to are the widths of the operands and of the result.
func (c *Call) Operate(in *ir.Inst, from, to int, a, b Value) Value {
	v, err := c.Machine.taggedScalar(in, from, to, a, b)
	c.Check(err)
	return v
}

// Equal compares two pointers, and refuses if only the linker knows the answer.
func (c *Call) Equal(p, q Value) bool {
	return c.Plain(c.Operate(equality, c.Machine.Layout.PointerBits(0), 1, p, q)) != 0
}

var equality = &ir.Inst{Op: ir.OpICmp, Pred: ir.EQ, Typ: ir.I1}

// Poison returns a poison value that remembers this call as its cause.
func (c *Call) Poison() Value { return c.Machine.poison(c.Inst) }

// Return sets the result. Plain bits are cut to the result's width; a void call ignores it.
func (c *Call) Return(words ...Value) { c.results = append(c.results[:0], words...) }

// ReturnUint sets a one-word result.
func (c *Call) ReturnUint(bits uint64) { c.Return(memory.Bits(bits)) }

// ReturnInt sets a one-word result.
func (c *Call) ReturnInt(n int64) { c.ReturnUint(uint64(n)) }

// ReturnBool sets a one-word result to 1 or 0.
func (c *Call) ReturnBool(b bool) { c.ReturnUint(bit(b)) }

// Caller returns the function that makes the call, or nil if there is none.
func (c *Call) Caller() *ir.Global {
	if len(c.Machine.Calls) == 0 {
		return nil
	}
	return c.Machine.Top().Func()
}

// Variadic returns the variadic arguments of the function that makes the call, for va_start.
func (c *Call) Variadic() []Argument { return c.Machine.Top().Variadic }

// Symbol returns the address of a global by name, declaring it if the module does not.
// content is its type: a function type, or that of a variable.
func (c *Call) Symbol(name string, content *ir.Type) Value {
	v, err := c.Machine.Address(c.Machine.Declare(name, content))
	c.Check(err)
	return v
}

// Invoke calls a function, defined or modelled, and returns the words of its result.
// Anything in it that must stay at run time refuses this call too.
func (c *Call) Invoke(fn Value, args ...Value) []Value {
	c.Exert(generalEffort)
	c.dirty = true
	results, err := c.Machine.invoke(fn, args)
	c.Check(err)
	return slices.Clone(results)
}

// withCall runs f, turning the abort of a Call into its error.
func (m *Machine) withCall(c *Call, f func(*Call)) (err error) {
	defer func() {
		if r := recover(); r != nil {
			a, ok := r.(abort)
			if !ok {
				panic(r)
			}
			err = a.err
		}
	}()
	f(c)
	return nil
}

// runModel evaluates s's model on flattened arguments. The result is valid until the next call.
func (m *Machine) runModel(s *symbol, in *ir.Inst, types []*ir.Type, words []Value, wanted int) ([]Value, error) {
	c := m.takeCall(s.global, in)
	c.types, c.words, c.metered = append(c.types, types...), append(c.words, words...), true
	for _, t := range types {
		c.starts = append(c.starts, c.starts[len(c.starts)-1]+m.WordCount(t))
	}
	writes := m.Memory.Writes()
	err := m.withCall(c, s.model.Eval)
	m.idleCalls = append(m.idleCalls, c)
	if err == nil && wanted > 0 {
		err = m.fitResult(c, wanted)
	}
	if err != nil {
		m.torn = m.torn || c.dirty || m.Memory.Writes() != writes || errors.As(err, new(thrown))
	}
	return c.results, err
}

func (m *Machine) takeCall(g *ir.Global, in *ir.Inst) *Call {
	var c *Call
	if last := len(m.idleCalls) - 1; last >= 0 {
		c, m.idleCalls = m.idleCalls[last], m.idleCalls[:last]
	} else {
		c = &Call{}
	}
	*c = Call{
		callControl: callControl{Machine: m, Func: g, Inst: in},
		types:       c.types[:0], words: c.words[:0], starts: append(c.starts[:0], 0), results: c.results[:0],
	}
	return c
}

func (m *Machine) fitResult(c *Call, wanted int) error {
	if len(c.results) != wanted {
		return Refuse(Unsupported, "@%s is declared with the unexpected result type %s", c.Func.Name, c.ResultType())
	}
	if t := c.ResultType(); wanted == 1 && t.IsScalar() {
		c.results[0].Bits &= lowBits(m.Layout.Bits(t))
		return nil
	}
	for i, w := range m.Shape(c.ResultType()).Words {
		c.results[i].Bits &= lowBits(w.Bits)
	}
	return nil
}

func (m *Machine) initializeModel(s *symbol, o *memory.Object) error {
	if s.model == nil || s.model.Eval == nil {
		return nil
	}
	p, torn := o.Pointer(), m.torn
	err := m.Memory.Unset(p, o.Size())
	if err == nil {
		_, err = m.runModel(s, nil, []*ir.Type{s.global.Typ}, []Value{p}, 0)
	}
	m.torn = torn
	for i := uint64(0); i < o.Size() && err == nil; i++ {
		if v, _ := m.Memory.Load(p.Add(i), 1); v.Kind() == memory.Undefined {
			err = m.Memory.Pin(p.Add(i), 1)
		}
	}
	return err
}
