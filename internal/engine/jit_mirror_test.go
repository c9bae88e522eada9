package engine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/memory"
)

// Each of these sets the double %r from the doubles %a and %b, by a different way of writing a register.
var floatStatements = []string{
	"%r = fadd double %a, %b",
	"%r = fsub double %a, %b",
	"%r = fmul double %a, 0.75",
	"%r = fdiv double %a, 3.0",
	"%r = bitcast double %a to double",
	"%r = bitcast double 1.25 to double",
	"%r = call double @llvm.fmuladd.f64(double %a, double 0.5, double %b)",
	"%r = call double @llvm.copysign.f64(double %a, double %b)",
	"%r = call double @mean(double %a, double %b)",
	"%r = sitofp i64 %n to double",
	"%x = fcmp olt double %a, %b\n%r = select i1 %x, double %a, double %b",
	"%x = bitcast double %a to i64\n%y = xor i64 %x, 4096\n%r = bitcast i64 %y to double",
	"%r = load double, ptr @cell\nstore double %a, ptr @cell",
	"%x = fptrunc double %a to float\n%y = fmul float %x, 1.5\n%r = fpext float %y to double",
	"%x = fptrunc double %a to float\n%y = fadd float %x, 1.0\n%z = bitcast float %y to i32\n%w = zext i32 %z to i64\n" +
		"%v = bitcast i64 %w to double\n%u = fmul double %v, 0x7FE0000000000000\n%r = fadd double %u, %b",
}

// floatLoop returns a loop of random statements on some variables, which uses each result as a float.
func floatLoop(random *rand.Rand, variables int) string {
	var text strings.Builder
	text.WriteString(`
@cell = global double 7.0
declare double @llvm.fmuladd.f64(double, double, double)
declare double @llvm.copysign.f64(double, double)
define double @mean(double %a, double %b) {
  %sum = fadd double %a, %b
  %half = fmul double %sum, 0.5
  ret double %half
}
define i64 @f(i64 %count) {
entry:
`)
	for i := range variables {
		fmt.Fprintf(&text, "%%var%d = alloca double\nstore double %d.5, ptr %%var%[1]d\n", i, i)
	}
	statements := 1 + random.IntN(30)
	fmt.Fprintf(&text, "br label %%loop\nloop:\n%%n = phi i64 [%%count, %%entry], [%%left, %%loop]\n"+
		"%%sum0 = phi i64 [0, %%entry], [%%sum%d, %%loop]\n", statements)
	for i := range statements {
		var renames []string
		for _, name := range "abruvwxyz" {
			renames = append(renames, "%"+string(name), fmt.Sprintf("%%%c%d", name, i))
		}
		statement := strings.NewReplacer(renames...).Replace(floatStatements[random.IntN(len(floatStatements))])
		fmt.Fprintf(&text, "%%a%[1]d = load double, ptr %%var%[2]d\n%%b%[1]d = load double, ptr %%var%[3]d\n%[4]s\n"+
			"store double %%r%[1]d, ptr %%var%[5]d\n%%used%[1]d = fmul double %%r%[1]d, 2.0\n"+
			"%%bits%[1]d = bitcast double %%used%[1]d to i64\n%%sum%[6]d = add i64 %%sum%[1]d, %%bits%[1]d\n",
			i, random.IntN(variables), random.IntN(variables), statement, random.IntN(variables), i+1)
	}
	fmt.Fprintf(&text, "%%left = sub i64 %%n, 1\n%%done = icmp eq i64 %%left, 0\nbr i1 %%done, label %%end, label %%loop\n"+
		"end:\nret i64 %%sum%d\n}", statements)
	return text.String()
}

// A stale mirror shows only in a later op, so this runs whole loops.
func TestMachineCodeKeepsItsMirrorsOfFloatsCurrent(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		pair := twins(t, floatLoop(random, 1+random.IntN(20)), engine.Config{TickSteps: 500})
		if warm(t, pair, memory.Bits(8)); !pair[1].IsTranslated("f") {
			t.Fatal("no machine code ran")
		}
	}
}
