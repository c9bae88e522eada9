// Package libm models <math.h> and <fenv.h>.
//
// A function whose result IEEE 754 fixes always folds. A transcendental folds where the target's
// library cannot differ from the true value, or everywhere under [Options.Rounded]. A call that
// may set errno never folds, because libraries differ on whether it does.
package libm

import (
	"strings"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/lanewise"
)

// Options are the user's choices.
type Options struct {
	// Rounded folds transcendentals to the correctly rounded result.
	Rounded bool
}

// Models returns the models of the library's functions.
func Models(o Options) engine.Models {
	return func(g *ir.Global) *engine.Model {
		if g.Kind != ir.Function {
			return nil
		}
		if model := environment(g.Name); model != nil {
			return model
		}
		// glibc once had a __exp_finite beside each exp.
		name := g.Name
		if base, ok := strings.CutSuffix(name, "_finite"); ok && base != "_" {
			name = strings.TrimPrefix(base, "__")
		}
		name, reentrant := strings.CutSuffix(name, "_r")
		for _, suffix := range [...]string{"", "f", "l", "f32", "f64", "f128"} {
			base, ok := strings.CutSuffix(name, suffix)
			if reentrant {
				base += "_r"
			}
			if signature, kernel := o.Function(base); ok && kernel != nil && signature.Matches(g.Content) {
				found := model(signature, kernel)
				found.Supplied = o.Rounded
				return found
			}
		}
		return nil
	}
}

func model(signature lanewise.Signature, kernel lanewise.Kernel) *engine.Model {
	m := lanewise.Model(signature.Checked(kernel))
	for i := range signature.Arity() {
		use := engine.Escapes // a number may be an address, and come back as the result
		if signature.IsPointer(i) {
			use = engine.Writes
		}
		m.Effects.Args = append(m.Effects.Args, use)
	}
	if signature == "f:p" { // nan
		m.Effects.Args = engine.Uses{engine.Reads}
	}
	return m
}

// Function returns the type and the kernel of a function, by its name for double, or a nil kernel.
// A kernel that stores through a pointer puts a second result instead if it is given none, as
// LLVM's intrinsic of the same name does.
func (o Options) Function(name string) (lanewise.Signature, lanewise.Kernel) {
	if signature, kernel := exact(name); kernel != nil {
		return signature, kernel
	}
	if signature, kernel := classifier(name); kernel != nil {
		return signature, kernel
	}
	return o.transcendental(name)
}

// The values of errno, which every C library shares.
const (
	domainError = 33
	rangeError  = 34
)

// put gives the result of a function that reports errors through errno.
func put(l *lanewise.Lane, z fold.Float, status fold.Status) {
	reportErrors(l, z, status)
	l.PutFloat(z, status)
}

func reportErrors(l *lanewise.Lane, z fold.Float, status fold.Status) {
	code := 0
	switch {
	case status&fold.Invalid != 0:
		code = domainError
	case status&(fold.DivideByZero|fold.Overflow|fold.Underflow) != 0:
		code = rangeError
	}
	switch {
	case code == 0 || !setsErrno(l):
	case !l.Machine.Config.Process:
		l.Refuse(engine.Errno, "@%s may set errno (%v)", l.Func.Name, status&^(fold.Unknown|fold.Inexact))
	case !z.Is(fold.Subnormal):
		l.SetErrno(code)
	}
}

// setsErrno is false for an intrinsic, and for a call compiled with -fno-math-errno.
func setsErrno(l *lanewise.Lane) bool {
	memory := l.Func.Attrs.Memory
	if l.Inst != nil {
		memory |= l.Inst.CallAttrs().Memory
	}
	return memory&ir.OnlyReads == 0 && !strings.HasPrefix(l.Func.Name, "llvm.")
}

// outFloat delivers a further result: through operand i if that is a pointer, else by value.
func outFloat(l *lanewise.Lane, i int, z fold.Float) {
	if i < l.NumArgs() && l.ArgType(i).Kind == ir.PointerKind {
		l.StoreTyped(l.Arg(i), l.ArgType(0).Lane(), l.AppendWords(nil, z.Bits()))
	} else {
		l.Put(z.Bits(), 0)
	}
}

// outInt is outFloat for a C int.
func outInt(l *lanewise.Lane, i, n int) {
	if i < l.NumArgs() && l.ArgType(i).Kind == ir.PointerKind {
		l.StoreUint(l.Arg(i), min(l.PointerSize(), 4), uint64(n))
	} else {
		l.PutInt(n)
	}
}

// onLinux reports whether the target's C library is glibc or musl.
func onLinux(l *lanewise.Lane) bool {
	triple := l.Machine.Module.Triple
	return strings.Contains(triple, "linux-gnu") || strings.Contains(triple, "linux-musl")
}
