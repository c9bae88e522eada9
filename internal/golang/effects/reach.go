// Package effects bounds what the code that stays at run time can do to package-level variables.
//
// Any function that such code mentions may run, now or on a goroutine at any later time. So may any
// method that it calls through an interface, on any type that has been put in one. The answer only
// grows: it covers all the code that has been reached so far, taken together.
package effects

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
	"sync"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// An Effect says what may be written. All that a variable leads to may be read in any case.
type Effect uint8

// The effects.
const (
	WritesVariable Effect = 1 << iota // the variable itself
	WritesBeyond                      // what its pointers lead to
	// Shows says that they may be printed or encoded; see [display.MayEditWhenShown].
	Shows
	WritesAll = WritesVariable | WritesBeyond
)

// An Analysis is the set of code that may have run.
type Analysis struct {
	*display
	touch func(*types.Var, Effect)
	// Overwrite is called when code outside the standard library may replace a value of any type by reflection.
	Overwrite func()
	// Recall is given each function that may run, before its code is read. It returns a summary to go by instead, or nil.
	Recall func(*ssa.Function) (*Summary, *source.Referents)

	operands   []*ssa.Value // of the instruction that is being read
	queue      []*ssa.Function
	scanned    []*ssa.Function
	reached    map[*ssa.Function]bool
	effects    map[*types.Var]Effect
	types      typeutil.Map
	invoked    map[string]bool               // by the method's Id
	waiting    map[string][]*types.Selection // methods that nothing has invoked yet
	called     []*types.Signature            // of the exported methods that have been invoked, until reflection can call them too
	interfaces []*types.Interface            // whose methods nothing has listed yet
	entered    map[*source.Package]bool      // by foreign code
	reflective bool                          // any exported method may be called
}

// New returns an analysis that calls touch whenever more can happen to a variable. touch must pass
// the functions and dynamic types that it finds in memory to Function and Type.
func New(p *source.Program, touch func(*types.Var, Effect)) *Analysis {
	a := &Analysis{
		display: &display{program: p, leaks: sync.OnceValue(func() bool { return namesUnsupportedValue(p) })}, touch: touch,
		reached: map[*ssa.Function]bool{}, effects: map[*types.Var]Effect{}, entered: map[*source.Package]bool{},
		waiting: map[string][]*types.Selection{}, invoked: map[string]bool{},
	}
	for _, name := range gc.PanicMethods() {
		a.invoked[name] = true
	}
	return a
}

// Run adds fn to the code that runs, and reports all that follows from it.
func (a *Analysis) Run(fn *ssa.Function) {
	for a.Function(fn); len(a.queue) > 0; {
		next := a.queue[0]
		a.scanned = append(a.scanned, next)
		a.queue = a.queue[1:]
		a.scan(next)
	}
}

// Functions returns all the code that may run so far.
func (a *Analysis) Functions() []*ssa.Function { return a.scanned }

// Reaches reports whether fn may be called.
func (a *Analysis) Reaches(fn *ssa.Function) bool { return a.reached[fn] }

// Function notes that fn may be called.
func (a *Analysis) Function(fn *ssa.Function) {
	if fn != nil && !a.reached[fn] {
		a.reached[fn], a.queue = true, append(a.queue, fn)
	}
}

// Type notes that an interface may hold a t or, by reflection, any part of one.
func (a *Analysis) Type(t types.Type) {
	if t = types.Unalias(t); a.types.Set(t, true) != nil {
		return
	}
	if !types.IsInterface(t) {
		for method := range a.program.SSA.MethodSets.MethodSet(t).Methods() {
			a.offer(method)
		}
	}
	if _, isNamed := t.(*types.Named); isNamed {
		a.Type(types.NewPointer(t))
	}
	switch t := t.Underlying().(type) {
	case *types.Struct:
		for field := range t.Fields() {
			a.Type(field.Type())
		}
	case *types.Signature:
		a.signature(t)
	case *types.Interface:
		a.interfaces = append(a.interfaces, t)
		a.listMethods()
	case *types.Map:
		a.Type(t.Key())
		a.Type(t.Elem())
	case interface{ Elem() types.Type }:
		a.Type(t.Elem())
	}
}

func (a *Analysis) signature(sig *types.Signature) {
	for _, tuple := range []*types.Tuple{sig.Params(), sig.Results()} {
		for v := range tuple.Variables() {
			a.Type(v.Type())
		}
	}
}

// listMethods adds the types in the methods of interfaces, once reflection can get at them.
func (a *Analysis) listMethods() {
	if !slices.ContainsFunc(gc.MethodListers(), func(id string) bool { return a.invoked[id] }) {
		return
	}
	list := a.interfaces
	a.interfaces = nil
	for _, t := range list {
		for method := range t.Methods() {
			a.signature(method.Signature())
		}
	}
}

