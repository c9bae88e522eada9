package intrinsic_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/models/compilerrt"
	"github.com/globalopt/globalopt/internal/models/intrinsic"
	"github.com/globalopt/globalopt/internal/models/libm"
	"github.com/globalopt/globalopt/internal/testutil/numerictest"
)

// The reader does not verify the types of intrinsics, so a model may meet any.
func TestMistypedCallsDoNotPanic(t *testing.T) {
	const intrinsics = `ctpop ctlz bswap fshl abs ptrmask smin ucmp sadd.with.overflow usub.sat sshl.sat fmuladd powi is.fpclass
		canonicalize fptosi.sat convert.from.fp16 minnum maximumnum sqrt fma lround frexp modf ldexp copysign sincos pow atan2 nan
		remquo nextafter experimental.constrained.fadd experimental.constrained.fcmp experimental.constrained.fptosi
		experimental.constrained.sitofp experimental.constrained.fpext vector.reduce.add vector.reduce.fadd vector.reduce.fmax
		stepvector get.active.lane.mask vector.reverse vector.interleave2 vector.deinterleave2 vector.extract vector.insert
		experimental.vector.extract.last.active experimental.cttz.elts masked.load masked.gather masked.store masked.scatter
		memcpy memset experimental.memset.pattern load.relative va_start va_copy expect is.constant objectsize`
	const functions = `__muldc3 __divsc3 __divti3 __ashlti3 __udivmodti4 __extendsfdf2 __atomic_exchange __atomic_compare_exchange
		__atomic_fetch_add_16 __atomic_store_4 nexttoward cexp fesetround`
	values := [][2]string{
		{"i1", "false"}, {"i32", "3"}, {"i64", "2"}, {"i128", "1"}, {"float", "1.0"}, {"double", "2.0"}, {"ptr", "@data"},
		{"<2 x i1>", "<i1 1, i1 1>"}, {"<4 x i32>", "zeroinitializer"}, {"<2 x double>", "zeroinitializer"},
		{"{ double, double }", "undef"}, {"{ i32, i1, i1 }", "zeroinitializer"}, {"{}", "zeroinitializer"}, {"ppc_fp128", "zeroinitializer"},
	}
	all := engine.FirstOf(intrinsic.Models(libm.Options{Rounded: true}), libm.Models(libm.Options{}), compilerrt.Models)
	r := rand.New(rand.NewPCG(1, 2))
	names := strings.Fields(functions)
	for name := range strings.FieldsSeq(intrinsics) {
		names = append(names, "llvm."+name+".i32")
	}
	for _, name := range names {
		for range 100 {
			// Few different types in a call get it past the first checks.
			few := [...][2]string{values[r.IntN(len(values))], values[r.IntN(len(values))], values[r.IntN(len(values))]}
			var types, args []string
			for range r.IntN(6) {
				v := few[r.IntN(len(few))]
				types, args = append(types, v[0]), append(args, v[0]+" "+v[1])
			}
			text := fmt.Sprintf("@data = global [64 x i8] zeroinitializer\ndeclare %s @%s(%s)\ndefine void @f() {\n%%r = call %[1]s @%[2]s(%[4]s)\nret void\n}",
				few[r.IntN(len(few))][0], name, strings.Join(types, ", "), strings.Join(args, ", "))
			if problem := panicOf(t, numerictest.Machine(t, text, engine.Config{Models: all})); problem != nil {
				t.Errorf("%s\n%v", text, problem)
				break
			}
		}
	}
}

func panicOf(t *testing.T, m *engine.Machine) (problem any) {
	defer func() {
		if r := recover(); r != nil {
			problem = r
		}
	}()
	if outcome := numerictest.Outcome(t, m); outcome == string(engine.InternalError) {
		return outcome
	}
	return nil
}
