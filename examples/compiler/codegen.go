package main

import (
	"errors"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strconv"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

var (
	word        = types.I64
	comparisons = map[token.Token]enum.IPred{token.EQL: enum.IPredEQ, token.NEQ: enum.IPredNE, token.LSS: enum.IPredSLT, token.GTR: enum.IPredSGT}
)

// A compiler emits the simplest code that it can, and folds nothing itself.
type compiler struct {
	module       *ir.Module
	comptime     evaluation
	printf       *ir.Func
	format       *ir.Global
	constructors *ir.Global
	globals      map[string]value.Value // functions, and the addresses of variables
	locals       map[string]value.Value
	block        *ir.Block
}

// A mistake is an error in the program. It travels by panic, which keeps the code generator short.
type mistake struct {
	pos token.Pos
	err error
}

func require(ok bool, at ast.Node, message string) {
	if !ok {
		panic(mistake{at.Pos(), errors.New(message)})
	}
}

func newCompiler() *compiler {
	c := &compiler{module: ir.NewModule(), globals: map[string]value.Value{}}
	c.printf = c.module.NewFunc("printf", types.I32, ir.NewParam("", types.I8Ptr))
	c.printf.Sig.Variadic = true
	c.format = c.module.NewGlobalDef("print.format", constant.NewCharArrayFromString("%lld\n\x00"))
	c.format.Immutable, c.format.Linkage = true, enum.LinkagePrivate
	return c
}

func (c *compiler) declare(declaration ast.Decl) {
	if f, ok := declaration.(*ast.FuncDecl); ok {
		c.function(f)
		return
	}
	for _, spec := range declaration.(*ast.GenDecl).Specs {
		v, ok := spec.(*ast.ValueSpec)
		require(ok && len(v.Names) == 1, spec, "want var NAME = VALUE or var NAME [LENGTH]int")
		var content types.Type = word
		if array, ok := v.Type.(*ast.ArrayType); ok && array.Len != nil {
			length, ok := c.evaluate(array.Len).(*constant.Int)
			require(ok && length.X.Sign() > 0, array.Len, "the length must be positive")
			content = types.NewArray(length.X.Uint64(), word)
		}
		c.define(v.Names[0], c.module.NewGlobalDef(v.Names[0].Name, constant.NewZeroInitializer(content)))
		if len(v.Values) > 0 {
			c.atStartUp(func() { c.assign(v.Names[0], c.expression(v.Values[0])) })
		}
	}
}

func (c *compiler) define(name *ast.Ident, v value.Value) {
	require(c.globals[name.Name] == nil && name.Name != "printf", name, name.Name+" is already defined")
	c.globals[name.Name] = v
}

func (c *compiler) function(d *ast.FuncDecl) {
	require(d.Body != nil, d, "a function needs a body")
	if d.Name.Name == "init" {
		c.atStartUp(func() { c.statement(d.Body) })
		return
	}
	var params []*ir.Param
	for _, field := range d.Type.Params.List {
		for _, name := range field.Names {
			params = append(params, ir.NewParam(name.Name, word))
		}
	}
	f := c.module.NewFunc(d.Name.Name, word, params...)
	c.define(d.Name, f)
	c.emit(f, func() { c.statement(d.Body) })
}

// emit fills in a function, which may be in the middle of another.
func (c *compiler) emit(f *ir.Func, body func()) *ir.Func {
	block, locals := c.block, c.locals
	c.block, c.locals = f.NewBlock(""), map[string]value.Value{}
	for _, param := range f.Params {
		c.local(param.Name(), param)
	}
	body()
	c.block.NewRet(number(0))
	c.block, c.locals = block, locals
	return f
}

// atStartUp adds a constructor.
func (c *compiler) atStartUp(body func()) {
	work, f := c.emit(c.module.NewFunc("", word), body), c.module.NewFunc("", types.Void)
	work.Linkage, f.Linkage = enum.LinkageInternal, enum.LinkageInternal
	f.NewBlock("").NewCall(work)
	f.Blocks[0].NewRet(nil)
	rowType := types.NewStruct(types.I32, f.Type(), types.I8Ptr)
	if c.constructors == nil {
		c.constructors = c.module.NewGlobalDef("llvm.global_ctors", constant.NewArray(types.NewArray(0, rowType)))
		c.constructors.Linkage = enum.LinkageAppending
	}
	row := constant.NewStruct(rowType, constant.NewInt(types.I32, 65535), f, constant.NewNull(types.I8Ptr))
	list := c.constructors.Init.(*constant.Array)
	list.Elems, list.Typ.Len = append(list.Elems, row), list.Typ.Len+1
}

// evaluate compiles an expression into a function of its own, runs that, and drops it.
func (c *compiler) evaluate(e ast.Expr) constant.Constant {
	f := c.emit(c.module.NewFunc("comptime", word), func() { c.statement(&ast.ReturnStmt{Results: []ast.Expr{e}}) })
	result, err := c.comptime(f)
	if err != nil {
		panic(mistake{e.Pos(), err})
	}
	c.module.Funcs = slices.DeleteFunc(c.module.Funcs, func(other *ir.Func) bool { return other == f })
	return result
}

func (c *compiler) local(name string, v value.Value) value.Value {
	entry, slot := c.block.Parent.Blocks[0], ir.NewAlloca(word)
	entry.Insts, c.locals[name] = slices.Insert(entry.Insts, 0, ir.Instruction(slot)), slot
	c.block.NewStore(v, slot)
	return slot
}

func (c *compiler) statement(s ast.Stmt) {
	f := c.block.Parent
	switch s := s.(type) {
	case *ast.BlockStmt:
		outer := maps.Clone(c.locals)
		for _, inner := range s.List {
			c.statement(inner)
		}
		c.locals = outer
	case *ast.ExprStmt:
		c.expression(s.X)
	case *ast.AssignStmt:
		require(len(s.Lhs) == 1 && (s.Tok == token.ASSIGN || s.Tok == token.DEFINE), s, "want X = Y or NAME := Y")
		if name, ok := s.Lhs[0].(*ast.Ident); ok && s.Tok == token.DEFINE {
			c.local(name.Name, c.expression(s.Rhs[0]))
		} else {
			c.assign(s.Lhs[0], c.expression(s.Rhs[0]))
		}
	case *ast.ReturnStmt:
		require(len(s.Results) == 1, s, "return needs one value")
		c.block.NewRet(c.expression(s.Results[0]))
		c.block = f.NewBlock("")
	case *ast.IfStmt:
		require(s.Init == nil && s.Else == nil, s, "want if CONDITION { … }")
		then, done := f.NewBlock(""), f.NewBlock("")
		c.block.NewCondBr(c.block.NewICmp(enum.IPredNE, c.expression(s.Cond), number(0)), then, done)
		c.block = then
		c.statement(s.Body)
		c.block.NewBr(done)
		c.block = done
	case *ast.RangeStmt:
		c.loop(s)
	default:
		require(false, s, "this statement is not in the language")
	}
}

func (c *compiler) loop(s *ast.RangeStmt) {
	name, ok := s.Key.(*ast.Ident)
	require(ok && s.Value == nil, s, "want for NAME := range COUNT { … }")
	f, outer, count := c.block.Parent, maps.Clone(c.locals), c.expression(s.X)
	index, test, body, done := c.local(name.Name, number(0)), f.NewBlock(""), f.NewBlock(""), f.NewBlock("")
	c.block.NewBr(test)
	test.NewCondBr(test.NewICmp(enum.IPredSLT, test.NewLoad(word, index), count), body, done)
	c.block = body
	c.statement(s.Body)
	c.block.NewStore(c.block.NewAdd(c.block.NewLoad(word, index), number(1)), index)
	c.block.NewBr(test)
	c.block, c.locals = done, outer
}

func (c *compiler) assign(target ast.Expr, v value.Value) { c.block.NewStore(v, c.address(target)) }

func (c *compiler) address(e ast.Expr) value.Value {
	if element, ok := e.(*ast.IndexExpr); ok {
		array, ok := c.lookUp(element.X).(*ir.Global)
		require(ok && types.IsArray(array.ContentType), e, "this is not an array")
		return c.block.NewGetElementPtr(array.ContentType, array, number(0), c.expression(element.Index))
	}
	variable := c.lookUp(e)
	require(variable.Type().Equal(types.I64Ptr), e, "this is not a number")
	return variable
}

func (c *compiler) lookUp(e ast.Expr) value.Value {
	name, ok := e.(*ast.Ident)
	require(ok, e, "this expression is not in the language")
	if local := c.locals[name.Name]; local != nil {
		return local
	}
	require(c.globals[name.Name] != nil, e, name.Name+" is not known here")
	return c.globals[name.Name]
}

func (c *compiler) expression(e ast.Expr) value.Value {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		n, err := strconv.ParseInt(e.Value, 0, 64)
		require(err == nil, e, "want a whole number of 64 bits")
		return number(n)
	case *ast.BinaryExpr:
		return c.binary(e, c.expression(e.X), c.expression(e.Y))
	case *ast.CallExpr:
		return c.call(e)
	default:
		return c.block.NewLoad(word, c.address(e))
	}
}

