package engine_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt/internal/amd64"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/memory"
)

// twins returns a machine that only interprets and one that uses machine code.
func twins(t *testing.T, text string, config engine.Config) [2]*engine.Machine {
	t.Helper()
	if !amd64.Supported {
		t.Skip("this build has no machine code")
	}
	pair := [2]*engine.Machine{newMachine(t, text, config), newMachine(t, text, config)}
	pair[0].Interpret()
	return pair
}

// edgeBits returns a number that is likely to lie at some edge of a width.
func edgeBits(random *rand.Rand, width int) uint64 {
	n := []uint64{0, 1 << random.IntN(width), 1 << (width - 1), random.Uint64() >> random.IntN(64), uint64(random.IntN(width))}[random.IntN(5)]
	n += uint64(random.IntN(3) - 1)
	if random.IntN(4) == 0 {
		n = -n
	}
	return n << (64 - width) >> (64 - width)
}

// A probe is a few instructions that compile to one op or two.
type probe struct {
	params []string // the types of %a, %b and %c
	code   string
}

const (
	decideByBranch = "; br i1 %r, label %yes, label %no; yes:; %y = add i8 1, 1; unreachable; no:"
	decideBySelect = "; %s = select i1 %r, i64 %c, i64 9"
)

func each(list string) []string { return strings.Split(list, ",") }

func integerProbes(random *rand.Rand) (probes []probe) {
	widths := []int{1, 8, 16, 31, 32, 33, 64}
	for n, width := range widths {
		i := fmt.Sprint("i", width)
		add := func(code string) {
			probes = append(probes, probe{[]string{i, i, "i64"}, strings.ReplaceAll(code, "T", i)})
		}
		constant := func() int64 { return engine.SignExtend(edgeBits(random, width), width) }
		operands := func() []string {
			return []string{"%a, %b", "%a, %a", "%a, 0", fmt.Sprint("%a, ", constant()), fmt.Sprint("%a, ", constant()), fmt.Sprint(constant(), ", %b")}
		}
		for _, op := range each("add,add nsw,add nuw,add nuw nsw,sub,sub nsw,sub nuw,mul,mul nsw,mul nuw,mul nuw nsw,udiv,sdiv,urem,srem," +
			"udiv exact,sdiv exact,and,or,or disjoint,xor,shl,shl nsw,shl nuw,shl nuw nsw,lshr,lshr exact,ashr,ashr exact") {
			for _, args := range operands() {
				add("%r = " + op + " T " + args)
			}
		}
		for _, use := range []string{"", decideByBranch, decideBySelect} {
			for _, pred := range each("eq,ne,ugt,ule,slt,sge,samesign ult") {
				for _, args := range operands() {
					add("%r = icmp " + pred + " T " + args + use)
				}
			}
			add("%m = and T %a, %b; %r = icmp ne T %m, 0" + use)
			probes = append(probes, probe{[]string{"i1", "i1", "i64"}, strings.ReplaceAll("%u = xor i64 %c, 1"+use, "%r", "%a")})
		}
		for _, pred := range each("ne,ult,slt") {
			add("br label %loop; loop:; %i = phi T [ %a, %0 ], [ %n, %loop ]; %n = add nsw T %i, %b; " +
				"%r = icmp " + pred + " T %n, 1; br i1 %r, label %loop, label %end; end:")
		}
		for _, wider := range widths[n+1:] {
			for _, op := range each("zext,zext nneg,sext") {
				add(fmt.Sprintf("%%r = %s T %%a to i%d", op, wider))
			}
		}
		for _, narrower := range widths[:n] {
			for _, op := range each("trunc,trunc nsw,trunc nuw") {
				add(fmt.Sprintf("%%r = %s T %%a to i%d", op, narrower))
			}
		}
		if width > 1 {
			add("switch T %a, label %d [ T 0, label %x T -1, label %y T 2, label %x T 7, label %z ]; x:; unreachable; y:; unreachable; z:; unreachable; d:")
		}
		for _, name := range each("umin,umax,smin,smax") {
			add("%r = call T @llvm." + name + ".T(T %a, T %b)")
		}
		for _, name := range each("uadd,sadd,usub,ssub") {
			add("%r = call { T, i1 } @llvm." + name + ".with.overflow.T(T %a, T %b)")
		}
		if add("%r = call T @llvm.abs.T(T %a, i1 false)"); width > 1 {
			add("%r = call T @llvm.fshl.T(T %a, T %b, T 3); %s = call T @llvm.fshr.T(T %a, T %b, T 69)")
		}
		add("%r = freeze T %a")
		add("%r = sitofp T %a to double")
		add("%r = uitofp T %a to double")
		probes = append(probes, probe{[]string{"double"}, "%r = fptosi double %a to " + i})
	}
	return probes
}

