package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/memory"
)

// everyKind has an op of each kind that the verifier tells apart.
const everyKind = `
declare i64 @llvm.umin.i64(i64, i64)
define i64 @f(i64 %a, ptr %p) {
entry:
  %w = zext i64 %a to i128
  %square = mul i128 %w, %w
  %scaled = mul nsw i64 %a, 3
  %odd = trunc i64 %a to i1
  %chosen = select i1 %odd, i64 %a, i64 5
  %least = call i64 @llvm.umin.i64(i64 %a, i64 7)
  %again = call i64 @f(i64 %a, ptr %p)
  %old = load i64, ptr %p
  store i64 %a, ptr %p
  switch i64 %a, label %loop [ i64 1, label %end ]
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %a
  br i1 %more, label %loop, label %end
end:
  ret i64 %a
}`

func TestCorruptRegisterCodeIsNotTranslated(t *testing.T) {
	type (
		function = regcode.Function
		op       = regcode.Op
	)
	past := func(fn *function) regcode.Register { return regcode.RegisterAt(int32(len(fn.Template))) }
	for _, tt := range []struct {
		code    regcode.Opcode
		corrupt func(fn *function, o *op)
		want    string
	}{
		{regcode.Trunc, func(fn *function, o *op) { o.A = past(fn) }, "outside the frame"},
		{regcode.Trunc, func(fn *function, o *op) { o.B = past(fn) }, "outside the frame"},
		{regcode.Trunc, func(fn *function, o *op) { o.Dst = past(fn) }, "outside the frame"},
		{regcode.Trunc, func(_ *function, o *op) { o.Dst += 8 }, "outside the frame"},
		{regcode.Trunc, func(fn *function, o *op) { o.Dst = past(fn) - regcode.RegisterAt(1) }, "writes a constant"},
		{regcode.Trunc, func(_ *function, o *op) { o.Shift = 64 }, "no width"},
		{regcode.Trunc, func(_ *function, o *op) { o.Code = 200 }, "no opcode"},
		{regcode.MulWide, func(fn *function, o *op) { o.A = past(fn) - regcode.RegisterAt(1) }, "outside the frame"},
		{regcode.Scale, func(_ *function, o *op) { o.B = 0 }, "scales by a variable"},
		{regcode.Select, func(_ *function, o *op) { o.F = -16 }, "outside the frame"},
		{regcode.Load, func(_ *function, o *op) { o.Size = 16 }, "more than a word"},
		{regcode.Store, func(fn *function, o *op) { o.Dst = past(fn) }, "outside the frame"},
		{regcode.Call, func(_ *function, o *op) { o.Size = 60 }, "outside the frame"},
		{regcode.Return, func(_ *function, o *op) { o.Size = 60 }, "outside the frame"},
		{regcode.Shortcut, func(_ *function, o *op) { o.Size = 3 }, "no shortcut"},
		{regcode.Call, func(fn *function, o *op) { o.T = int32(len(fn.Sites)) }, "no call site"},
		{regcode.Call, func(fn *function, o *op) { fn.Sites[o.T].Args[0] = -1 }, "passes a register"},
		{regcode.Switch, func(_ *function, o *op) { o.T = 1 }, "no table"},
		{regcode.Switch, func(fn *function, _ *op) { fn.Switches[0].Targets[0] = int32(len(fn.Code)) }, "outside the function"},
		{regcode.Switch, func(fn *function, _ *op) { fn.Switches[0].Targets = nil }, "without a target"},
		{regcode.Jump, func(_ *function, o *op) { o.T = -100 * regcode.OpSize }, "outside the function"},
		{regcode.BranchLess, func(_ *function, o *op) { o.F = 100 * regcode.OpSize }, "outside the function"},
		{regcode.BranchLess, func(_ *function, o *op) { o.T++ }, "middle of an op"},
		{regcode.BranchLess, func(_ *function, o *op) { o.Code = regcode.Slow }, "runs into"},
		{regcode.Return, func(fn *function, _ *op) { fn.Code[len(fn.Code)-1].Code = regcode.Move }, "past the end"},
		{regcode.Return, func(fn *function, _ *op) { fn.FirstConstant = len(fn.Template) + 1 }, "outside the frame"},
	} {
		m := newMachine(t, everyKind, engine.Config{})
		if err := m.Start(m.Module.Lookup("f"), engine.Value{}, engine.Value{}); err != nil {
			t.Fatal(err)
		}
		fn := m.CodeOf("f")
		at := slices.IndexFunc(fn.Code, func(o op) bool { return o.Code == tt.code })
		if at < 0 {
			t.Fatalf("there is no op with the opcode %d", tt.code)
		}
		tt.corrupt(&fn.Function, &fn.Code[at])
		if err := m.Translate(fn); err == nil || !strings.Contains(err.Error(), tt.want) || m.IsTranslated("f") {
			t.Errorf("with op %d corrupt: got %v, want %q", at, err, tt.want)
		}
	}
}

// Machine code stores pointers to callees without a write barrier.
func TestForgetKeepsWhatMachineCodeMayCall(t *testing.T) {
	m := newMachine(t, recursion, engine.Config{})
	if _, err := m.Call(t.Context(), m.Module.Lookup("f"), memory.Bits(3)); err != nil {
		t.Fatal(err)
	}
	for name, kept := range map[string]bool{"f": false, "even": true} {
		if m.Forget(m.Module.Lookup(name)); (m.CodeOf(name) != nil) != kept {
			t.Errorf("@%s: kept is %v", name, !kept)
		}
	}
}
