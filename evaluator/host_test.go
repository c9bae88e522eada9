package evaluator_test

import (
	"errors"
	"testing"

	"github.com/globalopt/globalopt/evaluator"
	"github.com/globalopt/globalopt/report"
)

const asksTheHost = counter + `
declare i32 @ask(i8*) nobuiltin
define i32 @f(i8* %p) {
  %n = call i32 @next()
  %answer = call i32 @ask(i8* %p)
  ret i32 %answer
}`

func TestHowAHostFunctionCanEnd(t *testing.T) {
	var ask evaluator.HostFunc
	options := evaluator.Options{Host: map[string]evaluator.HostFunc{"ask": func(call *evaluator.HostCall) error {
		check(call.Memory().SetGlobal("count", 100))
		return ask(call)
	}}}
	diagnostic := errors.New("no such type")
	eachReader(t, asksTheHost, options, func(t *testing.T, in *evaluator.Instance) {
		for _, tt := range []struct {
			ask    evaluator.HostFunc
			reason report.Reason
			is     error
		}{
			{func(*evaluator.HostCall) error { return diagnostic }, evaluator.HostFailure, diagnostic},
			{func(*evaluator.HostCall) error { return nil }, evaluator.HostFailure, nil},
			{func(call *evaluator.HostCall) error { return call.Return("text") }, evaluator.HostFailure, nil},
			{func(*evaluator.HostCall) error { return second(in.Call(t.Context(), "next")) }, evaluator.HostFailure, evaluator.ErrBusy},
			{func(call *evaluator.HostCall) error { return call.Refuse("not yet") }, report.ExternalCall, nil},
			{func(call *evaluator.HostCall) error { return call.Return(call.Arg(1).Int64()) }, report.Unsupported, nil},
			{func(call *evaluator.HostCall) error {
				_, _ = call.Memory().Read(call.Arg(0), 99) // ignoring the error does not help
				_ = call.Return(0)
				return nil
			}, report.UndefinedBehavior, evaluator.ErrUndefinedBehavior},
		} {
			ask = tt.ask
			_, err := in.Call(t.Context(), "f", "abc")
			stopped, ok := errors.AsType[*evaluator.Error](err)
			if !ok || stopped.Reason != tt.reason || stopped.Stack[0].Function != "f" || tt.is != nil && !errors.Is(err, tt.is) {
				t.Errorf("the error is %v, want %s (%v)", err, tt.reason, tt.is)
			}
		}

		ask = func(*evaluator.HostCall) error { panic(diagnostic) }
		func() {
			defer func() { wantError(t, recover().(error), diagnostic) }()
			t.Error(in.Call(t.Context(), "f", nil))
		}()
		wantCall(t, in, "i32 1", "next")

		var kept *evaluator.HostCall
		ask = func(call *evaluator.HostCall) error {
			kept = call
			return call.Return(len(must(call.Memory().ReadString(call.Arg(0)))))
		}
		wantCall(t, in, "i32 3", "f", "abc")
		if kept.Memory().SetGlobal("count", 0) == nil {
			t.Error("a call that is over can still write")
		}
		wantCall(t, in, "i32 101", "next")
	})
}

func TestAHostCallCountsItsVariadicArguments(t *testing.T) {
	var kept *evaluator.HostCall
	options := evaluator.Options{Host: map[string]evaluator.HostFunc{"count": func(call *evaluator.HostCall) error {
		kept = call
		return call.Return(call.NumArgs())
	}}}
	eachReader(t, `
declare i32 @count(i32, ...)
define i32 @fixed() {
  %n = call i32 (i32, ...) @count(i32 7)
  ret i32 %n
}
define i32 @more() {
  %n = call i32 (i32, ...) @count(i32 7, double 1.0, i128 2)
  ret i32 %n
}`, options, func(t *testing.T, in *evaluator.Instance) {
		wantCall(t, in, "i32 1", "fixed")
		wantCall(t, in, "i32 3", "more") // arguments, not words
		if n := kept.NumArgs(); n != 0 {
			t.Errorf("a call that is over has %d arguments", n)
		}
	})
}
