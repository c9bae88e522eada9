package rewrite_test

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/llvm/rewrite"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// listModule's constructors abort, so a program runs only if they are replaced.
const listModule = `
@ROOT = global i8* null
@name = private constant [5 x i8] c"name\00"
@llvm.global_ctors = appending global [2 x { i32, void ()*, i8* }] [
  { i32, void ()*, i8* } { i32 1, void ()* @early, i8* null }, { i32, void ()*, i8* } { i32 2, void ()* @late, i8* null }]
declare void @abort()
declare void @free(i8*)
define internal void @early() { call void @abort() ret void }
define internal void @late() { call void @abort() ret void }
define void @release_ROOT(i8* %p) { call void @free(i8* %p) ret void }
`

// A list describes the heap of one module, in the form that testdata/walk.cpp reads.
type list struct {
	root    string
	nodes   int
	unfreed bool
	typed   bool
	target  string
}

var allocators = []engine.Allocator{
	{Family: engine.Malloc},
	{Family: engine.New, Symbol: "_Znwm"},
	{Family: engine.NewArray, Symbol: "_Znam"},
	{Family: engine.New, Aligned: true, Symbol: "_ZnwmSt11align_val_t"},
	{Family: engine.Malloc, Aligned: true},
}

// fold returns the rewritten module and the checksum of its list.
func (l list) fold(t *testing.T, o rewrite.Options) (text, checksum string) {
	source := header(t, l.version(), l.target) + strings.ReplaceAll(listModule, "ROOT", l.root)
	if l.target == "avr" {
		source = strings.ReplaceAll(source, "void ()*", "void () addrspace(1)*")
	}
	if !l.typed {
		source = strings.NewReplacer("void ()*", "ptr", "void () addrspace(1)*", "ptr addrspace(1)", "i8*", "ptr").Replace(source)
	}
	f, p := folded(t, source)
	m := f.Module
	word := m.Layout.PointerSize()
	var sum uint32
	previous := &plan.Image{Size: word}
	p.Data = []*plan.Datum{{Global: m.Lookup(l.root), Image: previous, Constant: true}}
	for i := range l.nodes {
		b := &plan.Block{Symbol: &ir.Global{Typ: m.PointerTo(ir.I8, 0)}, Align: 16, Allocator: allocators[i%len(allocators)], Static: l.unfreed}
		if b.Stage = p.Constructors[i/7%2].Stages[0]; b.Allocator.Aligned {
			b.Align = 64
		}
		bytes := nodeBytes(i)
		for _, c := range bytes[24:] {
			sum = sum*31 + uint32(c)
		}
		b.Image = &plan.Image{Size: uint64(len(bytes)), Chunks: []plan.Chunk{{Bytes: bytes}}, Relocs: []plan.Reloc{
			{Offset: 8, Size: word, Target: b.Symbol, Addend: 24},
			{Offset: 16, Size: word, Target: m.Lookup("name"), Addend: 1},
		}}
		previous.Relocs = append([]plan.Reloc{{Size: word, Target: b.Symbol}}, previous.Relocs...)
		previous, p.Blocks = b.Image, append(p.Blocks, b)
	}
	text, _ = apply(t, f, p, o)
	return text, fmt.Sprintln(sum)
}

// nodeBytes makes small, odd-sized, large and mostly zero nodes.
func nodeBytes(i int) []byte {
	size := 32 + i%23
	if i < 30 && i%3 == 0 {
		size = 150 + i*i*9
	}
	bytes := make([]byte, size)
	binary.LittleEndian.PutUint32(bytes[24:], uint32(size))
	binary.LittleEndian.PutUint32(bytes[28:], uint32(i%len(allocators)))
	for j := 32; j < size; j++ {
		if j < 120 || j > size-9 {
			bytes[j] = byte(i + j)
		}
	}
	return bytes
}

func (l list) version() string {
	if l.typed {
		return "14"
	}
	return "22"
}

