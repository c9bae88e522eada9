package placement

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// isReflection reports whether a package's code is left unread, in favour of [flowGraph.reflectOn].
func isReflection(pkg *source.Package) bool {
	return pkg != nil && pkg.Standard && (pkg.Path == "reflect" || pkg.Path == "internal/reflectlite")
}

// standardName returns a name such as "sort.Slice", without any receiver or type arguments, or "".
func standardName(fn *ssa.Function, pkg *source.Package) string {
	if pkg == nil || !pkg.Standard || fn.Object() == nil {
		return ""
	}
	return pkg.Path + "." + fn.Object().Name()
}

// isWatcher reports whether a function waits for the end of what its first argument points to.
func isWatcher(fn *ssa.Function, pkg *source.Package) bool {
	name := standardName(fn, pkg)
	return name == "weak.Make" || name == "runtime.AddCleanup"
}

// readLibraryCall accounts for the functions that look into an interface without an assertion.
// args is nil if the function is used as a value.
func (g *flowGraph) readLibraryCall(fn *ssa.Function, args []ssa.Value) {
	program := g.module.Program
	pkg := program.DeclaringPackage(fn)
	switch name := standardName(fn, pkg); name {
	case "":
		if program.MayBeForeign(fn) && program.Code(fn).Blocks == nil {
			g.readForeignCall(fn, args)
		}
	case "internal/synctest.Run":
		g.runsBubbles = true
	case "runtime.SetFinalizer":
		g.readFinalizer(unbox(args, 0), unbox(args, 1))
	case "runtime.AddCleanup":
		flow(g.named(fn).parameter(2), g.funcValue(fn.Signature.Params().At(1).Type()).parameter(0))
	case "sort.Slice", "sort.SliceStable":
		g.readReflectiveStore(unbox(args, 0))
	case "errors.As":
		g.readReflectiveStore(unbox(args, 1))
	default:
		if member, ok := strings.CutPrefix(name, "reflect."); ok {
			g.reflectionWrites = g.reflectionWrites || strings.HasPrefix(member, "Set") || slices.Contains([]string{
				"Addr", "Append", "AppendSlice", "Call", "CallSlice", "Clear", "Copy", "Grow", "MakeFunc", "Method",
				"MethodByName", "Select", "Send", "Seq", "Seq2", "Slice", "Slice3", "Swapper", "TrySend",
			}, member)
		}
	}
}

// unbox returns the value that an argument of interface type holds, or nil if that is not evident.
func unbox(args []ssa.Value, index int) ssa.Value {
	if args == nil {
		return nil
	}
	switch arg := args[index].(type) {
	case *ssa.MakeInterface:
		return arg.X
	case *ssa.Const:
		return arg
	}
	return nil
}

func (g *flowGraph) readForeignCall(fn *ssa.Function, args []ssa.Value) {
	if obj := fn.Object(); obj != nil && strings.HasPrefix(g.module.Program.SymbolOf(obj), "runtime.cgoCheck") {
		g.checksCgoPointers = true
	}
	for i := range fn.Signature.Params().Len() {
		switch {
		case !types.IsInterface(fn.Signature.Params().At(i).Type()):
		case fn.Signature.Recv() != nil || unbox(args, i) == nil:
			g.boxesAreLost = true
		default:
			if held, ok := args[i].(*ssa.MakeInterface); ok {
				g.lose(g.value(held.X), held.X.Type())
			}
		}
	}
}

func (g *flowGraph) readFinalizer(object, finalizer ssa.Value) {
	if object == nil {
		flow(g.boxes, g.watched)
	} else {
		flow(g.value(object), g.watched)
	}
	if finalizer == nil {
		g.reflectionWrites = true // which lets every function in an interface be called
	} else if sig, ok := finalizer.Type().Underlying().(*types.Signature); ok {
		g.reflectCall(g.funcValue(sig), sig)
	}
}

func (g *flowGraph) readReflectiveStore(target ssa.Value) {
	if target == nil {
		g.reflectionWrites = true
		return
	}
	g.modifies(g.value(target), target.Type())
	elem := lower.Elem(target.Type())
	flow(g.box(elem), g.element(elem))
}

// holdsWaitGroup reports whether a t is a sync.WaitGroup or converts to one, or has such a part.
func holdsWaitGroup(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return holdsWaitGroup(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool {
			if f.Pkg() == nil || f.Pkg().Path() != "sync" {
				return holdsWaitGroup(f.Type())
			}
			group := f.Pkg().Scope().Lookup("WaitGroup")
			return group != nil && types.Identical(group.Type().Underlying(), t)
		})
	}
	return false
}