func (a *Analysis) offer(method *types.Selection) {
	id := method.Obj().Id()
	switch {
	case a.reflective && method.Obj().Exported():
		a.signature(method.Type().(*types.Signature))
	case !a.invoked[id]:
		a.waiting[id] = append(a.waiting[id], method)
		return
	case method.Obj().Exported():
		a.called = append(a.called, method.Type().(*types.Signature))
	}
	a.Function(a.program.SSA.MethodValue(method))
}

func (a *Analysis) invoke(id string) {
	if !a.invoked[id] {
		a.invoked[id] = true
		a.listMethods()
	}
	methods := a.waiting[id]
	delete(a.waiting, id)
	for _, method := range methods {
		a.offer(method)
	}
}

// callByReflection notes that any exported method may be called, and its parameters and results be put in interfaces.
func (a *Analysis) callByReflection() {
	a.reflective = true
	for _, sig := range a.called {
		a.signature(sig)
	}
	for _, id := range slices.Sorted(maps.Keys(a.waiting)) {
		if token.IsExported(id) {
			a.invoke(id)
		}
	}
}

func (a *Analysis) scan(fn *ssa.Function) {
	summary, referents := a.Recall(fn)
	if summary == nil {
		if code := a.program.Code(fn); code != fn {
			a.Function(code)
			return
		}
	}
	pkg := a.program.DeclaringPackage(fn)
	switch {
	case pkg == nil:
	case fn.Blocks == nil:
		a.foreign(pkg)
	case gc.CallsAnyMethod(pkg.Path, fn.Name()) && !a.reflective:
		a.callByReflection()
	}
	if summary == nil {
		a.read(fn, a)
	} else {
		a.recall(summary, referents)
	}
}

// A listener is told all in some code that matters.
type listener interface {
	Type(types.Type)
	Function(*ssa.Function)
	invoke(id string)
	overwrite()
	// hasAll reports whether no use of a variable can add to the effects on it.
	hasAll(*types.Var) bool
	affect(*types.Var, Effect)
}

func (a *Analysis) read(fn *ssa.Function, to listener) {
	for _, block := range fn.Blocks {
		for _, in := range block.Instrs {
			a.instruction(in, to)
		}
	}
}

func (a *Analysis) instruction(in ssa.Instruction, to listener) {
	switch in := in.(type) {
	case *ssa.MakeInterface:
		to.Type(in.X.Type())
	case ssa.CallInstruction:
		if method := in.Common().Method; method != nil {
			to.invoke(method.Id())
			a.checkOverwriting(method, in, to)
		}
	}
	a.operands = in.Operands(a.operands[:0])
	for _, operand := range a.operands {
		switch v := (*operand).(type) {
		case *ssa.Function:
			to.Function(v)
			a.checkOverwriting(v.Object(), in, to)
		case *ssa.Global:
			if variable := v.Object().(*types.Var); !to.hasAll(variable) {
				to.affect(variable, follow(a.display, v, in))
			}
		}
	}
}

// checkOverwriting is given each function or method that an instruction calls, or uses as a value.
func (a *Analysis) checkOverwriting(fn types.Object, in ssa.Instruction, to listener) {
	if gc.Overwrites(fn) {
		if pkg := a.program.DeclaringPackage(in.Parent()); pkg != nil && !pkg.Standard {
			to.overwrite()
		}
	}
}

func (a *Analysis) overwrite() { a.Overwrite() }

func (a *Analysis) hasAll(v *types.Var) bool { return a.effects[v]&WritesAll == WritesAll }

func (a *Analysis) affect(v *types.Var, effect Effect) {
	if known, ok := a.effects[v]; !ok || known|effect != known {
		a.effects[v] = known | effect
		a.variable(v, known|effect)
	}
}

func (a *Analysis) variable(v *types.Var, effect Effect) {
	for _, alias := range a.program.Aliases(v) {
		a.touch(alias, effect)
	}
}

// foreign accounts for a call to assembly, to C or to the runtime. The standard library's assembly
// stays within its package; other code may use whatever is exposed outside that library.
func (a *Analysis) foreign(caller *source.Package) {
	if a.entered[caller] || caller.IsRuntime() {
		return
	}
	for _, pkg := range a.program.Packages {
		if pkg == caller || !caller.Standard && !pkg.Standard && !a.entered[pkg] {
			a.entered[pkg] = true
			for _, obj := range a.program.Exposed(pkg) {
				switch obj := obj.(type) {
				case *types.Func:
					// The runtime's name for main.main lets no other code call it.
					if !pkg.Standard && obj.FullName() != "main.main" || a.program.Exposure(obj) == source.Assembled {
						a.Function(a.program.SSA.FuncValue(obj))
					}
				case *types.Var:
					a.variable(obj, WritesAll)
				}
			}
		}
	}
}
