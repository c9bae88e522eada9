package machine

import (
	"go/types"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// A reflector is the part of the runtime that package reflect calls.
type reflector struct {
	*Machine
	allocations map[types.Type]*Allocation
	implements  map[[2]types.Type]bool
}

func (m *Machine) reflectionModel(in lower.Intrinsic) func(*engine.Call) {
	r := reflector{m, map[types.Type]*Allocation{}, map[[2]types.Type]bool{}}
	switch in.Op {
	case lower.AllocateType:
		return func(c *engine.Call) { c.Return(m.allocate(c, r.allocation(c), c.Uint(1))) }
	case lower.GrowSlice:
		return r.growSlice
	case lower.AssertTo:
		return r.assertTo
	case lower.Implements:
		return r.checkImplements
	case lower.HasMethod:
		return r.hasMethod
	case lower.PointerTo:
		return m.byType(func(_ *engine.Call, t types.Type) memory.Value {
			return m.address(m.Describe(types.NewPointer(t), nil))
		})
	case lower.ResolveName:
		return r.resolveName
	case lower.IsZero:
		return r.isZero
	}
	return nil
}

// allocation returns the Owner for values of the type that is the first argument.
func (r reflector) allocation(c *engine.Call) *Allocation {
	t := r.dynamicType(c, c.Arg(0))
	if r.allocations[t] == nil {
		r.allocations[t] = &Allocation{Elem: t}
	}
	return r.allocations[t]
}

// growSlice keeps all that the old array holds, even past the slice's length.
func (r reflector) growSlice(c *engine.Call) {
	a, slice := r.allocation(c), c.Words(1)
	length, capacity := c.Plain(slice[1]), c.Plain(slice[2])
	grown := r.grownCap(a.Elem, capacity, length+c.Uint(2))
	array := r.allocate(c, a, grown)
	c.Copy(array, slice[0], capacity*uint64(r.Size(a.Elem)))
	c.Return(array, slice[1], memory.Bits(grown))
}

func (r reflector) assertTo(c *engine.Call) {
	var result memory.Value
	if !c.IsNull(c.Arg(0)) {
		result = r.assert(r.dynamicType(c, c.Arg(0)), r.dynamicType(c, c.Arg(1)))
	}
	if result.IsNull() {
		c.Refuse(report.Panic, "a type assertion fails")
	}
	c.Return(result)
}

func (r reflector) checkImplements(c *engine.Call) {
	pair := [2]types.Type{r.dynamicType(c, c.Arg(0)), r.dynamicType(c, c.Arg(1))}
	holds, known := r.implements[pair]
	if !known {
		iface, isInterface := pair[1].Underlying().(*types.Interface)
		holds = isInterface && types.Implements(pair[0], iface)
		r.implements[pair] = holds
	}
	c.ReturnUint(truth(holds))
}

func (r reflector) hasMethod(c *engine.Call) {
	name, found := string(text(c, 1)), false
	for method := range r.Program.SSA.MethodSets.MethodSet(r.dynamicType(c, c.Arg(0))).Methods() {
		found = found || method.Obj().Name() == name
	}
	c.ReturnUint(truth(found))
}

func (r reflector) isZero(c *engine.Call) {
	zero := true
	for at, width := range r.pieces(c.Uint(1)) {
		if zero = c.IsNull(c.Load(c.Arg(0).Add(at), width)); !zero {
			break
		}
	}
	c.ReturnUint(truth(zero))
}

// resolveName finds the name from whose address an offset in a descriptor was made.
func (r reflector) resolveName(c *engine.Call) {
	var name memory.Value
	r.engine.Objects(c.Arg(0), func(tag memory.Tag) {
		if _, isText := r.MeaningOf(r.Memory.Object(tag)).(lower.Text); isText {
			name.Tag = tag
		}
	})
	if name.IsNull() && !c.Arg(0).IsNull() {
		c.Refuse(report.Reflection, "asks for a name that only the compiler knows")
	}
	c.Return(name)
}
