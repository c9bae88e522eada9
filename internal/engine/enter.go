package engine

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/ir"
)

// A frameMaker makes frames and gives them their arguments.
type frameMaker struct {
	storage
	registerBytes uint64  // what the registers of all functions take
	scratch       []Value // valid until the next instruction
}

// push makes a frame whose parameters are not set yet.
func (m *frameMaker) push(fn *runstate.Function) (*Frame, error) {
	if len(m.Calls) >= m.MaxDepth {
		return nil, Refuse(DepthLimit, "calls nest more than %d deep", m.MaxDepth)
	}
	if fn.Active == len(fn.Pool) {
		size := uint64(len(fn.Template)) * regcode.ValueSize
		if fn.Active > 0 && m.registerBytes+size+m.Memory.Used() > m.Config.MaxMemory {
			return nil, Refuse(MemoryLimit, "the call stack outgrows the memory budget")
		}
		m.registerBytes += size
		m.Exert(size / bytesPerStep)
		fn.Pool = append(fn.Pool, &slices.Clone(fn.Template)[0])
	}
	m.Calls = slices.Grow(m.Calls, 1)
	m.Calls = m.Calls[:len(m.Calls):min(cap(m.Calls), m.MaxDepth)] // so that a fast call checks only one limit
	m.Activate(fn)
	return m.Top(), nil
}

func (m *frameMaker) gatherArgs(f *Frame, site callSite) []Value {
	words := m.scratch[:0]
	for _, slot := range site.Args {
		words = append(words, f.Regs()[slot])
	}
	m.scratch = words
	return words
}

func (m *frameMaker) callFunction(f *Frame, in *ir.Inst, site callSite) error {
	fn := site.Fn
	variadic := m.variadicArgs(f, in, fn)
	words := m.gatherArgs(f, site)
	if in.Flags&ir.MustTail == 0 || fn.CopiesArgs || f.Watch {
		if in.Flags&ir.MustTail != 0 && variadic == nil {
			variadic = f.Variadic
		}
		return m.enter(fn, words, variadic)
	}
	replaced := *f
	m.AbandonTo(len(m.Calls) - 1)
	if err := m.enter(fn, words, replaced.Variadic); err != nil {
		m.torn = true
		return err
	}
	m.Top().Event, m.Top().Entered = replaced.Event, replaced.Entered
	return nil
}

func (m *frameMaker) variadicArgs(f *Frame, in *ir.Inst, fn *runstate.Function) (variadic []Argument) {
	if t := fn.Global.Content; t.Variadic {
		for i, arg := range in.CallArgs()[len(t.Fields):] {
			i += len(t.Fields)
			m.Exert(variadicEffort)
			variadic = append(variadic, Argument{Type: arg.Type(), Words: slices.Clone(f.Operand(in, i+1)), Attrs: in.ArgAttrs(i)})
		}
	}
	return variadic
}

// enter pushes a frame and gives it its arguments, copying those that are passed by value.
func (m *frameMaker) enter(fn *runstate.Function, words []Value, variadic []Argument) error {
	f, err := m.push(fn)
	if err != nil {
		return err
	}
	copy(f.Regs()[:fn.ParamWords], words)
	f.Variadic = variadic
	for _, param := range fn.Graph.Body.Params {
		if param.Attrs.ByVal != nil && err == nil {
			err = m.copyByValue(&fn.Values[param.ID].Place.In(f.Regs())[0], param.Attrs)
		}
	}
	for _, arg := range variadic {
		if arg.Attrs.ByVal != nil && err == nil {
			err = m.copyByValue(&arg.Words[0], arg.Attrs)
		}
	}
	if err != nil {
		m.AbandonTo(len(m.Calls) - 1)
	}
	return err
}

func (m *frameMaker) copyByValue(arg *Value, attrs ir.ParamAttrs) error {
	size, source := m.Layout.Size(attrs.ByVal), m.pointer(*arg)
	p, err := m.alloca(size, max(attrs.Align, m.Layout.Align(attrs.ByVal)))
	if err != nil {
		return err
	}
	*arg = p
	m.Fuel -= int64(size / bytesPerStep)
	return m.explain(m.Memory.Copy(p, source, size), source)
}

func (m *frameMaker) enterWith(s *symbol, args []Value) error {
	fn, err := m.compiled(s)
	if err != nil {
		return err
	}
	if len(args) < fn.ParamWords {
		return Refuse(Unsupported, "@%s is called with too few arguments", s.global.Name)
	}
	return m.enter(fn, m.cutToParams(fn, args), nil)
}

// cutToParams clears the bits past each parameter's width. A callback may take narrower
// parameters than the library passes.
func (m *frameMaker) cutToParams(fn *runstate.Function, args []Value) []Value {
	words := m.scratch[:0]
	for _, param := range fn.Graph.Body.Params {
		for _, w := range m.Shape(param.Typ).Words {
			v := args[len(words)]
			if w.Bits > 0 && v.Tag == 0 {
				v.Bits &= lowBits(w.Bits)
			}
			words = append(words, v)
		}
	}
	m.scratch = words
	return words
}
