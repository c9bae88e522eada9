package source

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
)

// The words of a stand-in's state.
const (
	StandInTake = iota
	StandInRecord
	StandInOriginal
	StandInWords
)

// standInText has the signature of a function that is given to sync.OnceValue, which no code in the
// runtime can have. The link fills in its state; see [gc.FirstUseFile].
const standInText = `
var %[1]s_state struct {
	take     func(*struct{}) *%[2]s
	record   *struct{}
	original func() (%[3]s)
}
%[5]sfunc %[1]s() (%[3]s) {
	if at_globalopt := %[1]s_state.take(%[1]s_state.record); at_globalopt != nil {
		results_globalopt := *at_globalopt
		*at_globalopt = %[2]s{}
		return %[4]s
	}
	return %[1]s_state.original()
}`

func standInName(function string) string { return "first" + strings.TrimPrefix(function, "init") }

// StandIn returns the symbols of the code and the state that [Split] adds for a variable that is set
// by sync.OnceValue or sync.OnceValues, if the function is the package's own.
func (in *Initializer) StandIn() (code, state string) {
	code = gc.Symbol(in.Package.Path, standInName(in.object.Name()))
	return code, code + "_state"
}

func (s splitter) addStandIn(step step) {
	signature := s.wrappedSignature(step.Rhs)
	if signature == nil {
		return
	}
	file := gosyntax.FileIndex(s.files, signature.Pos())
	var results, fields, values []string
	for _, field := range signature.Results.List {
		base := s.files[file].FileStart
		text := string(s.unit.Files[file].Text[field.Type.Pos()-base : field.Type.End()-base])
		for range max(len(field.Names), 1) {
			name := fmt.Sprint("r", len(results))
			results, fields, values = append(results, text), append(fields, name+" "+text), append(values, "results_globalopt."+name)
		}
	}
	text := fmt.Sprintf(standInText, standInName(step.function), "struct{"+strings.Join(fields, "; ")+"}",
		strings.Join(results, ", "), strings.Join(values, ", "), lineDirective(s.fset, step.Rhs.Pos()))
	s.added[file] = append(s.added[file], addition{text: text, copies: []ast.Node{signature.Results}})
}

// wrappedSignature returns that of the function in a call of sync.OnceValue or sync.OnceValues, or nil.
func (s splitter) wrappedSignature(e ast.Expr) *ast.FuncType {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok || len(call.Args) != 1 || !wrapsResults(s.info, call.Fun) {
		return nil
	}
	if lit, ok := ast.Unparen(call.Args[0]).(*ast.FuncLit); ok {
		return lit.Type
	}
	fn, ok := gosyntax.Named(s.info, call.Args[0]).(*types.Func)
	if !ok || fn.Pkg().Path() != s.unit.Path || fn.Signature().TypeParams() != nil {
		return nil
	}
	for _, decl := range s.files[gosyntax.FileIndex(s.files, fn.Pos())].Decls {
		if decl, ok := decl.(*ast.FuncDecl); ok && decl.Name.Pos() == fn.Pos() {
			return decl.Type
		}
	}
	return nil
}

func wrapsResults(info *types.Info, callee ast.Expr) bool {
	switch instance := ast.Unparen(callee).(type) {
	case *ast.IndexExpr:
		callee = instance.X
	case *ast.IndexListExpr:
		callee = instance.X
	}
	fn, ok := gosyntax.Named(info, callee).(*types.Func)
	return ok && (fn.FullName() == "sync.OnceValue" || fn.FullName() == "sync.OnceValues")
}
