package main

import (
	"context"
	"fmt"
	"io"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"

	"github.com/globalopt/globalopt/evaluator"
)

// An evaluation runs a function of the module as it stands, and returns its result.
type evaluation func(*ir.Func) (constant.Constant, error)

// openComptime opens one instance for the whole compilation. It sees what is added to the module later.
func openComptime(ctx context.Context, module *ir.Module, messages io.Writer) (evaluation, error) {
	instance, err := evaluator.Open(module, evaluator.Options{
		MaxSteps: 10_000_000,
		Host: map[string]evaluator.HostFunc{"printf": func(call *evaluator.HostCall) error {
			if _, err := fmt.Fprintln(messages, "comptime:", call.Arg(1).Int64()); err != nil {
				return err
			}
			return call.Return(0)
		}},
	})
	return func(f *ir.Func) (constant.Constant, error) {
		// The expression sees the variables that are defined so far, and its changes to them are undone.
		if err := instance.RunConstructors(ctx); err != nil {
			return nil, err
		}
		before, err := instance.Snapshot()
		if err != nil {
			return nil, err
		}
		result, err := instance.Call(ctx, f)
		if err != nil {
			return nil, err
		}
		if err := before.Rollback(); err != nil {
			return nil, err
		}
		return instance.Constant(result)
	}, err
}