func floatProbes() (probes []probe) {
	for n, f := range each("float,double") {
		probes = append(probes, probe{[]string{f, f, f}, fmt.Sprintf("%%r = call %s @llvm.fmuladd.f%d(%[1]s %%a, %[1]s %%b, %[1]s %%c)", f, 32<<n)})
		for _, op := range each("fadd,fsub,fmul,fdiv,fcmp oeq,fcmp ogt,fcmp olt,fcmp uno,fcmp ule,fcmp une") {
			probes = append(probes, probe{[]string{f, f}, "%r = " + op + " " + f + " %a, %b"}, probe{[]string{f}, "%r = " + op + " " + f + " 1.5, %a"})
		}
	}
	return append(probes, probe{[]string{"float"}, "%r = fpext float %a to double"}, probe{[]string{"double"}, "%r = fptrunc double %a to float"})
}

func pointerProbes() (probes []probe) {
	for _, address := range []string{
		"%p = getelementptr i8, ptr %a, i32 0", "%p = getelementptr i8, ptr %a, i32 -8",
		"%p = getelementptr i32, ptr %a, i8 %b", "%p = getelementptr [3 x i32], ptr %a, i8 %b, i8 1",
		"%p = getelementptr i8, ptr @big, i8 %b", "%p = getelementptr i64, ptr @fixed, i8 %b",
	} {
		for _, t := range each("i8,i16,i24,i32,i64,ptr") {
			for _, use := range []string{"", "; %r = load T, ptr %p", "; store T %c, ptr %p", "; store T zeroinitializer, ptr %p"} {
				probes = append(probes, probe{[]string{"ptr", "i8", t}, address + strings.ReplaceAll(use, "T", t)})
			}
		}
		probes = append(probes, probe{[]string{"ptr", "i8"}, address + "; store ptr @big, ptr %p"})
	}
	for _, use := range []string{"", decideByBranch, decideBySelect} {
		for _, test := range each("eq ptr %a/%b,ne ptr %a/null,eq ptr %a/@big,eq ptr null/%b,ult ptr %a/%b,uge ptr %a/@big") {
			probes = append(probes, probe{[]string{"ptr", "ptr", "i64"}, "%r = icmp " + strings.Replace(test, "/", ", ", 1) + use})
		}
	}
	return probes
}

// A playground is objects in every state that an access can meet, made alike in both twins.
type playground struct {
	objects []*memory.Object
	stale   engine.Value
}

func newPlayground(t *testing.T, m *engine.Machine) (p playground) {
	t.Helper()
	for _, name := range each("big,fixed") {
		p.objects = append(p.objects, m.Object(m.Module.Lookup(name)))
	}
	for i, size := range []uint64{16, 21, 64, 4096 + 20} {
		o, err := m.Memory.Allocate(memory.Heap, size, 8, nil)
		if err != nil {
			t.Fatal(err)
		}
		if i == 0 { // the next object takes its place
			p.stale = o.Pointer()
			m.Memory.Free(o)
		} else {
			p.objects = append(p.objects, o)
		}
	}
	if err := m.Memory.Pin(p.objects[3].Pointer().Add(11), 2); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p playground) argument(random *rand.Rand, typ string, pointerBits int) engine.Value {
	floats := []float64{0, math.Copysign(0, -1), 1.5, -3, 127, 128, -1 << 31, 1 << 63, 1e-310, 1e-40, 3e38, 1e308, math.Inf(1), math.NaN(), random.NormFloat64() * 1e3}
	width := pointerBits
	switch odd := random.IntN(24); {
	case odd == 0:
		return memory.Undef()
	case odd == 1:
		return engine.Value{Tag: memory.NewTag(memory.Runtime, 1)}
	case odd == 2 && typ == "ptr":
		return p.stale
	case odd > 4 && typ == "ptr", odd < 6 && typ == fmt.Sprint("i", pointerBits):
		o := p.objects[random.IntN(len(p.objects))]
		offset := []uint64{0, 16, 4096, o.Size()}[random.IntN(4)] + uint64((random.IntN(5)-2)<<random.IntN(4))
		return o.Pointer().Add(offset << (64 - width) >> (64 - width))
	case typ == "double":
		return memory.Bits(math.Float64bits(floats[random.IntN(len(floats))]))
	case typ == "float":
		return memory.Bits(uint64(math.Float32bits(float32(floats[random.IntN(len(floats))]))))
	case typ != "ptr":
		_, _ = fmt.Sscanf(typ, "i%d", &width)
	}
	return memory.Bits(edgeBits(random, width))
}

