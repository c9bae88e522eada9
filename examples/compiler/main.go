// Compiler is a tiny compiler that leaves constant folding to globalopt.
//
// Its language defines tables, one a line, by a formula in the index i and in earlier tables:
//
//	squares[10] = i * i
//	gaps[9] = squares[i+1] - squares[i]
//
// It emits a loop for each table into a constructor, as the simplest code generator would. One call
// to [globalopt.FoldModule] then turns the loops into data.
//
// Usage:
//
//	go run ./examples/compiler ['cubes[5] = i*i*i' ...]
package main

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/globalopt/globalopt"
)

func main() {
	log.SetFlags(0)
	lines := os.Args[1:]
	if len(lines) == 0 {
		lines = []string{"squares[10] = i * i", "gaps[9] = squares[i+1] - squares[i]"}
	}
	module, err := compile(lines)
	if err != nil {
		log.Fatal(err)
	}
	report, err := globalopt.FoldModule(context.Background(), module, globalopt.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, warning := range report.Warnings {
		log.Printf("warning: %s: %s", warning.Reason, warning.Detail)
	}
	fmt.Print(module)
}

// A compiler appends code to the end of one constructor.
type compiler struct {
	module *ir.Module
	block  *ir.Block
	index  value.Value // i
	tables map[string]*ir.Global
}

func compile(lines []string) (*ir.Module, error) {
	module := ir.NewModule()
	setup := module.NewFunc("setup", types.Void)
	setup.Linkage = enum.LinkageInternal
	c := compiler{module: module, block: setup.NewBlock(""), tables: map[string]*ir.Global{}}
	for _, line := range lines {
		if err := c.table(line); err != nil {
			return nil, fmt.Errorf("%s: %w", line, err)
		}
	}
	c.block.NewRet(nil)

	entryType := types.NewStruct(types.I32, setup.Type(), types.I8Ptr)
	entry := constant.NewStruct(entryType, number(65535), setup, constant.NewNull(types.I8Ptr))
	list := module.NewGlobalDef("llvm.global_ctors", constant.NewArray(types.NewArray(1, entryType), entry))
	list.Linkage = enum.LinkageAppending
	return module, nil
}

// table compiles one line into a zeroed global and a loop that fills it.
func (c *compiler) table(line string) error {
	head, text, _ := strings.Cut(line, "=")
	name, size, _ := strings.Cut(strings.TrimSpace(head), "[")
	length, err := strconv.ParseUint(strings.TrimSuffix(size, "]"), 10, 31)
	if err != nil || length == 0 || !token.IsIdentifier(name) || c.tables[name] != nil {
		return fmt.Errorf("want NAME[LENGTH] = FORMULA, with a new name")
	}
	formula, err := parser.ParseExpr(text)
	if err != nil {
		return err
	}
	table := c.module.NewGlobalDef(name, constant.NewZeroInitializer(types.NewArray(length, types.I32)))
	c.tables[name] = table

	loop, done := c.block.Parent.NewBlock(""), c.block.Parent.NewBlock("")
	c.block.NewBr(loop)
	index := loop.NewPhi(ir.NewIncoming(number(0), c.block))
	c.block, c.index = loop, index
	element, err := c.expression(formula)
	if err != nil {
		return err
	}
	loop.NewStore(element, c.address(table, index))
	next := loop.NewAdd(index, number(1))
	index.Incs = append(index.Incs, ir.NewIncoming(next, loop))
	loop.NewCondBr(loop.NewICmp(enum.IPredULT, next, number(int64(length))), loop, done)
	c.block = done
	return nil
}

func (c *compiler) expression(e ast.Expr) (value.Value, error) {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return c.expression(e.X)
	case *ast.BinaryExpr:
		return c.binary(e)
	case *ast.BasicLit:
		n, err := strconv.ParseInt(e.Value, 0, 32)
		return number(n), err
	case *ast.Ident:
		if e.Name == "i" {
			return c.index, nil
		}
	case *ast.IndexExpr:
		if name, ok := e.X.(*ast.Ident); ok && c.tables[name.Name] != nil {
			index, err := c.expression(e.Index)
			if err != nil {
				return nil, err
			}
			return c.block.NewLoad(types.I32, c.address(c.tables[name.Name], index)), nil
		}
	}
	return nil, fmt.Errorf("a formula has only numbers, i, tables and + - * / %%")
}

func (c *compiler) binary(e *ast.BinaryExpr) (value.Value, error) {
	x, err := c.expression(e.X)
	if err != nil {
		return nil, err
	}
	y, err := c.expression(e.Y)
	if err != nil {
		return nil, err
	}
	switch e.Op {
	case token.ADD:
		return c.block.NewAdd(x, y), nil
	case token.SUB:
		return c.block.NewSub(x, y), nil
	case token.MUL:
		return c.block.NewMul(x, y), nil
	case token.QUO:
		return c.block.NewSDiv(x, y), nil
	case token.REM:
		return c.block.NewSRem(x, y), nil
	}
	return nil, fmt.Errorf("unknown operator %s", e.Op)
}

func (c *compiler) address(table *ir.Global, index value.Value) value.Value {
	return c.block.NewGetElementPtr(table.ContentType, table, number(0), index)
}

func number(n int64) *constant.Int { return constant.NewInt(types.I32, n) }
