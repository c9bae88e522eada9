package engine

import (
	"cmp"
	"errors"

	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A callSite is a call's operands and its most recent callee.
type callSite struct {
	*regcode.CallSite
	*runstate.Link
}

func siteOf(f *Frame, in *ir.Inst) callSite {
	i := f.Fn.Values[in.ID].Site
	return callSite{&f.Fn.Sites[i], &f.Fn.Links[i]}
}

// callee returns the function that a pointer names.
func (m *Machine) callee(p Value) (*symbol, error) {
	p = m.pointer(p)
	g := m.GlobalAt(p)
	switch {
	case g != nil && g.Kind == ir.IFunc && m.Config.Process:
		return m.resolveIFunc(g)
	case g != nil && g.Kind != ir.Variable && p.Bits == 0:
		return m.symbol(g), nil
	case p.Kind() == memory.Pointer:
		return nil, Refuse(Unsupported, "call through a pointer that is not to a function")
	}
	return nil, m.explain(memory.ErrNotPointer, p)
}

func (m *Machine) resolveIFunc(g *ir.Global) (*symbol, error) {
	s := m.symbol(g)
	if s.definition == nil {
		resolver, err := g.Init()
		if err != nil {
			return nil, err
		}
		words, err := m.Constant(nil, resolver)
		if err == nil {
			words, err = m.invoke(words[0], nil)
		}
		if err != nil {
			return nil, err
		}
		if len(words) != 1 || m.GlobalAt(words[0]) == nil {
			return nil, Refuse(UndefinedBehavior, "the resolver of @%s returns no function", g.Name)
		}
		s.definition = m.GlobalAt(words[0])
	}
	return m.symbol(s.definition), nil
}

func (m *Machine) refuseCall(s *symbol) error {
	switch {
	case s.global.Defined && s.model == nil:
		return Refuse(Interposable, "@%s", s.global.Name)
	case s.model != nil && s.model.Effects.RegistersExitHandler():
		return Refuse(ExitHandler, "@%s", s.global.Name)
	}
	return Refuse(ExternalCall, "@%s", s.global.Name)
}

// call is the general path of call and invoke.
func (m *Machine) call(f *Frame, in *ir.Inst) error {
	site := siteOf(f, in)
	if site.Builtin != regcode.LifetimeStart { // which is no event, since its op may be a plain move
		if m.Events++; m.Events == m.StopAt {
			return ErrBreak
		}
	}
	if site.Builtin != regcode.NotBuiltin {
		return m.builtin(f, in, site.Builtin)
	}
	if target := f.Operand(in, 0)[0]; target != site.Target || site.Global == nil {
		if err := m.link(site, in, target); err != nil {
			return err
		}
		f = m.Top() // an ifunc's resolver may have moved the stack
	}
	if site.Fn == nil {
		return m.callModel(f, in, site)
	}
	return m.callFunction(f, in, site)
}

// link fills a call site's cache for a callee.
func (m *Machine) link(site callSite, in *ir.Inst, target Value) error {
	if _, ok := in.Callee().(*ir.InlineAsm); ok {
		return Refuse(InlineAsm, "inline assembly")
	}
	s, err := m.callee(target)
	if err != nil {
		return err
	}
	if m.Config.Keep != nil && m.Config.Keep(s.global) {
		return Refuse(Requested, "@%s", s.global.Name)
	}
	var fn *runstate.Function
	if s.definition != nil {
		if fn, err = m.compiled(s); err != nil {
			return err
		}
		if err := m.checkSignature(in, fn); err != nil {
			return err
		}
		fn.IsLinked = true
	} else if model := m.ModelOf(s.global, in); model == nil || model.Eval == nil {
		return m.refuseCall(s)
	}
	*site.Link = runstate.Link{Target: target, Global: s.global, Fn: fn, Signature: site.Signature}
	switch _, isNamed := in.Callee().(*ir.Global); {
	case m.observer != nil:
	case fn == nil:
		if m.suitsQuick(site.Types, in.Typ) {
			site.Quick = quickOf(m, s)
		}
	case !fn.CopiesArgs && !fn.Global.Content.Variadic && in.Flags&ir.MustTail == 0 && len(site.Args) == fn.ParamWords:
		// A function has one place among the callees, so an ifunc that leads to it gets none.
		if site.Direct = true; !isNamed && m.GlobalAt(target) == s.global {
			signature := m.signatureOf(fn.Global.Content)
			site.Signature = cmp.Or(site.Signature, signature)
			m.AddCallee(fn, target.Tag, signature)
		}
	}
	return nil
}

// signatureOf numbers a function type by all that [core.checkSignature] looks at.
func (m *core) signatureOf(t *ir.Type) runstate.Signature {
	var key []byte
	for _, part := range append([]*ir.Type{t.Elem}, t.Fields...) {
		for _, w := range m.Shape(part).Words {
			key = append(key, byte(w.Bits), byte(bit(w.Scalar.Kind == ir.FloatKind)))
		}
		key = append(key, 0xff)
	}
	if m.signatures[string(key)] == 0 {
		m.signatures[string(key)] = runstate.Signature(len(m.signatures) + 1)
	}
	return m.signatures[string(key)]
}

// checkSignature accepts a mismatched call only if each word arrives where the callee looks for it.
func (m *core) checkSignature(in *ir.Inst, fn *runstate.Function) error {
	callee, args := fn.Global, in.CallArgs()
	params := callee.Content.Fields
	fits := len(args) >= len(params) && (in.Typ.Kind == ir.VoidKind || m.SameWords(in.Typ, callee.Content.Elem)) &&
		(!callee.Content.Variadic || in.Elem == nil || in.Elem.Variadic)
	for i := 0; fits && i < len(params); i++ {
		attrs := in.ArgAttrs(i)
		fits = m.SameWords(args[i].Type(), params[i]) && !attrs.Special &&
			(attrs.ByVal == nil || fn.Graph.Body.Params[i].Attrs.ByVal != nil)
	}
	if !fits {
		return Refuse(Unsupported, "the call does not match the type of @%s", callee.Name)
	}
	return nil
}

func (m *Machine) callModel(f *Frame, in *ir.Inst, site callSite) error {
	if m.Floor == 0 {
		m.RootCall = m.Events
	}
	result := f.Result(in)
	words, err := m.runModel(m.symbol(site.Global), in, site.Types, m.gatherArgs(f, site), len(result))
	if err != nil {
		var t thrown
		if errors.As(err, &t) {
			return m.throw(t.exception)
		}
		return err
	}
	copy(result, words)
	m.Skip()
	return nil
}

// invoke runs a function to its end on top of the present stack.
// The result is valid until the machine moves.
func (m *Machine) invoke(target Value, args []Value) ([]Value, error) {
	const maxNesting = 1000 // each level takes Go stack
	s, err := m.callee(target)
	if err != nil {
		return nil, err
	}
	if s.definition == nil {
		return m.invokeModel(s, args)
	}
	if m.nesting == maxNesting {
		return nil, Refuse(DepthLimit, "library callbacks nest more than %d deep", maxNesting)
	}
	floor := m.Floor
	m.Floor = len(m.Calls)
	m.nesting++
	if err = m.enterWith(s, args); err == nil {
		err = m.run()
	}
	if refusal := (*Refusal)(nil); err != nil && errors.As(err, &refusal) {
		_ = m.Describe(refusal) // in place, while the frames are still there
	}
	m.AbandonTo(m.Floor)
	m.Floor = floor
	m.nesting--
	return m.Results, err
}

func (m *Machine) invokeModel(s *symbol, args []Value) ([]Value, error) {
	if s.model == nil || s.model.Eval == nil {
		return nil, m.refuseCall(s)
	}
	t, needed := s.global.Content, 0
	for _, param := range t.Fields {
		needed += m.WordCount(param)
	}
	if len(args) < needed {
		return nil, Refuse(Unsupported, "@%s is called with too few arguments", s.global.Name)
	}
	if quick := quickOf(m, s); quick != nil && m.suitsQuick(t.Fields, t.Elem) && t.Elem.Kind != ir.VoidKind {
		var words [maxQuickArgs]Value
		copy(words[:], args[:needed])
		if result, ok := quick.Do(words[0], words[1], words[2], words[3]); ok {
			result.Bits &= lowBits(m.Layout.Bits(t.Elem))
			m.Results = append(m.Results[:0], result)
			return m.Results, nil
		}
	}
	return m.runModel(s, nil, t.Fields, args, m.WordCount(t.Elem))
}