func (p playground) contents(t *testing.T, m *engine.Machine) (cells []any) {
	t.Helper()
	for _, o := range p.objects {
		s, err := m.Memory.Snapshot(o)
		if err != nil {
			t.Fatal(err)
		}
		for offset, data := range s.PlainChanges(nil) {
			cells = append(cells, offset, string(data))
		}
		for cell := range s.Tagged() {
			cells = append(cells, cell)
		}
	}
	return cells
}

// Machine code must complete just the ops that the dispatch loop does, and leave the same state.
func TestMachineCodeDoesWhatTheDispatchLoopDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	compareProbes(t, random, 64, 60, integerProbes(random))
	compareProbes(t, random, 64, 500, floatProbes())
	for _, pointerBits := range []int{64, 32, 16} {
		compareProbes(t, random, pointerBits, 500, pointerProbes())
	}
}

var (
	callPattern    = regexp.MustCompile(`call ([^(]*)(\(.*?\))`)
	operandPattern = regexp.MustCompile(` [^ ,]+([,)])`)
)

func compareProbes(t *testing.T, random *rand.Rand, pointerBits, tries int, probes []probe) {
	var text strings.Builder
	fmt.Fprintf(&text, "target triple = \"x86_64-linux-gnu\"\ntarget datalayout = \"e-p:%d:%[1]d\"\n@big = global [5000 x i8] zeroinitializer\n@fixed = constant { i64, ptr } { i64 5, ptr @big }\n", pointerBits)
	declared := map[string]bool{}
	for n, p := range probes {
		for _, call := range callPattern.FindAllStringSubmatch(p.code, -1) {
			if declaration := call[1] + operandPattern.ReplaceAllString(call[2], "$1"); !declared[declaration] {
				declared[declaration] = true
				fmt.Fprintln(&text, "declare", declaration)
			}
		}
		var params []string
		for i, typ := range p.params {
			params = append(params, fmt.Sprintf("%s %%%c", typ, 'a'+i))
		}
		fmt.Fprintf(&text, "define void @f%d(%s) {\n%s\nunreachable\n}\n", n, strings.Join(params, ", "), strings.ReplaceAll(p.code, "; ", "\n"))
	}
	pair := twins(t, text.String(), engine.Config{})
	grounds := [2]playground{newPlayground(t, pair[0]), newPlayground(t, pair[1])}
	for _, n := range random.Perm(len(probes)) {
		stores := strings.Contains(probes[n].code, "store")
		for range tries {
			var args []engine.Value
			for _, typ := range probes[n].params {
				args = append(args, grounds[0].argument(random, typ, pointerBits))
			}
			fuel, env := int64(random.IntN(40)-2), engine.Environment{RoundingUnknown: random.IntN(20) == 0}
			event := uint64(random.IntN(20))
			var stops [2]engine.Stop
			for i, m := range pair {
				m.BreakAt(m.Event() + event)
				m.SetEnvironment(env)
				if err := m.Start(m.Module.Lookup(fmt.Sprint("f", n)), args...); err != nil {
					t.Fatalf("%s: %v", probes[n].code, err)
				}
				stops[i] = m.RunFastPaths(fuel)
			}
			if !reflect.DeepEqual(stops[0], stops[1]) {
				t.Fatalf("%s\non %x: interpreted %x, machine code %x", probes[n].code, args, stops[0], stops[1])
			}
			for _, m := range pair {
				for stores && m.StepGenerally() == nil { // so that pages get owned and tagged
				}
				m.Abandon()
			}
		}
		if stores && !reflect.DeepEqual(grounds[0].contents(t, pair[0]), grounds[1].contents(t, pair[1])) {
			t.Fatalf("%s: memory differs", probes[n].code)
		}
	}
}

