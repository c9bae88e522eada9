package partial

import (
	"maps"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/graph"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/encode"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/llvm/summary"
	"github.com/globalopt/globalopt/memory"
)

// An expectation is what a first use is likely to find in an object. It outlasts a rollback.
type expectation struct {
	size, align uint64
	isHeap      bool
	byteAt      func(offset uint64) (b byte, isKnown bool)
	pointerAt   func(offset uint64) (p expectedPointer, isKnown bool)
}

// An expectedPointer points into a global, or else into a caller's local or a heap block.
type expectedPointer struct {
	global *ir.Global
	object *expectation
	offset uint64
}

// localExpectations turns the sketches of a caller's locals into expectations.
type localExpectations struct {
	layout *ir.Layout
	made   map[*startup.Local]*expectation
}

func (le localExpectations) pointer(s startup.Sketch) (expectedPointer, bool) {
	p := expectedPointer{global: s.Global, offset: s.Bits}
	if s.Local != nil {
		p.object = le.of(s.Local)
	}
	return p, p.object != nil || p.global != nil && !p.global.ThreadLocal
}

func (le localExpectations) of(l *startup.Local) *expectation {
	if le.made[l] != nil {
		return le.made[l]
	}
	x := &expectation{size: l.Size, align: l.Align}
	x.pointerAt = func(offset uint64) (expectedPointer, bool) {
		for _, c := range l.Cells {
			if c.Offset == offset && c.Size == le.layout.PointerSize() {
				return le.pointer(c.Sketch)
			}
		}
		return expectedPointer{}, false
	}
	x.byteAt = func(offset uint64) (byte, bool) {
		for _, c := range l.Cells {
			if i := offset - c.Offset; i < c.Size && c.Global == nil && c.Local == nil {
				if le.layout.BigEndian {
					i = c.Size - 1 - i
				}
				return byte(c.Bits >> (8 * i)), true
			}
		}
		return 0, false
	}
	le.made[l] = x
	return x
}

// A portrayer makes expectations of what memory holds now.
type portrayer struct {
	*evaluation
	blocks map[memory.Tag]*expectation
}

func (pt portrayer) of(live *memory.Object, s *memory.Snapshot) *expectation {
	x := &expectation{size: live.Size(), align: live.Align(), isHeap: live.Region() == memory.Heap}
	if x.isHeap {
		pt.blocks[live.Pointer().Tag] = x
	}
	pointers := map[uint64]expectedPointer{}
	for cell := range s.Tagged() {
		if p, ok := pt.pointer(cell.Value); ok && cell.Size == pt.m.Layout.PointerSize() {
			pointers[cell.Offset] = p
		}
	}
	x.pointerAt = func(offset uint64) (p expectedPointer, ok bool) {
		p, ok = pointers[offset]
		return p, ok
	}
	x.byteAt = func(offset uint64) (byte, bool) {
		v := s.At(offset, 1)
		return byte(v.Bits), v.Kind() == memory.Plain
	}
	return x
}

func (pt portrayer) pointer(v engine.Value) (expectedPointer, bool) {
	const maxBlocks = 4 * maxBorrowed
	live := pt.mem.Object(v.Tag)
	if v.Kind() != memory.Pointer || live == nil {
		return expectedPointer{}, false
	}
	p := expectedPointer{global: pt.m.GlobalAt(v), object: pt.blocks[v.Tag], offset: v.Bits}
	if lent := borrowedAt(pt.mem, v.Tag); lent != nil && lent.expected.isHeap {
		p.object = lent.expected
	} else if p.object == nil && live.Region() == memory.Heap && len(pt.blocks) < maxBlocks {
		p.object = pt.of(live, pt.objects.snapshot(v.Tag))
	}
	return p, p.object != nil || p.global != nil && p.global.Module == pt.module && !p.global.ThreadLocal
}

// startupResults makes expectations of what start-up has left.
type startupResults struct {
	copied map[*ir.Global]*plan.Image
	plan   *plan.Plan
	images map[*ir.Global]*plan.Image // of variables and of blocks
	aligns map[*ir.Global]uint64      // of blocks
	made   map[*ir.Global]*expectation
}

// noteCopied fills in [Options.Copied] for a variable that is small enough for that to cost nothing.
func (im *imager) noteCopied(o *object) {
	const largest = 16 << 10 // bytes
	if im.options.Copied == nil || im.options.forFirstUses || !o.isCopied || o.synced == nil || o.synced.Size() > largest {
		return
	}
	contents := o.synced
	if initial := im.outside.initial[o.tag]; initial != nil {
		contents = contents.Over(initial)
	}
	im.options.Copied[o.global] = im.imageOf(o, contents)
}

