package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// A hookStyle is a way to stand between a program and its allocator.
type hookStyle uint8

const (
	noHooks hookStyle = iota
	// interpose defines free and its kin weakly, so that shared libraries call them too. The arenas
	// of all modules share one section, so whichever module's hooks win serve them all.
	interpose
	// wrap defines only what the linker's --wrap option calls. The arena is ordinary data, which
	// any firmware's linker script places and copies.
	wrap
)

// arenaSection is a C identifier, so that the linker defines symbols for its two ends.
const arenaSection = "globalopt_heap"

func hookStyleOf(m *ir.Module) hookStyle {
	for _, name := range []string{"malloc", "free", "realloc", "__wrap_free", "__wrap_realloc"} {
		if g := m.Lookup(name); g != nil && g.Defined {
			return noHooks
		}
	}
	for _, h := range mallocHooks(m) {
		if g := m.Lookup(h.name); g != nil && m.TypedPointers && !g.Content.Equal(h.typ) {
			return noHooks
		}
	}
	has := func(systems ...string) bool {
		return slices.ContainsFunc(systems, func(s string) bool { return strings.Contains(m.Triple, s) })
	}
	switch {
	case m.Layout.GlobalSpace != 0, has("android", "apple", "macho", "windows", "coff", "emscripten"):
		return noHooks
	case has("-linux", "-freebsd"):
		return interpose
	case has("-none", "-elf", "-eabi", "wasm", "avr"):
		return wrap
	}
	return noHooks
}

// AllowsStaticHeap reports whether [Options.StaticHeap] has an effect on a module.
func AllowsStaticHeap(m *ir.Module) bool { return hookStyleOf(m) != noHooks }

// A hook is a function whose first parameter, %p, may point into an arena.
type hook struct {
	name    string
	typ     *ir.Type
	static  string // what to do with a static block
	missing string // what to do with another if no library has the function
}

const (
	returnVoid = "  ret void\n"
	loadSize   = `  %header = getelementptr i8, $ptr %p, $size -$word
  %cell = bitcast $ptr %header to $sizeptr
  %old = load $size, $sizeptr %cell
`
	moveBlock = loadSize + `  %empty = icmp eq $size %a1, 0
  %release = and i1 %empty, $zerofrees
  br i1 %release, label %none, label %allocate
allocate:
  %new = call $ptr $malloc($size %a1)
  %failed = icmp eq $ptr %new, null
  br i1 %failed, label %none, label %copy
copy:
  %grows = icmp ult $size %old, %a1
  %count = select i1 %grows, $size %old, $size %a1
  call $ptr $memcpy($ptr %new, $ptr %p, $size %count)
  ret $ptr %new
none:
  ret $ptr null
`
)

func mallocHooks(m *ir.Module) []hook {
	p, n := m.PointerTo(ir.I8, 0), ir.Int(m.Layout.IndexBits(0))
	return []hook{
		{"free", ir.FuncOf(ir.Void, p), returnVoid, returnVoid},
		{"realloc", ir.FuncOf(p, p, n), moveBlock, "  ret $ptr null\n"},
		{"malloc_usable_size", ir.FuncOf(n, p), loadSize + "  ret $size %old\n", "  ret $size 0\n"},
	}
}

// deleteHooks serve allocators whose operator delete does not go through free. Without a library
// to forward to, each does what the standard says of its default form.
func (r *rewriter) deleteHooks() (hooks []hook) {
	sized := "m"
	if r.sizeType.Bits < 64 {
		sized = "j"
	}
	add := func(name string, extra int, next, args string) {
		t := ir.FuncOf(ir.Void, slices.Concat([]*ir.Type{r.bytePointer}, slices.Repeat([]*ir.Type{r.sizeType}, extra))...)
		hooks = append(hooks, hook{name, t, returnVoid, "  call void @" + next + "($ptr %p" + args + ")\n" + returnVoid})
	}
	const aligned = "St11align_val_t"
	add("_ZdlPv", 0, "free", "")
	add("_ZdaPv", 0, "_ZdlPv", "")
	add("_ZdlPv"+aligned, 1, "free", "")
	add("_ZdaPv"+aligned, 1, "_ZdlPv"+aligned, ", $size %a1")
	for _, form := range []string{"_ZdlPv", "_ZdaPv"} {
		add(form+sized, 1, form, "")
		add(form+sized+aligned, 2, form+aligned, ", $size %a2")
	}
	return hooks
}

// exemplar returns the function whose processor, branch protection and the like are given to new
// functions that replace none: the first constructor that was changed.
func (r *rewriter) exemplar() *ir.Global {
	for _, c := range r.plan.Constructors {
		if c.Outcome != plan.Kept && c.Func != nil {
			return c.Func
		}
	}
	return nil
}

