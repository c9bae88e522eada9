package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"unicode/utf8"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
)

// misconverts reports whether a conversion may have the wrong value in SSA form. That converts a
// constant by giving it another type, and has constants that the language does not: T(300) for a
// type parameter, and the length of an array that a call returns. So int(uint8(T(300))) stays 300.
func (s syntax) misconverts(fn *ssa.Function, call *ast.CallExpr) bool {
	if !s.Types[call.Fun].IsType() || s.Types[call].Value != nil {
		return false
	}
	to, isBasic := s.TypeOf(call).Underlying().(*types.Basic)
	if _, isParameter := types.Unalias(s.TypeOf(call)).(*types.TypeParam); !isBasic && !isParameter {
		return false
	}
	if value := s.Types[call.Args[0]].Value; value != nil {
		return isNumber(value) && value.Kind() != constant.Int && (roundsTwice(constant.Real(value)) || roundsTwice(constant.Imag(value)))
	}
	source := s.converted(call)
	if value := s.Types[source].Value; value != nil {
		return isNumber(value) && !fitsEveryType(value)
	}
	return s.isConstantLength(fn, source) && (!isBasic || !holdsAnyLength(to))
}

func isNumber(v constant.Value) bool { return v.Kind() != constant.String && v.Kind() != constant.Bool }

func fitsEveryType(v constant.Value) bool {
	n, exact := constant.Uint64Val(constant.ToInt(v))
	return exact && n <= math.MaxInt8
}

// roundsTwice reports whether it matters that gc takes a constant to a type parameter by way of float64.
func roundsTwice(v constant.Value) bool {
	double, exact := constant.Float64Val(v)
	single, _ := constant.Float32Val(v)
	if single == 0 && constant.Sign(v) < 0 {
		return true // a number that underflows keeps its sign, and a constant does not
	}
	return !exact && (float32(double) != single || constant.ToInt(v).Kind() == constant.Int && math.Abs(double) <= 1<<64)
}

// converted returns what is at the start of a chain of conversions.
func (s syntax) converted(e ast.Expr) ast.Expr {
	if e = ast.Unparen(e); s.Types[e].Value != nil {
		return e
	}
	if call, ok := e.(*ast.CallExpr); ok && s.Types[call.Fun].IsType() {
		return s.converted(call.Args[0])
	} else if plus, ok := e.(*ast.UnaryExpr); ok && plus.Op == token.ADD {
		return s.converted(plus.X)
	}
	return e
}

// isConstantLength reports whether e is a len or a cap for which fn has no instruction.
func (s syntax) isConstantLength(fn *ssa.Function, e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return false
	} else if name := gosyntax.BuiltinName(s.Info, call); name != "len" && name != "cap" {
		return false
	}
	switch t := s.TypeOf(call.Args[0]).Underlying().(type) {
	case *types.Array:
		return t.Len() > math.MaxInt8
	case *types.Pointer, *types.Interface:
		return !hasCallAt(fn, call.Lparen)
	}
	return false
}

// hasCallAt looks in the bodies of loops over functions too.
func hasCallAt(fn *ssa.Function, pos token.Pos) bool {
	for _, inner := range fn.AnonFuncs {
		if hasCallAt(inner, pos) {
			return true
		}
	}
	return makesCall(fn, func(in ssa.CallInstruction) bool { return in.Pos() == pos })
}

func holdsAnyLength(t *types.Basic) bool {
	switch t.Kind() {
	case types.Int, types.Int64, types.Uint, types.Uint64, types.Uintptr:
		return true
	}
	return false
}

// textOf returns a constant of a string type, which is still a number if it has been converted from one.
func textOf(v constant.Value) string {
	if v.Kind() == constant.String {
		return constant.StringVal(v)
	}
	n, exact := constant.Uint64Val(constant.ToInt(v))
	if !exact || n > utf8.MaxRune {
		n = utf8.RuneError
	}
	return string(rune(n))
}