// of returns nil for a variable that has none.
func (sr *startupResults) of(g *ir.Global) *expectation {
	if sr.images == nil {
		sr.images, sr.aligns, sr.made = map[*ir.Global]*plan.Image{}, map[*ir.Global]uint64{}, map[*ir.Global]*expectation{}
		for _, d := range sr.plan.Data {
			sr.images[d.Global] = d.Image
		}
		maps.Copy(sr.images, sr.copied)
		for _, b := range sr.plan.Blocks {
			sr.images[b.Symbol], sr.aligns[b.Symbol] = b.Image, max(b.Align, 1)
		}
	}
	if image := sr.images[g]; image != nil && sr.made[g] == nil {
		sr.made[g] = sr.expect(image, sr.aligns[g])
	}
	return sr.made[g]
}

func (sr *startupResults) expect(image *plan.Image, align uint64) *expectation {
	reader := encode.Reader{Image: image}
	x := &expectation{size: image.Size, align: align, isHeap: align != 0}
	x.byteAt = func(offset uint64) (byte, bool) {
		return reader.Bytes(offset, offset+1)[0], len(reader.Relocs(offset, offset+1)) == 0
	}
	x.pointerAt = func(offset uint64) (expectedPointer, bool) {
		relocs := reader.Relocs(offset, offset+1)
		if len(relocs) == 0 || relocs[0].Offset != offset || relocs[0].Label != "" {
			return expectedPointer{}, false
		}
		target, addend := relocs[0].Target, uint64(relocs[0].Addend)
		if target.Module == sr.plan.Module {
			return expectedPointer{global: target, offset: addend}, true
		}
		return expectedPointer{object: sr.of(target), offset: addend}, sr.of(target) != nil
	}
	return x
}

// runs reports whether a function is one of start-up's own.
func (sr *startupResults) runs(g *ir.Global) bool {
	return startup.IsInitializer(g) || slices.ContainsFunc(sr.plan.Constructors, func(c *plan.Constructor) bool { return c.Func == g })
}

// variableUsers knows which definitions of a module may write to a variable.
type variableUsers struct {
	module  *ir.Module
	users   map[*ir.Global][]*ir.Global
	writers map[*ir.Global][]*ir.Global
	hidden  globalSet // assembly may name these
}

func (vu *variableUsers) index(a *summary.Analysis) {
	if vu.users != nil {
		return
	}
	vu.users, vu.writers, vu.hidden = map[*ir.Global][]*ir.Global{}, map[*ir.Global][]*ir.Global{}, globalSet{}
	for _, user := range vu.module.Globals {
		for _, g := range user.Refs() {
			if g.Kind == ir.Variable && !g.Constant {
				vu.users[g] = append(vu.users[g], user)
			}
		}
	}
	for _, g := range a.NamedByAssembly() {
		vu.hidden[g] = true
	}
}

// writersOf includes those that give the variable's address away.
func (vu *variableUsers) writersOf(a *summary.Analysis, g *ir.Global) []*ir.Global {
	vu.index(a)
	if _, isKnown := vu.writers[g]; !isKnown {
		vu.writers[g] = slices.DeleteFunc(slices.Clone(vu.users[g]), func(user *ir.Global) bool {
			if user.Kind != ir.Function {
				return false
			}
			s, err := a.Of(user)
			return err == nil && !slices.Contains(s.Escapes, g) && !slices.Contains(s.Defers, g) &&
				!slices.ContainsFunc(s.Touches, func(t summary.Touch) bool { return t.Variable == g && t.Footprint.Writes() })
		})
	}
	return vu.writers[g]
}

// neverChanges reports whether no code at all can write to a variable.
func (vu *variableUsers) neverChanges(a *summary.Analysis, g *ir.Global) bool {
	return len(vu.writersOf(a, g)) == 0 && g.Linkage.IsLocal() && !a.IsVisible(g) && !vu.hidden[g]
}

// onlyLooksAt reports whether a function only loads from a variable and calls its const member
// functions. That is likely to leave it alone, even where they return pointers into it.
func onlyLooksAt(function, g *ir.Global) bool {
	if function.Kind != ir.Function {
		return false
	}
	body, err := function.Body()
	return err == nil && !slices.ContainsFunc(body.Blocks, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Insts, func(in *ir.Inst) bool {
			isConst := in.Op.IsCall() && in.DirectCallee() != nil && strings.HasPrefix(in.DirectCallee().Name, "_ZNK")
			return in.Op != ir.OpLoad && !isConst && slices.ContainsFunc(in.Args, func(v ir.Value) bool { return startup.BaseOf(v) == g })
		})
	})
}

// namedOnTheWay returns the globals that code can come to name from roots, short of a call that does not return.
func namedOnTheWay(roots []*ir.Global) globalSet {
	return graph.Reach(roots, func(g *ir.Global) []*ir.Global {
		if g.Attrs.NoReturn {
			return nil
		}
		return g.Refs()
	})
}
