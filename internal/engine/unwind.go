package engine

import (
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
	"github.com/globalopt/globalopt/memory"
)

// throw unwinds in two phases, as the Itanium ABI does: no cleanup runs unless a handler exists.
func (m *Machine) throw(exception Value) error {
	for i := len(m.Calls) - 1; i >= m.Floor; i-- {
		selector, _, err := m.landing(&m.Calls[i], exception)
		if err != nil {
			return err
		}
		if !selector.IsNull() {
			return m.unwind(exception)
		}
	}
	return Refuse(Exception, "nothing here catches the exception")
}

func (m *Machine) resumeUnwinding(f *Frame, in *ir.Inst) error {
	words := f.Operand(in, 0)
	if len(words) != 2 || words[0].Kind() != memory.Pointer || m.Holds == 0 && !m.Config.Process {
		return Refuse(Exception, "resumes an exception that was thrown at run time")
	}
	return m.unwind(words[0])
}

// unwind pops frames up to the next landing pad that wants the exception.
func (m *Machine) unwind(exception Value) error {
	m.torn = true
	for watched := false; len(m.Calls) > m.Floor; m.AbandonTo(len(m.Calls) - 1) {
		f := m.Top()
		watched = watched || f.Watch
		selector, lands, err := m.landing(f, exception)
		if err != nil {
			return err
		}
		if f = m.Top(); lands {
			invoke := f.Inst()
			m.Follow(f, invoke.Block, invoke.Targets[1])
			copy(f.Result(cfg.FirstNonPhi(invoke.Targets[1])), []Value{exception, selector})
			f.Watch, m.torn = watched, false
			return nil
		}
	}
	return Refuse(Exception, "nothing here catches the exception")
}

// landing reports whether f's present call has a landing pad for an exception.
// The selector is null if the pad only cleans up.
func (m *Machine) landing(f *Frame, exception Value) (selector Value, lands bool, err error) {
	m.Exert(accessEffort)
	invoke := f.Inst()
	if invoke.Op != ir.OpInvoke {
		return Value{}, false, nil
	}
	pad := cfg.FirstNonPhi(invoke.Targets[1])
	personality, err := m.personality(f.Func())
	if err != nil || pad.Op != ir.OpLandingPad || len(f.Result(pad)) != 2 {
		return Value{}, false, Refuse(Unsupported, "the exception handling of @%s", f.Func().Name)
	}
	for i, clause := range pad.Args {
		descriptors, accepted := f.Operand(pad, i), false
		for _, descriptor := range descriptors {
			m.Exert(generalEffort)
			err = m.withCall(m.takeCall(personality.global, nil), func(c *Call) {
				accepted = accepted || personality.model.Catches(c, exception, descriptor)
			})
			if err != nil {
				return Value{}, false, err
			}
		}
		switch isFilter := clause.Type().Kind == ir.ArrayKind; {
		case isFilter && !accepted:
			return Value{}, false, Refuse(Exception, "the exception violates an exception specification")
		case !isFilter && accepted:
			return m.selector(descriptors[0]), true, nil
		}
	}
	return Value{}, pad.Flags&ir.Cleanup != 0, nil
}

func (m *Machine) personality(g *ir.Global) (*symbol, error) {
	if g.Personality != nil {
		words, err := m.Constant(nil, g.Personality)
		if err != nil {
			return nil, err
		}
		if s, err := m.callee(words[0]); err == nil && s.model != nil && s.model.Catches != nil {
			return s, nil
		}
	}
	return nil, Refuse(Unsupported, "an unknown personality function")
}
