package evaluator_test

import (
	"testing"

	"github.com/llir/llvm/ir/types"

	"github.com/globalopt/globalopt/evaluator"
)

// The sizes are those that the System V ABIs give the matching C types.
func TestSizeOfFollowsTheTarget(t *testing.T) {
	layouts := [...]string{"e-m:e-i64:64-f80:128-n8:16:32:64-S128", "e-m:e-p:32:32-f64:32:64-f80:32-n8:16:32-S128"} // x86-64, i386
	for i, layout := range layouts {
		eachReader(t, `target datalayout = "`+layout+`"`+counter, evaluator.Options{}, func(t *testing.T, in *evaluator.Instance) {
			for _, tt := range []struct {
				typ  types.Type
				want [len(layouts)]uint64
			}{
				{types.I1, [...]uint64{1, 1}},
				{types.I8Ptr, [...]uint64{8, 4}},
				{types.X86_FP80, [...]uint64{16, 12}},
				{types.NewStruct(types.Double, types.I8), [...]uint64{16, 12}},
				{types.NewArray(3, types.NewStruct(types.I8, types.I16)), [...]uint64{12, 12}},
			} {
				if got, err := in.SizeOf(tt.typ); got != tt.want[i] || err != nil {
					t.Errorf("%s in %s: got %d and %v, want %d", tt.typ, layout, got, err, tt.want[i])
				}
			}
			for _, unsized := range []types.Type{types.Void, types.NewFunc(types.Void)} {
				if size, err := in.SizeOf(unsized); err == nil {
					t.Errorf("%s has %d bytes", unsized, size)
				}
			}
		})
	}
}