func (c *compiler) binary(e *ast.BinaryExpr, x, y value.Value) value.Value {
	switch e.Op {
	case token.ADD:
		return c.block.NewAdd(x, y)
	case token.SUB:
		return c.block.NewSub(x, y)
	case token.MUL:
		return c.block.NewMul(x, y)
	case token.QUO:
		return c.block.NewSDiv(x, y)
	case token.REM:
		return c.block.NewSRem(x, y)
	}
	predicate, ok := comparisons[e.Op]
	require(ok, e, "the operators are + - * / % == != < >")
	return c.block.NewZExt(c.block.NewICmp(predicate, x, y), word)
}

func (c *compiler) call(e *ast.CallExpr) value.Value {
	switch name, _ := e.Fun.(*ast.Ident); {
	case name.String() == "comptime" && len(e.Args) == 1:
		return c.evaluate(e.Args[0])
	case name.String() == "print" && len(e.Args) == 1:
		x := c.expression(e.Args[0])
		c.block.NewCall(c.printf, constant.NewBitCast(c.format, types.I8Ptr), x)
		return x
	}
	f, ok := c.lookUp(e.Fun).(*ir.Func)
	require(ok && len(f.Params) == len(e.Args), e, "the call does not match a function")
	var args []value.Value
	for _, arg := range e.Args {
		args = append(args, c.expression(arg))
	}
	return c.block.NewCall(f, args...)
}

func number(n int64) *constant.Int { return constant.NewInt(word, n) }