// A hookWriter fills in the hooks' templates for one module.
type hookWriter struct {
	*rewriter
	words *strings.Replacer
}

func (r *rewriter) addHooks(style hookStyle, a arena, blocks []*block) {
	hooks := mallocHooks(r.module)
	if style == wrap {
		w := r.hookWriter(r.arenaBounds(a))
		for _, h := range hooks[:2] {
			w.wrapper("", ir.External, h)
			w.redirect(h, "__wrap_"+h.name)
		}
		return
	}
	a.global.Section = arenaSection
	w := r.hookWriter(r.sectionBounds())
	for _, h := range hooks[:2] {
		// In a static link the C library's definitions win, and --wrap does not reach the calls
		// of a module that has definitions too. So those calls check for themselves.
		w.wrapper("weak ", ir.ExternWeak, h)
		local := r.edit.UniqueName(prefix + h.name)
		w.define("internal ", local, h, w.forward(h, "@"+h.name))
		w.redirect(h, local)
	}
	usesNew := func(b *block) bool { return b.Allocator.Family == engine.New || b.Allocator.Family == engine.NewArray }
	if slices.ContainsFunc(blocks, usesNew) {
		hooks = append(hooks, r.deleteHooks()...)
	}
	for _, h := range hooks {
		w.interpose(h)
	}
}

// addSpareWrappers lets a link with the --wrap options pass although no block of this module needs
// hooks. They give way to those of a module that has an arena.
func (r *rewriter) addSpareWrappers(style hookStyle) {
	bounds, ofOriginal := "  %begin = add "+r.sizeType.String()+" 0, 0\n  %end = add "+r.sizeType.String()+" 0, 0\n", ir.External
	if style == interpose {
		bounds, ofOriginal = r.sectionBounds(), ir.ExternWeak
	}
	for _, h := range mallocHooks(r.module)[:2] {
		r.hookWriter(bounds).wrapper("weak ", ofOriginal, h)
	}
}

// arenaBounds returns code that reads the ends of one arena from a constant.
func (r *rewriter) arenaBounds(a arena) (bounds string) {
	begin, end := r.start(a.global), r.start(a.global)
	end.Offset = int64(a.image.Size)
	g := r.addConstant("bounds", r.module.Layout.Align(r.bytePointer),
		&ir.Aggregate{Typ: ir.ArrayOf(2, r.bytePointer), Elems: []ir.Value{begin, end}})
	g.Content = r.edit.Init(g).Type()
	g.Typ = r.module.PointerTo(g.Content, 0)
	for i, name := range []string{"begin", "end"} {
		cell := &ir.Address{Typ: r.module.PointerTo(r.sizeType, 0), Base: g, Offset: int64(i) * int64(r.module.Layout.PointerSize())}
		bounds += fmt.Sprintf("  %%%s = load %s, %s %s\n", name, r.sizeType, cell.Typ, irtext.FormatConstant(r.module, cell))
	}
	return bounds
}

func (r *rewriter) sectionBounds() (bounds string) {
	for i, edge := range []string{"@__start_", "@__stop_"} {
		r.edit.AppendText("\n" + edge + arenaSection + " = extern_weak hidden global i8")
		bounds += fmt.Sprintf("  %%%s = ptrtoint %s %s to %s\n", []string{"begin", "end"}[i], r.bytePointer, edge+arenaSection, r.sizeType)
	}
	r.edit.AppendText("\n")
	return bounds
}

// hookWriter takes the code that sets %begin and %end.
func (r *rewriter) hookWriter(bounds string) hookWriter {
	m, p, n := r.module, r.bytePointer, r.sizeType
	return hookWriter{r, strings.NewReplacer(
		"$bounds", bounds,
		"$ptrptr", m.PointerTo(p, 0).String(),
		"$ptr", p.String(),
		"$sizeptr", m.PointerTo(n, 0).String(),
		"$size", n.String(),
		"$word", fmt.Sprint(m.Layout.Size(n)),
		"$zerofrees", fmt.Sprint(strings.Contains(m.Triple, "-gnu")), // glibc's realloc(p, 0) returns null
		"$malloc", irtext.FormatConstant(m, r.external("malloc", ir.FuncOf(p, n))),
		"$memcpy", irtext.FormatConstant(m, r.external("memcpy", ir.FuncOf(p, p, p, n))),
	)}
}

func (h hook) parameters() string {
	list := "$ptr %p"
	for i, t := range h.typ.Fields[1:] {
		list += fmt.Sprintf(", %s %%a%d", t, i+1)
	}
	return list
}