const recursion = `
@next = global [2 x ptr] [ptr @even, ptr @odd]
define i64 @even(i64 %n, ptr %p) {
  %done = icmp ult i64 %n, 2
  br i1 %done, label %end, label %more
more:
  %m = sub i64 %n, 1
  %half = lshr i64 %n, 1
  %which = and i64 %half, 1
  %at = getelementptr ptr, ptr @next, i64 %which
  %f = load ptr, ptr %at
  %x = call i64 %f(i64 %m, ptr %p)
  %y = call i64 @even(i64 %half, ptr %p)
  %sum = add i64 %x, %y
  ret i64 %sum
end:
  %leaf = load i64, ptr %p
  ret i64 %leaf
}
define i64 @odd(i64 %n, ptr %p) {
  %own = alloca [1 x i64]
  store i64 %n, ptr %own
  %r = call i64 @even(i64 %n, ptr %own)
  ret i64 %r
}
define i64 @f(i64 %n) {
  %r = call i64 @odd(i64 %n, ptr null)
  ret i64 %r
}`

// moments runs @f to its end or to a refusal, and describes the stack at each pause.
// After a breakpoint it watches the top frame.
func moments(t *testing.T, m *engine.Machine, args ...engine.Value) (seen []string) {
	t.Helper()
	defer m.TranslateAll()
	defer m.Abandon()
	err := m.Start(m.Module.Lookup("f"), args...)
	for paused := err == nil; paused; {
		err = m.Resume(t.Context())
		seen = append(seen, fmt.Sprint(err, m.Steps(), m.Event(), m.Memory.Writes()))
		for _, f := range m.Frames() {
			seen = append(seen, fmt.Sprint(f.Func().Name, f.Inst().ID, f.Event, m.StepsIn(&f), f.Operand(f.Inst(), 0)))
		}
		if paused = errors.Is(err, engine.ErrBreak); paused {
			m.Top().Watch = true
		}
	}
	return seen
}

func TestMachineCodeStopsWhereTheDispatchLoopDoes(t *testing.T) {
	pair := twins(t, recursion, engine.Config{TickSteps: 50})
	for try := range uint64(400) {
		for _, m := range pair {
			m.SetBudget(5 * try)
			m.BreakAt(m.Event() + try%90)
		}
		if diff := cmp.Diff(moments(t, pair[0], memory.Bits(14)), moments(t, pair[1], memory.Bits(14))); diff != "" {
			t.Fatalf("try %d: %s", try, diff)
		}
	}
}

// @f nests %a deep in itself and %b deep in @g, and then calls %leaf.
const nesting = `
@cell = global i64 1
define i64 @f(i64 %a, i64 %b, ptr %leaf) {
  %done = icmp eq i64 %a, 0
  br i1 %done, label %end, label %more
more:
  %n = sub i64 %a, 1
  %x = call i64 @f(i64 %n, i64 %b, ptr %leaf)
  ret i64 %x
end:
  %y = call i64 @g(i64 %b, ptr %leaf)
  ret i64 %y
}
define i64 @g(i64 %b, ptr %leaf) {
  %done = icmp eq i64 %b, 0
  br i1 %done, label %end, label %more
more:
  %n = sub i64 %b, 1
  %x = call i64 @g(i64 %n, ptr %leaf)
  ret i64 %x
end:
  %y = call i64 %leaf(ptr byval(i64) @cell)
  ret i64 %y
}
define i64 @plain(ptr byval(i64) %copy) {
  store i64 2, ptr %copy
  ret i64 0
}`

func TestMachineCodeMakesOnlyTheCallsThatTheDispatchLoopDoes(t *testing.T) {
	for _, leaf := range []string{nesting, strings.ReplaceAll(nesting, " byval(i64)", "")} {
		pair := twins(t, leaf, engine.Config{MaxMemory: 1 << 18}) // which allows 256 frames
		for _, tt := range []struct{ a, b, offset uint64 }{
			{0, 0, 0}, {0, 0, 0}, {0, 0, 1}, // the last is a call into the middle of a function
			{100, 0, 0}, {0, 100, 0}, {100, 100, 0}, // registers are at hand, but the stack must grow
			{200, 0, 0}, {0, 200, 0}, {200, 200, 0}, // too deep
		} {
			var seen [2][]string
			for i, m := range pair {
				seen[i] = moments(t, m, memory.Bits(tt.a), memory.Bits(tt.b), m.Object(m.Module.Lookup("plain")).Pointer().Add(tt.offset))
			}
			if diff := cmp.Diff(seen[0], seen[1]); diff != "" {
				t.Fatalf("%v: %s", tt, diff)
			}
		}
	}
}
