package engine

import "github.com/globalopt/globalopt/internal/ir"

// This file serves a Go program that embeds the machine, and whose own code runs inside it.

// A CallerPanic wraps a panic of such code. Whatever turns our own panics into errors lets it pass.
type CallerPanic struct{ Value any }

// Try runs f, and returns the error with which f would have ended the call.
func (c *Call) Try(f func(*Call)) error { return c.Machine.withCall(c, f) }

// Inspect lends f a model's checked access to memory outside any call. It counts no steps.
func (m *Machine) Inspect(f func(*Call)) error {
	c, progress := m.takeCall(inspector, nil), m.Progress
	err := m.withCall(c, f)
	m.idleCalls, m.Progress = append(m.idleCalls, c), progress
	return err
}

// inspector stands for the callee in what a refusal says.
var inspector = &ir.Global{Name: "host", Kind: ir.Function, Content: ir.FuncOf(ir.Void)}
