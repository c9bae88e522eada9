package evaluator

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	llir "github.com/llir/llvm/ir"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/llirmodule"
	"github.com/globalopt/globalopt/report"
)

// A Program is an LLVM module. It is safe for concurrent use.
type Program struct {
	name string
	text []byte
	idle sync.Pool // of *irtext.File, which reads lazily and so serves one evaluation at a time
}

// Options limit and observe an evaluation. The zero value gives the defaults.
type Options struct {
	// MaxSteps bounds the instructions evaluated. By default [Program.Call] has 500 million, and
	// [Program.Run] has no bound.
	MaxSteps uint64
	// MaxMemory bounds the bytes that the program may touch. By default [Program.Call] has
	// 256 MiB, and [Program.Run] has 2 GiB.
	MaxMemory uint64
	// RoundedMath lets [Program.Call] evaluate sin, exp, pow and their kin. They are correctly
	// rounded, which the target's library need not be. [Program.Run] always evaluates them.
	RoundedMath bool
	// NoMachineCode evaluates without generating machine code, for a host that should not run any.
	// Heavy code takes about three times as long. No result depends on it.
	NoMachineCode bool
	// Trace, unless nil, receives each block and instruction with its value.
	Trace io.Writer
}

// Parse reads a module from LLVM assembly. name stands for it in positions. The error is an
// [*InputError]. A function's body is checked only when evaluation reaches it.
func Parse(name string, text []byte) (*Program, error) {
	p := &Program{name: name, text: bytes.Clone(text)}
	if err := p.with(func(*irtext.File) error { return nil }); err != nil {
		return nil, err
	}
	return p, nil
}

// FromModule reads a module that was built with llir. Later changes to m do not affect the
// Program. Positions refer to the text of m.String().
func FromModule(m *llir.Module) (*Program, error) {
	name, text, err := llirmodule.Print(m)
	if err != nil {
		return nil, err
	}
	return Parse(name, text)
}

// with lends use a module that nothing else is using, and gives its error a public type.
func (p *Program) with(use func(*irtext.File) error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = &Error{Reason: report.InternalError, Detail: fmt.Sprint(r)}
		}
	}()
	f, ok := p.idle.Get().(*irtext.File)
	if !ok {
		if f, err = irtext.Parse(p.name, p.text); err != nil {
			return exported(err)
		}
	}
	err = exported(use(f))
	p.idle.Put(f)
	return err
}

func (p *Program) badInput(format string, args ...any) error {
	return &InputError{Position: report.Position{File: p.name}, Message: fmt.Sprintf(format, args...)}
}

// function finds a function that the module defines, or an alias of one.
func (p *Program) function(m *ir.Module, name string) (*ir.Global, error) {
	g := m.Lookup(name)
	switch {
	case g == nil:
		return nil, p.badInput("there is no function @%s", name)
	case g.Content.Kind != ir.FuncKind:
		return nil, p.badInput("@%s is not a function", name)
	case !g.Defined:
		return nil, p.badInput("@%s is declared but not defined", name)
	}
	return g, nil
}
