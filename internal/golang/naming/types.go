// Package naming gives types and functions names that mean the same in another link.
package naming

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/source"
)

// A Namer names those of one program.
type Namer struct{ Program *source.Program }

// A Type is a type, down to the declared types that it is made from.
type Type struct {
	Kind          typeKind
	Package, Name string // of a declared type
	Number        int64  // a basic kind, a length, a direction, a count of parameters, or that of a local type
	Parts         []Type // type arguments, a key and an element, parameters and results, or the types of the members
	Members       []member
}

// A member is a field or a method.
type member struct {
	Package, Name, Tag string
	Embedded           bool
}

type typeKind uint8

const (
	nameless typeKind = iota
	basicType
	declaredType
	pointerType
	sliceType
	arrayType
	mapType
	channelType
	functionType
	variadicType
	structType
	interfaceType
)

// NameType returns a name for which [Namer.FindType] may fail, as for a type that only SSA form has.
func (n Namer) NameType(t types.Type) (name Type) {
	add := func(parts ...types.Type) {
		for _, part := range parts {
			name.Parts = append(name.Parts, n.NameType(part))
		}
	}
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		name.Kind, name.Number = basicType, int64(t.Kind())
	case *types.Named:
		obj := t.Obj()
		name.Kind, name.Package, name.Name = declaredType, n.IDOf(obj), obj.Name()
		if name.Package != "" && n.Member(name.Package, name.Name) != obj {
			name.Number = int64(n.Program.TypeNames().LocalNumber(obj))
		}
		add(slices.Collect(t.TypeArgs().Types())...)
	case *types.Pointer:
		name.Kind = pointerType
		add(t.Elem())
	case *types.Slice:
		name.Kind = sliceType
		add(t.Elem())
	case *types.Array:
		name.Kind, name.Number = arrayType, t.Len()
		add(t.Elem())
	case *types.Map:
		name.Kind = mapType
		add(t.Key(), t.Elem())
	case *types.Chan:
		name.Kind, name.Number = channelType, int64(t.Dir())
		add(t.Elem())
	case *types.Signature:
		if name.Kind, name.Number = functionType, int64(t.Params().Len()); t.Variadic() {
			name.Kind = variadicType
		}
		for _, v := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			add(v.Type())
		}
	case *types.Struct:
		name.Kind = structType
		for i, f := range slices.Collect(t.Fields()) {
			name.Members = append(name.Members, member{n.IDOf(f), f.Name(), t.Tag(i), f.Embedded()})
			add(f.Type())
		}
	case *types.Interface:
		name.Kind = interfaceType
		for m := range t.Methods() {
			name.Members = append(name.Members, member{Package: n.IDOf(m), Name: m.Name()})
			add(m.Type())
		}
	}
	return name
}

// IDOf returns that of an object's package, or "".
func (n Namer) IDOf(obj types.Object) string {
	if pkg := n.Program.PackageOf(obj); pkg != nil {
		return pkg.ID
	}
	return ""
}

func (n Namer) typesOf(id string) *types.Package {
	if pkg := n.Program.Package(id); pkg != nil {
		return pkg.Types
	}
	return nil
}

// IdentifyType is [Namer.NameType], and reports whether the name leads back to t.
func (n Namer) IdentifyType(t types.Type) (Type, bool) {
	name := n.NameType(t)
	again := n.FindType(name)
	return name, again != nil && types.Identical(again, t)
}

// FindType returns nil if the program has no such type.
func (n Namer) FindType(name Type) types.Type {
	parts := make([]types.Type, len(name.Parts))
	for i, part := range name.Parts {
		if parts[i] = n.FindType(part); parts[i] == nil {
			return nil
		}
	}
	switch name.Kind {
	case basicType:
		return types.Typ[name.Number]
	case declaredType:
		return n.findDeclared(name, parts)
	case pointerType:
		return types.NewPointer(parts[0])
	case sliceType:
		return types.NewSlice(parts[0])
	case arrayType:
		return types.NewArray(parts[0], name.Number)
	case mapType:
		return types.NewMap(parts[0], parts[1])
	case channelType:
		return types.NewChan(types.ChanDir(name.Number), parts[0])
	case functionType, variadicType:
		return types.NewSignatureType(nil, nil, nil, tuple(parts[:name.Number]), tuple(parts[name.Number:]), name.Kind == variadicType)
	case structType:
		fields, tags := make([]*types.Var, len(parts)), make([]string, len(parts))
		for i, m := range name.Members {
			fields[i], tags[i] = types.NewField(token.NoPos, n.typesOf(m.Package), m.Name, parts[i], m.Embedded), m.Tag
		}
		return types.NewStruct(fields, tags)
	case interfaceType:
		methods := make([]*types.Func, len(parts))
		for i, m := range name.Members {
			methods[i] = types.NewFunc(token.NoPos, n.typesOf(m.Package), m.Name, parts[i].(*types.Signature))
		}
		return types.NewInterfaceType(methods, nil).Complete()
	}
	return nil
}

func (n Namer) findDeclared(name Type, arguments []types.Type) types.Type {
	obj := n.Member(name.Package, name.Name)
	if pkg := n.Program.Package(name.Package); pkg != nil && name.Number != 0 {
		obj = pkg.LocalType(int(name.Number))
	}
	declared, ok := obj.(*types.TypeName)
	if !ok {
		return nil
	}
	named, ok := declared.Type().(*types.Named)
	switch {
	case !ok || named.TypeParams().Len() != len(arguments):
		return nil
	case len(arguments) == 0:
		return named
	}
	// The way to a function may lead through a package that is not in the run's key, and has other constraints by now.
	instance, _ := types.Instantiate(nil, named, arguments, true)
	return instance
}

func tuple(list []types.Type) *types.Tuple {
	variables := make([]*types.Var, len(list))
	for i, t := range list {
		variables[i] = types.NewParam(token.NoPos, nil, "", t)
	}
	return types.NewTuple(variables...)
}

// Member returns what a package declares, or the universe if the ID is empty. It may be nil.
func (n Namer) Member(id, name string) types.Object {
	if pkg := n.Program.Package(id); pkg != nil {
		return pkg.Types.Scope().Lookup(name)
	} else if id == "" {
		return types.Universe.Lookup(name)
	}
	return nil
}