func TestHeapRuns(t *testing.T) {
	if runtime.GOOS != "linux" || !strings.HasSuffix(runtime.GOARCH, "64") {
		t.Skip("the test's nodes have the layout of 64-bit Linux")
	}
	static := rewrite.Options{StaticHeap: true}
	few, many := list{root: "first", nodes: 40}, list{root: "first", nodes: 4500}
	typed := func(l list) list { l.typed = true; return l }
	unfreed := func(l list) list { l.unfreed = true; return l }
	other := list{root: "second", nodes: 9}
	for name, tt := range map[string]struct {
		lists   []list
		options rewrite.Options
		flags   string
		library string // source of an allocator to link dynamically
	}{
		"rebuild":                {lists: []list{few}, flags: "-fsanitize=address"},
		"rebuild typed":          {lists: []list{typed(few)}},
		"rebuild by loop":        {lists: []list{many}, flags: "-fsanitize=address"},
		"rebuild by loop typed":  {lists: []list{typed(many)}},
		"never freed":            {lists: []list{unfreed(few)}, flags: "-fsanitize=address"},
		"never freed, pooled":    {lists: []list{unfreed(typed(many))}},
		"static":                 {lists: []list{many}, options: static},
		"static typed":           {lists: []list{typed(few)}, options: static},
		"static two modules":     {lists: []list{few, other}, options: static, flags: "-O2 -Wl,--gc-sections"},
		"static other allocator": {lists: []list{few}, options: static, library: "testdata/allocator.cpp"},
		"static libstdc++":       {lists: []list{few}, options: static, flags: "-static-libstdc++"},
		"static link":            {lists: []list{few, other}, options: static, flags: "-static -Wl,--wrap=free,--wrap=realloc"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			exe, want := filepath.Join(t.TempDir(), "walk"), ""
			args := append(strings.Fields(tt.flags), "-w", "-o", exe, "testdata/walk.cpp", fmt.Sprint("-DFREE=", !tt.lists[0].unfreed))
			for _, l := range tt.lists {
				text, checksum := l.fold(t, tt.options)
				if isData := l.unfreed || tt.options.StaticHeap; strings.Contains(text, "global_ctors") == isData {
					t.Errorf("start-up code is left: %v, want %v", isData, !isData)
				}
				args, want = append(args, verified(t, l.version(), text)), want+checksum
			}
			if tt.library != "" {
				oracle.Run(t, "clang++", "-shared", "-fPIC", "-fno-builtin", tt.library, "-o", exe+".so")
				args = append(args, exe+".so")
			}
			oracle.Run(t, "clang++", args...)
			if got := oracle.Observe(t, exe); got != (oracle.Behaviour{Stdout: want}) {
				t.Errorf("got %+v, want %q", got, want)
			}
		})
	}
}

func TestHeapOnOtherTargets(t *testing.T) {
	for target, hook := range map[string]string{
		"aarch64-linux-gnu":   "define weak void @free(",
		"powerpc64-linux-gnu": "define weak void @free(",
		"armv7-none-eabi":     "define void @__wrap_free(",
		"wasm32-wasi":         "define void @__wrap_free(",
		"avr":                 "define void @__wrap_free(",
		"arm64-apple-macos":   "@malloc(",
		"x86_64-windows-msvc": "@malloc(",
	} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			for _, typed := range []bool{false, true} {
				l := list{root: "first", nodes: 12, typed: typed, target: target}
				text, _ := l.fold(t, rewrite.Options{StaticHeap: true})
				if verified(t, l.version(), text); !strings.Contains(text, hook) {
					t.Errorf("the static heap has no %s", hook)
				}
				l.nodes = 4100
				text, _ = l.fold(t, rewrite.Options{})
				verified(t, l.version(), text)
			}
		})
	}
}

// Apple's linker rejects a pointer that is not aligned, and the nodes have odd sizes.
func TestTemplatesKeepPointersAligned(t *testing.T) {
	text, _ := list{root: "first", nodes: 4500, target: "arm64-apple-macosx"}.fold(t, rewrite.Options{})
	f, err := irtext.Parse("out.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	pointers := 0
	for _, g := range f.Module.Globals {
		if g.Content.Kind != ir.StructKind {
			continue
		}
		for i, field := range g.Content.Fields {
			if field.Kind != ir.PointerKind {
				continue
			}
			pointers++
			if offset := f.Module.Layout.Offset(g.Content, i); (offset|g.Align)%8 != 0 {
				t.Fatalf("@%s, aligned to %d, has a pointer at offset %d", g.Name, g.Align, offset)
			}
		}
	}
	if pointers < 4000 {
		t.Errorf("the templates hold %d pointers, want one for each node in a table", pointers)
	}
}
