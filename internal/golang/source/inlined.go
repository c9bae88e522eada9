package source

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
)

// Inlined describes the code that gc may put in place of an initializer's calls of literals.
type Inlined struct {
	Calls     bool         // it makes calls itself, or appends or copies
	Contents  bool         // it has a value for which [ReadsContents] holds
	Indirect  bool         // it reads through a pointer, a slice or a map
	Read      []*types.Var // by it or its arguments
	Mentioned []*types.Var // those, and the variables whose addresses are taken
}

// Inlined follows each call of the initializer for which [Program.InlinesLiteral] holds.
func (p *Program) Inlined(in *Initializer) (code Inlined) {
	seen := map[ssa.Value]bool{}
	for v := range values(p.Code(in.Func)) {
		if call, ok := v.(*ssa.Call); ok && p.InlinesLiteral(call) {
			for _, argument := range call.Call.Args {
				code.add(argument, seen)
			}
			for _, fn := range p.expansion(call, nil) {
				for inner := range values(fn) {
					code.Calls = code.Calls || mayWrite(inner)
					code.add(inner, seen)
				}
			}
		}
	}
	return code
}

// MovedArguments describes the arguments in an initializer that gc may read between two calls, in the
// literal that it puts in place of their own call. The second may undo what the first has changed.
func (p *Program) MovedArguments(in *Initializer) (code Inlined) {
	seen := map[ssa.Value]bool{}
	for v := range values(p.Code(in.Func)) {
		outer, ok := v.(*ssa.Call)
		if !ok || !p.InlinesLiteral(outer) {
			continue
		}
		arguments, writers := slices.Clone(outer.Call.Args), 0
		for _, fn := range p.expansion(outer, nil) {
			for inner := range values(fn) {
				if mayWrite(inner) {
					writers++
				}
				if call, ok := inner.(*ssa.Call); ok && p.InlinesLiteral(call) {
					arguments = append(arguments, call.Call.Args...)
				}
			}
		}
		for _, argument := range arguments {
			if writers > 1 {
				code.add(argument, seen)
			}
		}
	}
	return code
}

// add notes a value and those from which it is computed.
func (code *Inlined) add(v ssa.Value, seen map[ssa.Value]bool) {
	if v == nil || seen[v] {
		return
	}
	seen[v] = true
	switch v := v.(type) {
	case *ssa.Global:
		code.Mentioned = append(code.Mentioned, v.Object().(*types.Var))
	case *ssa.Alloc, *ssa.FieldAddr, *ssa.IndexAddr:
		for _, use := range *v.Referrers() { // these fill a literal
			if store, ok := use.(*ssa.Store); ok {
				code.add(store.Val, seen)
			} else if part, ok := use.(ssa.Value); ok && !callsFunction(part) {
				code.add(part, seen)
			}
		}
	case *ssa.UnOp:
		base, _ := gosyntax.Enclosing(v.X)
		if global, ok := base.(*ssa.Global); ok {
			code.Read = append(code.Read, global.Object().(*types.Var))
		} else if _, isLocal := base.(*ssa.Alloc); !isLocal && v.Op == token.MUL {
			code.Indirect = true
		}
	default:
		if ReadsContents(v) {
			code.Indirect, code.Contents = true, true
		}
	}
	if in, ok := v.(ssa.Instruction); ok {
		for _, operand := range in.Operands(nil) {
			code.add(*operand, seen)
		}
	}
}

// ReadsContents reports whether v is an element or the length of a map, or is converted from a slice.
func ReadsContents(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.Convert:
		_, fromSlice := v.X.Type().Underlying().(*types.Slice)
		return fromSlice
	case *ssa.Call:
		if builtin, ok := v.Call.Value.(*ssa.Builtin); ok && builtin.Name() == "len" {
			_, ofMap := v.Call.Args[0].Type().Underlying().(*types.Map)
			return ofMap
		}
	case *ssa.Lookup:
		return true
	}
	return false
}

// CopiesVariable reports whether gc, by inlining, may have given the initializer's variable the
// static value of another in its package.
func (p *Program) CopiesVariable(in *Initializer) bool {
	var code Inlined
	seen := map[ssa.Value]bool{}
	for v := range values(p.Code(in.Func)) {
		if call, ok := v.(*ssa.Call); ok {
			for _, fn := range p.expansion(call, nil) {
				for inner := range values(fn) {
					code.add(inner, seen)
				}
			}
		}
	}
	return slices.ContainsFunc(code.Read, func(v *types.Var) bool { return v.Pkg() == in.Package.Types })
}

func mayWrite(v ssa.Value) bool {
	call, ok := v.(*ssa.Call)
	return ok && (callsFunction(v) || call.Call.Value.Name() == "append" || call.Call.Value.Name() == "copy")
}

func callsFunction(v ssa.Value) bool {
	call, ok := v.(*ssa.Call)
	if ok {
		_, isBuiltin := call.Call.Value.(*ssa.Builtin)
		return !isBuiltin
	}
	return false
}
