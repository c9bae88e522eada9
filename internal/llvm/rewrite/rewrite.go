// Package rewrite turns a plan into edits of a module's text.
//
// Images become initializers. A heap block becomes data if it is never freed, or if hooks make
// freeing it safe; any other is allocated and filled at the start of its stage in the residual code.
// The names of all functions and heap data that the package makes start with "globalopt.".
package rewrite

import (
	"io"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/encode"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

const prefix = plan.GeneratedPrefix

// Options choose how a plan is carried out.
type Options struct {
	// StaticHeap makes every heap block data, if the target and the module allow the allocator hooks.
	StaticHeap bool
	// MayFoldAgain says that the output may be folded again at the link.
	MayFoldAgain bool
	// StaysListed, if not nil, says that a link will merge the output into one ELF object. It reports
	// whether LLVM would leave an unfolded constructor in the list.
	StaysListed func(constructor string) bool
	// Linked says that the module is a linker's merge, in which every constructor is sure to run.
	Linked bool
}

// A Result is the edited module.
type Result struct {
	Changed bool
	// CodeAdded estimates the bytes of the new functions, and RAMAdded is the change in those of
	// the variables and heap blocks that can be written.
	CodeAdded, RAMAdded int64

	edit *irtext.Edit
}

// WriteTo writes the module's text.
func (r *Result) WriteTo(w io.Writer) (int64, error) { return r.edit.WriteTo(w) }

type rewriter struct {
	file     *irtext.File
	module   *ir.Module
	plan     *plan.Plan
	edit     *irtext.Edit
	declared map[string]*ir.Global // the added declarations
	options  Options

	blocks *ir.Table[*block] // by symbol
	stages map[*plan.Stage]*stageCode
	slots  slotTable

	ramAdded int64

	bytePointer *ir.Type
	sizeType    *ir.Type
}

// Apply carries out a plan, once: it names the plan's made-up globals, sets Static on the blocks
// that become data, and takes over the residual bodies.
func Apply(f *irtext.File, p *plan.Plan, o Options) (*Result, error) {
	m := f.Module
	r := &rewriter{
		file: f, module: m, plan: p, edit: f.Edit(), options: o,
		declared:    map[string]*ir.Global{},
		blocks:      ir.NewTable[*block](p.Module),
		stages:      map[*plan.Stage]*stageCode{},
		bytePointer: m.PointerTo(ir.I8, 0),
		sizeType:    ir.Int(m.Layout.IndexBits(0)),
	}
	if o.MayFoldAgain {
		r.edit.SignMarks()
	}
	r.addGlobals()
	if err := r.placeBlocks(); err != nil {
		return nil, err
	}
	r.setData()
	if err := r.replaceConstructors(); err != nil {
		return nil, err
	}
	r.finishSlots()
	r.edit.Prune()
	result := &Result{Changed: r.edit.Changed(), RAMAdded: r.ramAdded + int64(r.slots.image.Size), edit: r.edit}
	for _, body := range r.edit.NewCode() {
		result.CodeAdded += codeSize(m.Layout, body)
	}
	return result, nil
}

func (r *rewriter) addGlobals() {
	for _, g := range r.plan.Declarations {
		if r.module.Lookup(g.Name) == nil && r.declared[g.Name] == nil {
			r.declared[g.Name] = r.edit.Add(g)
		}
	}
	for _, d := range r.plan.Added {
		d.Global.Linkage = ir.Private
		r.edit.Add(d.Global)
	}
}

func (r *rewriter) setData() {
	for _, d := range r.plan.Data {
		if complete := d.Image == nil || r.setImage(d.Global, d.Image); complete && d.Constant && !d.Global.Constant {
			r.edit.MarkConstant(d.Global)
			r.ramAdded -= int64(r.module.Layout.Size(d.Global.Content))
		}
	}
	for _, g := range r.plan.Shielded {
		r.edit.MarkExternallyInitialized(g)
	}
	for _, d := range r.plan.Added {
		complete := r.setImage(d.Global, d.Image)
		if d.Global.Constant = complete && (d.Constant || d.Global.Constant); !d.Global.Constant {
			r.ramAdded += int64(d.Image.Size)
		}
	}
}

// setImage sets a variable's initializer, and reports whether it needs no fix-ups at start-up.
func (r *rewriter) setImage(g *ir.Global, image *plan.Image) bool {
	image, late := r.link(image)
	r.edit.SetInit(g, encode.Constant(r.module, g.Content, image))
	for _, reloc := range late {
		s := r.blocks.Get(reloc.Target).rebuiltBy
		s.fixups = append(s.fixups, fixup{holder: g, Reloc: reloc})
	}
	return len(late) == 0
}

// addData adds an internal variable whose type its initializer will decide.
func (r *rewriter) addData(stem string, align uint64) *ir.Global {
	return r.edit.Add(&ir.Global{
		Name: prefix + stem, Linkage: ir.Internal, Align: align,
		Content: ir.I8, Typ: r.module.PointerTo(ir.I8, r.module.Layout.GlobalSpace),
	})
}

func (r *rewriter) addConstant(stem string, align uint64, init ir.Value) *ir.Global {
	g := r.addData(stem, align)
	g.Linkage, g.Constant, g.UnnamedAddr = ir.Private, true, true
	r.edit.SetInit(g, init)
	return g
}

func (r *rewriter) newFunction(name string, t *ir.Type) *ir.Global {
	return &ir.Global{Name: name, Kind: ir.Function, Content: t, Typ: r.module.PointerTo(t, r.module.Layout.ProgramSpace)}
}

// external returns a callee of type t for a library function, and declares it if need be.
func (r *rewriter) external(name string, t *ir.Type) ir.Value {
	g := r.module.Lookup(name)
	if g == nil {
		if r.declared[name] == nil {
			r.declared[name] = r.edit.Add(r.newFunction(name, t))
		}
		g = r.declared[name]
	}
	return &ir.Address{Typ: r.module.PointerTo(t, g.Typ.AddrSpace), Base: g}
}
