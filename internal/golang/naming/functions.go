package naming

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// A Function is the name of a package's member or of a method.
type Function struct {
	Package, Name string
	Receiver      *Type
}

// IdentifyFunction reports whether a name leads back to fn. None does for a closure, nor for what package ssa
// makes only as it translates a mention of it: an instance of a generic function, or the value of a method.
func (n Namer) IdentifyFunction(fn *ssa.Function) (Function, bool) {
	if fn.Object() == nil {
		return Function{}, false
	}
	name := Function{Package: n.IDOf(fn.Object()), Name: fn.Name()}
	if receiver := fn.Signature.Recv(); receiver != nil {
		name.Name, name.Receiver = fn.Object().Name(), new(n.NameType(receiver.Type()))
	}
	return name, n.FindFunction(name) == fn
}

// FindFunction returns nil if the program has none of that name.
func (n Namer) FindFunction(name Function) *ssa.Function {
	if name.Receiver != nil {
		if receiver := n.FindType(*name.Receiver); receiver != nil {
			return n.Program.Method(receiver, types.NewFunc(token.NoPos, n.typesOf(name.Package), name.Name, nil))
		}
	} else if pkg := n.Program.Package(name.Package); pkg != nil {
		return pkg.SSA.Func(name.Name)
	}
	return nil
}
