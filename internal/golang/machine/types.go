package machine

import (
	"go/types"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

func (m *Machine) typeModel(in lower.Intrinsic) func(*engine.Call) {
	switch in.Op {
	case lower.Equal:
		return func(c *engine.Call) { c.ReturnUint(truth(m.equal(c, in.Type, c.Arg(0), c.Arg(1)))) }
	case lower.Assert:
		return m.byType(func(_ *engine.Call, t types.Type) memory.Value { return m.assert(t, in.Type) })
	case lower.FindMethod:
		return m.byType(func(c *engine.Call, t types.Type) memory.Value {
			code := m.Invoker(t, in.Method)
			if code == nil {
				c.Refuse(report.UndefinedBehavior, "%s has no method %s", t, in.Method.Name())
			}
			return m.engine.Object(code).Pointer()
		})
	}
	return nil
}

// byType returns a model whose result depends on the descriptor that it is given. Nil gives nil.
func (m *Machine) byType(answer func(*engine.Call, types.Type) memory.Value) func(*engine.Call) {
	known := map[memory.Value]memory.Value{{}: {}}
	return func(c *engine.Call) {
		result, ok := known[c.Arg(0)]
		if !ok {
			result = answer(c, m.dynamicType(c, c.Arg(0)))
			known[c.Arg(0)] = result
		}
		c.Return(result)
	}
}

func (m *Machine) dynamicType(c *engine.Call, descriptor memory.Value) types.Type {
	d, ok := m.MeaningOf(m.Memory.Object(descriptor.Tag)).(lower.Descriptor)
	if !ok || descriptor.Bits != 0 {
		c.Refuse(report.Reflection, "makes an interface value by hand")
	}
	return d.Type
}

func (m *Machine) assert(dynamic, wanted types.Type) memory.Value {
	iface, isInterface := wanted.Underlying().(*types.Interface)
	switch {
	case isInterface && types.Implements(dynamic, iface):
		return m.address(m.Describe(dynamic, wanted))
	case dynamic == wanted:
		return m.address(m.Describe(dynamic, nil))
	}
	return memory.Value{}
}
