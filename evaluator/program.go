package evaluator

import (
	"bytes"
	"sync"

	llir "github.com/llir/llvm/ir"

	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/llirmodule"
)

// A Program is an LLVM module. It is safe for concurrent use.
type Program struct {
	name string
	text []byte
	idle sync.Pool // of *irtext.File, which reads lazily and so serves one evaluation at a time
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
// Program. Positions refer to the text of m.String(). For a module that is still being built, see [Open].
func FromModule(m *llir.Module) (*Program, error) {
	name, text, err := llirmodule.Print(m)
	if err != nil {
		return nil, err
	}
	return Parse(name, text)
}

// borrow returns a module that nothing else is using.
func (p *Program) borrow() (*irtext.File, error) {
	if f, ok := p.idle.Get().(*irtext.File); ok {
		return f, nil
	}
	f, err := irtext.Parse(p.name, p.text)
	return f, exported(err)
}

// with lends use such a module, and gives its error a public type.
func (p *Program) with(use func(*irtext.File) error) (err error) {
	defer recoverBug(&err)
	f, err := p.borrow()
	if err != nil {
		return err
	}
	err = exported(use(f))
	p.idle.Put(f)
	return err
}