// define adds a function that serves static blocks as h does, and runs otherwise for the rest.
func (w hookWriter) define(linkage, name string, h hook, otherwise string) {
	head := w.words.Replace("\ndefine " + linkage + h.typ.Elem.String() + " @" + name + "(" + h.parameters() + ") nounwind")
	w.edit.AppendFunction(head, w.exemplar(), w.words.Replace(` {
entry:
$bounds  %address = ptrtoint $ptr %p to $size
  %offset = sub $size %address, %begin
  %length = sub $size %end, %begin
  %inside = icmp ult $size %offset, %length
  br i1 %inside, label %static, label %dynamic
static:
`+h.static+"dynamic:\n"+otherwise+"}\n"))
}

func (w hookWriter) forward(h hook, callee string) string {
	call := fmt.Sprintf("call %s %s(%s)\n", h.typ.Elem, callee, h.parameters())
	if h.typ.Elem.Kind == ir.VoidKind {
		return "  " + call + returnVoid
	}
	return fmt.Sprintf("  %%result = %s  ret %s %%result\n", call, h.typ.Elem)
}

// wrapper defines what --wrap calls. If it names the original weakly, it also links without that option.
func (w hookWriter) wrapper(linkage string, ofOriginal ir.Linkage, h hook) {
	original := w.external("__real_"+h.name, h.typ)
	if g := w.declared["__real_"+h.name]; g != nil {
		g.Linkage = ofOriginal
	}
	w.dropDeclaration("__wrap_" + h.name)
	w.define(linkage, "__wrap_"+h.name, h, w.forward(h, irtext.FormatConstant(w.module, original)))
}

func (w hookWriter) redirect(h hook, name string) {
	if g := w.module.Lookup(h.name); g != nil {
		w.edit.RedirectCalls(g, name)
	}
}

func (w hookWriter) dropDeclaration(name string) {
	for _, g := range []*ir.Global{w.module.Lookup(name), w.declared[name]} {
		if g != nil {
			w.edit.Delete(g)
		}
	}
}

// findNext looks up the definition that a hook hides, once. 1 stands for none.
const findNext = `  %known = load atomic $ptr, $ptrptr @$next monotonic, align $word
  %first = icmp eq $ptr %known, null
  br i1 %first, label %search, label %choose
search:
$reentry  %name = bitcast $nameptr @$symbol to $ptr
  %found = call $ptr $dlsym($ptr inttoptr ($size -1 to $ptr), $ptr %name)
  %absent = icmp eq $ptr %found, null
  %answer = select i1 %absent, $ptr inttoptr ($size 1 to $ptr), $ptr %found
  store atomic $ptr %answer, $ptrptr @$next monotonic, align $word
  br label %choose
choose:
  %target = phi $ptr [ %known, %dynamic ], [ %answer, %search ]
  %lacking = icmp eq $ptr %target, inttoptr ($size 1 to $ptr)
  br i1 %lacking, label %missing, label %forward
forward:
  %callee = bitcast $ptr %target to $calleeptr
`

// interpose defines h under its own name, unless the module does.
func (w hookWriter) interpose(h hook) {
	m := w.module
	if g := m.Lookup(h.name); g != nil && (g.Defined || m.TypedPointers && !g.Content.Equal(h.typ)) {
		return
	}
	w.dropDeclaration(h.name)
	next, symbol := w.edit.UniqueName(prefix+"next."+h.name), w.edit.UniqueName(prefix+"name."+h.name)
	nameType := ir.ArrayOf(uint64(len(h.name)+1), ir.I8)
	w.edit.AppendText(fmt.Sprintf("\n@%s = internal global %s null\n@%s = private constant %s c\"%s\\00\"\n",
		next, w.bytePointer, symbol, nameType, h.name))
	reentry := ""
	if h.name == "free" {
		// dlsym may call free, which must not search again.
		reentry = "  store atomic $ptr inttoptr ($size 1 to $ptr), $ptrptr @" + next + " monotonic, align $word\n"
	}
	search := strings.NewReplacer(
		"$next", next, "$symbol", symbol, "$reentry", reentry,
		"$nameptr", m.PointerTo(nameType, 0).String(),
		"$calleeptr", m.PointerTo(h.typ, 0).String(),
		"$dlsym", irtext.FormatConstant(m, w.external("dlsym", ir.FuncOf(w.bytePointer, w.bytePointer, w.bytePointer))),
	).Replace(findNext)
	w.define("weak ", h.name, h, search+w.forward(h, "%callee")+"missing:\n"+h.missing)
}
