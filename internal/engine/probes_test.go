package engine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/memory"
)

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
		if width >= 8 && width&(width-1) == 0 {
			add("%r = call T @llvm.fshl.T(T %a, T %b, T %b); %s = call T @llvm.fshr.T(T %b, T %a, T %a)")
		}
		add("%r = call T @llvm.ctlz.T(T %a, i1 false)")
		add("%r = call T @llvm.cttz.T(T %a, i1 true)")
		if add("%r = call T @llvm.ctpop.T(T %a)"); width%16 == 0 {
			add("%r = call T @llvm.bswap.T(T %a)")
		}
		add("%r = freeze T %a")
		for _, f := range each("float,double") {
			for _, sign := range each("s,u") {
				add("%r = " + sign + "itofp T %a to " + f)
				probes = append(probes, probe{[]string{f}, "%r = fpto" + sign + "i " + f + " %a to " + i})
			}
		}
	}
	return probes
}

func floatProbes() (probes []probe) {
	for n, f := range each("float,double") {
		probes = append(probes, probe{[]string{f, f, f}, fmt.Sprintf("%%r = call %s @llvm.fmuladd.f%d(%[1]s %%a, %[1]s %%b, %[1]s %%c)", f, 32<<n)})
		for _, op := range each("fadd,fsub,fmul,fdiv,fcmp oeq,fcmp ogt,fcmp olt,fcmp uno,fcmp ule,fcmp une,fadd ninf,fdiv fast,fcmp nnan olt") {
			probes = append(probes, probe{[]string{f, f}, "%r = " + op + " " + f + " %a, %b"}, probe{[]string{f}, "%r = " + op + " " + f + " 1.5, %a"})
		}
	}
	return append(probes, probe{[]string{"float"}, "%r = fpext float %a to double"}, probe{[]string{"double"}, "%r = fptrunc double %a to float"})
}

func wideProbes() (probes []probe) {
	const operands = "%x = zext i64 %a to i128; %h = zext i64 %b to i128; %s = shl i128 %h, 64; %y = or i128 %s, %x; %z = sext i64 %c to i128; "
	for _, op := range each("add,add nuw,add nsw,mul,mul nuw,mul nsw") {
		for _, args := range []string{"%x, %h", "%y, %z", "%z, %y", "%s, %s", "%y, 36893488147419103237"} {
			probes = append(probes, probe{[]string{"i64", "i64", "i64"}, operands + "%r = " + op + " i128 " + args})
		}
		probes = append(probes, probe{[]string{"i64", "i64"}, "%v = insertelement <2 x i64> zeroinitializer, i64 %a, i32 1; " +
			"%w = bitcast <2 x i64> %v to i128; %r = " + op + " i128 %w, 1"})
	}
	return probes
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
	for _, i := range each("i32,i64") {
		probes = append(probes, probe{[]string{"ptr", "ptr"}, strings.ReplaceAll("%x = ptrtoint ptr %a to T; %y = ptrtoint ptr %b to T; %r = sub T %x, %y", "T", i)})
	}
	for _, use := range []string{"", decideByBranch, decideBySelect} {
		for _, test := range each("eq ptr %a/%b,ne ptr %a/null,eq ptr %a/@big,eq ptr null/%b,eq ptr %a/@code,ult ptr %a/%b,uge ptr %a/@big") {
			probes = append(probes, probe{[]string{"ptr", "ptr", "i64"}, "%r = icmp " + strings.Replace(test, "/", ", ", 1) + use})
		}
	}
	return probes
}

// A playground is objects in every state that an access can meet, made alike in both twins.
type playground struct {
	objects     []*memory.Object
	stale, dead engine.Value
}

func newPlayground(t *testing.T, m *engine.Machine) (p playground) {
	t.Helper()
	for _, name := range each("big,fixed,twin,code,more") {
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
	dead, err := m.Memory.Allocate(memory.Heap, 8, 8, nil)
	if err != nil {
		t.Fatal(err)
	}
	m.Memory.Begin() // so that its slot is not reused
	p.dead = dead.Pointer()
	m.Memory.Free(dead)
	if err := m.Memory.Pin(p.objects[6].Pointer().Add(11), 2); err != nil {
		t.Fatal(err)
	}
	small, err := m.Memory.Allocate(memory.Heap, 27, 8, nil) // too young to need a journal
	if err != nil {
		t.Fatal(err)
	}
	p.objects = append(p.objects, small)
	return p
}

func (p playground) arguments(random *rand.Rand, of probe, pointerBits int) (args []engine.Value) {
	for _, typ := range of.params {
		args = append(args, p.argument(random, typ, pointerBits))
	}
	return args
}

func (p playground) argument(random *rand.Rand, typ string, pointerBits int) engine.Value {
	floats := []float64{0, math.Copysign(0, -1), 1.5, -3, 127, 128, -1 << 31, 1 << 63, 1e-310, 1e-40, 0x1p-1022, 0x1p-126, 1e-155, 1e-20, 3e38, 1e308, math.Inf(1), math.NaN(), random.NormFloat64() * 1e3}
	width := pointerBits
	switch odd := random.IntN(24); {
	case odd == 0:
		return memory.Undef()
	case odd == 1:
		return engine.Value{Tag: memory.NewTag(memory.Runtime, 1)}
	case odd == 2 && typ[0] == 'i':
		_, _ = fmt.Sscanf(typ, "i%d", &width)
		return memory.PartlyDefined(edgeBits(random, width), edgeBits(random, width))
	case odd == 2 && typ == "ptr":
		return []engine.Value{p.stale, p.dead}[random.IntN(2)]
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

var (
	callPattern    = regexp.MustCompile(`call ([^(]*)(\(.*?\))`)
	operandPattern = regexp.MustCompile(` [^ ,]+([,)])`)
)

// probeModule has a function @fN for each probe, which ends in `unreachable`.
func probeModule(pointerBits int, probes []probe) string {
	var text strings.Builder
	fmt.Fprintf(&text, "target triple = \"x86_64-linux-gnu\"\ntarget datalayout = \"e-p:%d:%[1]d\"\n@big = global [5000 x i8] zeroinitializer\n@fixed = constant { i64, ptr } { i64 5, ptr @big }\n"+
		"@twin = unnamed_addr constant { i64, ptr } { i64 5, ptr @big }\n"+
		"define void @code() {\nret void\n}\ndefine void @more() {\nret void\n}\n", pointerBits)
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
	return text.String()
}
