// Compiler is a tiny compiler that leaves all evaluation to globalopt.
//
// Its language has Go's syntax and one type, int. It has variables, arrays, functions, if,
// for-range and print; see primes.toy. There are two ways to compute early:
//
//   - comptime(x), and the length of an array, are evaluated as they are compiled, by an
//     [evaluator.Instance] of the unfinished module. There, print is a host function.
//   - Variables and init functions are compiled to plain start-up code. One call to
//     [globalopt.FoldModule] then turns as much of it as it can into data.
//
// Usage:
//
//	go run ./examples/compiler examples/compiler/primes.toy > primes.ll
//	clang primes.ll
package main

import (
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"log"
	"os"

	"github.com/llir/llvm/ir"

	"github.com/globalopt/globalopt"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: compiler FILE")
	}
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	module, err := compile(context.Background(), os.Args[1], string(text), os.Stderr)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(module)
}

// compile returns a program's folded module. What it prints at compile time goes to messages.
func compile(ctx context.Context, name, text string, messages io.Writer) (_ *ir.Module, err error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, "package toy; /*line "+name+":1:1*/"+text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	c := newCompiler()
	if c.comptime, err = openComptime(ctx, c.module, messages); err != nil {
		return nil, err
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case mistake:
			err = fmt.Errorf("%s: %w", files.Position(r.pos), r.err)
		default:
			panic(r)
		}
	}()
	for _, declaration := range file.Decls {
		c.declare(declaration)
	}
	_, err = globalopt.FoldModule(ctx, c.module, globalopt.Options{WholeProgram: true})
	return c.module, err
}
