package placement

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/source"
)

// addresses is what the code outside the standard library does with those that reflection gives it
// as numbers, or that it makes the keys of maps.
type addresses struct {
	askers, converters  []*source.Package // that ask for one, and that convert an unsafe.Pointer
	asNumber, ofNumbers bool              // some code asks for a number, and some makes a pointer of one that it is given
	keyed               []*shape          // of the maps that have one as a key
}

// leadToMemory reports whether an address may become a pointer again.
func (g *flowGraph) leadToMemory() bool {
	return g.asNumber && g.ofNumbers || slices.ContainsFunc(g.keyed, func(s *shape) bool { return g.listed[s] }) ||
		slices.ContainsFunc(g.askers, func(pkg *source.Package) bool { return slices.Contains(g.converters, pkg) })
}

func with[T comparable](set []T, item T) []T {
	if slices.Contains(set, item) {
		return set
	}
	return append(set, item)
}

// readAddressTaking accounts for a function that lets a package go on from reflection to unsafe code.
// call is nil if the function is used as a value, or its result is dropped.
func (g *flowGraph) readAddressTaking(fn types.Object, call *ssa.Call, user *source.Package) {
	if user == nil || user.Standard || fn == nil || !mayBeOfReflect(fn) {
		return
	}
	switch fn.Name() {
	case "NewAt", "SliceAt":
		g.boxesAreLost = true
	case "UnsafePointer":
		g.boxesAreLost, g.askers = g.boxesAreLost || call == nil || !g.onlyIdentifies(call), with(g.askers, user)
	case "Pointer", "UnsafeAddr", "InterfaceData":
		g.asNumber, g.askers = true, with(g.askers, user)
	}
}

// mayBeOfReflect reports whether a function belongs to package reflect, or is the method of an
// interface by which a reflect.Value could give an address.
func mayBeOfReflect(fn types.Object) bool {
	if fn.Pkg() != nil && fn.Pkg().Path() == "reflect" {
		return true
	}
	sig := fn.Type().(*types.Signature)
	if sig.Recv() == nil || !types.IsInterface(sig.Recv().Type()) || sig.Params().Len() > 0 || sig.Results().Len() != 1 {
		return false
	}
	result := sig.Results().At(0).Type()
	if words, ok := result.Underlying().(*types.Array); ok {
		result = words.Elem()
	}
	return isBasic(result, types.Uintptr) || isBasic(result, types.UnsafePointer)
}

// onlyIdentifies reports whether a value is only compared, or made the key of maps, which it notes.
func (g *flowGraph) onlyIdentifies(v ssa.Value) bool {
	return !slices.ContainsFunc(*v.Referrers(), func(use ssa.Instruction) bool {
		switch use := use.(type) {
		case *ssa.BinOp, *ssa.Lookup:
			return false
		case *ssa.MapUpdate:
			g.keyed = with(g.keyed, g.shape(use.Map.Type()))
			return use.Value == v
		}
		return true
	})
}

// readAddressUse accounts for a conversion that may be on the way from an address to a pointer.
func (a *addresses) readAddressUse(in *ssa.Convert, pkg *source.Package) {
	if pkg == nil || pkg.Standard {
		return
	}
	if isBasic(in.X.Type(), types.UnsafePointer) || isBasic(in.Type(), types.UnsafePointer) {
		a.converters = with(a.converters, pkg)
	}
	if isBasic(in.Type(), types.UnsafePointer) {
		a.ofNumbers = a.ofNumbers || isBasic(in.X.Type(), types.Uintptr) && !isOwnAddress(in.X) || pointsToNumber(in.X.Type())
	}
}

// readOffset accounts for a call of unsafe.Add, which makes a pointer of a number if it starts from nil.
func (a *addresses) readOffset(base ssa.Value, pkg *source.Package) {
	if pkg != nil && !pkg.Standard && isFixedAddress(base) {
		a.ofNumbers = true
	}
}

// isFixedAddress reports whether a pointer is a constant, or a conversion of one.
func isFixedAddress(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.Convert:
		return isFixedAddress(v.X)
	case *ssa.Const:
		return true
	}
	return false
}

func isBasic(t types.Type, kind types.BasicKind) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Kind() == kind
}

// isOwnAddress reports whether a number is worked out on the spot from an unsafe.Pointer.
func isOwnAddress(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.Convert:
		return isBasic(v.X.Type(), types.UnsafePointer) && !isFixedAddress(v.X)
	case *ssa.BinOp:
		return isOwnAddress(v.X) || isOwnAddress(v.Y)
	}
	return false
}

// pointsToNumber reports whether t points to a uintptr, or to a struct that starts with one as a
// reflect.SliceHeader does. Unsafe code may load that as a pointer.
func pointsToNumber(t types.Type) bool {
	pointer, ok := t.Underlying().(*types.Pointer)
	if !ok {
		return false
	}
	if header, ok := pointer.Elem().Underlying().(*types.Struct); ok && header.NumFields() > 0 {
		return isBasic(header.Field(0).Type(), types.Uintptr)
	}
	return isBasic(pointer.Elem(), types.Uintptr)
}

// isReflectValue reports whether a struct is a reflect.Value, which may hold all that an empty interface can.
func isReflectValue(t *types.Struct) bool {
	if t.NumFields() == 0 || t.Field(0).Pkg() == nil || t.Field(0).Pkg().Path() != "reflect" {
		return false
	}
	value := t.Field(0).Pkg().Scope().Lookup("Value")
	return value != nil && types.Identical(value.Type().Underlying(), t)
}
