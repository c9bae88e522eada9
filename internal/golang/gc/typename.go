package gc

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// TypeNames spells types as the compiler does.
type TypeNames struct {
	// LocalNumber returns the number that the compiler gives a type which is declared in a function,
	// or 0 if that is not known.
	LocalNumber func(*types.TypeName) int
}

// Link returns the name of a type in symbols, where no two types have the same.
func (n TypeNames) Link(t types.Type) (string, error) {
	s := speller{TypeNames: n, forLinker: true}
	name := s.spell(t)
	return name, s.err
}

// Reflect returns the name that reflection gives a type.
func (n TypeNames) Reflect(t types.Type) (string, error) {
	s := speller{TypeNames: n}
	name := s.spell(t)
	return name, s.err
}

type speller struct {
	TypeNames
	forLinker bool
	err       error
}

func (s *speller) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].String()
	case *types.Named:
		return s.named(t)
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), s.spell(t.Elem()))
	case *types.Map:
		return "map[" + s.spell(t.Key()) + "]" + s.spell(t.Elem())
	case *types.Chan:
		return s.channel(t)
	case *types.Signature:
		return "func" + s.signature(t)
	case *types.Struct:
		return s.structure(t)
	case *types.Interface:
		return s.methods(t)
	}
	s.err = fmt.Errorf("the type %s has no name", t)
	return ""
}

func (s *speller) qualified(obj types.Object) string {
	switch {
	case obj.Pkg() == nil:
		return obj.Name()
	case s.forLinker:
		return Symbol(obj.Pkg().Path(), obj.Name())
	}
	return obj.Pkg().Name() + "." + obj.Name()
}

func (s *speller) named(t *types.Named) string {
	obj := t.Obj()
	name := s.qualified(obj)
	if t.TypeArgs().Len() > 0 {
		var arguments []string
		for argument := range t.TypeArgs().Types() { // they are part of the name, so even reflection has them in full
			text, err := s.Link(argument)
			arguments, s.err = append(arguments, text), cmp.Or(s.err, err)
		}
		name += "[" + strings.Join(arguments, ",") + "]"
	}
	if obj.Pkg() == nil || obj.Pkg().Scope().Lookup(obj.Name()) == obj {
		return name
	}
	switch number := s.LocalNumber(obj); {
	case number == 0:
		s.err = fmt.Errorf("the type %s is declared in a generic function or in an initializer", obj.Name())
	case s.forLinker:
		name += "·" + strconv.Itoa(number)
	}
	return name
}

func (s *speller) channel(t *types.Chan) string {
	elem := s.spell(t.Elem())
	switch {
	case t.Dir() == types.RecvOnly:
		return "<-chan " + elem
	case t.Dir() == types.SendOnly:
		return "chan<- " + elem
	case strings.HasPrefix(elem, "<-"):
		return "chan (" + elem + ")"
	}
	return "chan " + elem
}

func (s *speller) signature(sig *types.Signature) string {
	list := func(tuple *types.Tuple) (parts []string) {
		for v := range tuple.Variables() {
			parts = append(parts, s.spell(v.Type()))
		}
		return parts
	}
	params, results := list(sig.Params()), list(sig.Results())
	if last := len(params) - 1; sig.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	name := "(" + strings.Join(params, ", ") + ")"
	switch len(results) {
	case 0:
		return name
	case 1:
		return name + " " + results[0]
	}
	return name + " (" + strings.Join(results, ", ") + ")"
}

func (s *speller) member(obj types.Object) string {
	if obj.Exported() {
		return obj.Name()
	}
	return s.qualified(obj)
}

func braces(keyword string, members []string) string {
	if len(members) == 0 {
		return keyword + " {}"
	}
	return keyword + " { " + strings.Join(members, "; ") + " }"
}

func (s *speller) structure(t *types.Struct) string {
	members := make([]string, t.NumFields())
	for i := range members {
		field := t.Field(i)
		name := field.Name()
		if s.forLinker {
			name = s.member(field)
		}
		switch members[i] = s.spell(field.Type()); {
		case !field.Embedded():
			members[i] = name + " " + members[i]
		case s.forLinker && !s.isNamedAfterType(field):
			members[i] = name + " = " + members[i]
		}
		if t.Tag(i) != "" {
			members[i] += " " + strconv.Quote(t.Tag(i))
		}
	}
	return braces("struct", members)
}

// isNamedAfterType reports whether an embedded field has the whole name of its type, and not that of an alias.
func (s *speller) isNamedAfterType(field *types.Var) bool {
	t := types.Unalias(field.Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	named, ok := t.(*types.Named)
	return ok && named.Obj().Pkg() != nil && named.Obj().Id() == field.Id() && s.named(named) == s.qualified(named.Obj())
}

func (s *speller) methods(t *types.Interface) string {
	methods := slices.SortedStableFunc(t.Methods(), func(a, b *types.Func) int {
		if a.Exported() == b.Exported() {
			return cmp.Compare(a.Name(), b.Name())
		} else if a.Exported() {
			return -1
		}
		return 1
	})
	members := make([]string, len(methods))
	for i, m := range methods {
		members[i] = s.member(m) + s.signature(m.Signature())
	}
	return braces("interface", members)
}
