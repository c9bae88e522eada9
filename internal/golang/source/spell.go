package source

import (
	"fmt"
	"go/ast"
	"go/types"
	"strconv"
	"strings"
)

// A speller writes types as code that is added to a package can name them. The compiler is told only
// of the packages that the files import, so a type of any other cannot be named.
type speller struct {
	own     *types.Package
	info    *types.Info
	files   []*ast.File
	imports map[string]string // the paths that are needed, by the names that they are given
	failed  bool
}

func (s *speller) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return s.name(types.Universe.Lookup(types.Default(t).String()))
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), s.spell(t.Elem()))
	case *types.Map:
		return "map[" + s.spell(t.Key()) + "]" + s.spell(t.Elem())
	case *types.Named:
		var arguments []string
		for argument := range t.TypeArgs().Types() {
			arguments = append(arguments, s.spell(argument))
		}
		if arguments == nil {
			return s.name(t.Obj())
		}
		return s.name(t.Obj()) + "[" + strings.Join(arguments, ", ") + "]"
	case *types.Interface:
		if t.Empty() {
			return "interface{}"
		}
	}
	s.failed = true
	return ""
}

func (s *speller) name(obj types.Object) string {
	switch {
	case obj == nil:
	case obj.Pkg() == nil:
		if s.own.Scope().Lookup(obj.Name()) == nil {
			return obj.Name()
		}
	case obj.Pkg().Scope().Lookup(obj.Name()) != obj:
	case obj.Pkg() == s.own:
		return obj.Name()
	case obj.Exported():
		return s.qualifier(obj.Pkg()) + "." + obj.Name()
	}
	s.failed = true
	return ""
}

func (s *speller) qualifier(pkg *types.Package) string {
	for i, file := range s.files {
		for j, spec := range file.Imports {
			if imported := s.info.PkgNameOf(spec); imported != nil && imported.Imported() == pkg {
				name := fmt.Sprintf("import_%d_%d_globalopt", i, j)
				s.imports[name], _ = strconv.Unquote(spec.Path.Value)
				return name
			}
		}
	}
	s.failed = true
	return ""
}
