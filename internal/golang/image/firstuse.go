package image

import (
	"go/ast"
	"go/types"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/report"
)

// A Redirect has the code that takes a function as a value take another in its place.
type Redirect struct {
	Package  *source.Package
	Function string // its symbol
	// Within is, for a function literal, the name that the copies of it have in theirs.
	Within string
	To     string // the symbol that the other value points to
}

// CheckFirstUse is [Reader.Check] for what a first use leaves.
func (r *Reader) CheckFirstUse(use *machine.FirstUse) (*Result, error) {
	b := r.newBuilder(r.checked)
	if err := b.build(nil, []*machine.FirstUse{use}); err != nil {
		return nil, err
	}
	return b.result(), nil
}

func standInName(use *machine.FirstUse, index int) string {
	return gc.Symbol(use.Package.Path, ".first_"+strconv.Itoa(index))
}

// emitFirstUse adds the value that stands in for a function; see [gc.FirstUseFile].
func (b *builder) emitFirstUse(use *machine.FirstUse) {
	b.pkg, b.firstBlocks = use.Package, nil
	code, results := b.function(use.Func), b.target(use.Results, 0)
	var changes []string
	for _, c := range use.Changes {
		changes = append(changes, b.emitChange(c))
	}
	b.drain()
	b.pkg = use.Package
	record, original := &Object{Name: b.newName(), Size: gc.FirstUseWords * b.Word}, b.funcValue(code)
	record.Relocs = []Reloc{{Offset: gc.FirstUseOriginal * b.Word, Target: original}, {Offset: gc.FirstUseResults * b.Word, Target: results}}
	for _, list := range [][]string{changes, b.firstBlocks, nil} { // no variable holds a map yet, so each is a block
		b.putWord(record, record.Size, int64(len(list)))
		record.Size += b.Word
		for _, name := range list {
			record.Relocs = append(record.Relocs, Reloc{Offset: record.Size, Target: Target{Name: name}})
			record.Size += b.Word
		}
	}
	b.add(record)
	b.emitStandIn(use, Target{Name: record.Name}, original)
	b.image.Redirects = append(b.image.Redirects, Redirect{use.Package, code.Name, b.within(use.Func), b.standIns[use.Func]})
}

func (b *builder) emitStandIn(use *machine.FirstUse, record, original Target) {
	value := &Object{Name: b.standIns[use.Func], Size: 2 * b.Word}
	if use.Func.Signature.Results().Len() == 0 {
		value.Relocs = []Reloc{{Target: b.find(gc.FirstUseRun)}, {Offset: b.Word, Target: record}}
	} else {
		code, state := use.Wrapper.StandIn()
		value.Relocs = []Reloc{{Target: b.find(code)}}
		b.add(&Object{Name: state, Class: State, Size: source.StandInWords * b.Word, Relocs: []Reloc{
			{Offset: source.StandInTake * b.Word, Target: b.funcValue(b.find(gc.FirstUseTake))},
			{Offset: source.StandInRecord * b.Word, Target: record},
			{Offset: source.StandInOriginal * b.Word, Target: original},
		}})
	}
	b.add(value)
}

func (b *builder) emitChange(c machine.Change) string {
	shape, before := &Object{}, &Object{Name: b.newName(), Size: int64(c.After.Size())}
	b.shape(shape, c.Var.Type())
	// The mask only puts it among the data that the runtime's lists may point to.
	change := &Object{Name: b.newName(), Size: gc.ChangeWords * b.Word, Pointers: []byte{1 << gc.ChangeVariable}, Relocs: []Reloc{
		{Offset: gc.ChangeVariable * b.Word, Target: Target{Name: b.Program.SymbolOf(c.Var)}},
		{Offset: gc.ChangeAfter * b.Word, Target: b.target(c.After, 0)},
		{Offset: gc.ChangeType * b.Word, Target: b.allocatorType(shape)},
	}}
	for offset, data := range c.Before.Data() {
		before.Data = append(grow(before.Data, int64(offset)), data...)
	}
	if before.Data != nil {
		b.add(before)
		b.charge(before, true)
		change.Relocs = append(change.Relocs, Reloc{Offset: gc.ChangeBefore * b.Word, Target: Target{Name: before.Name}})
	}
	b.putWord(change, gc.ChangeUnit*b.Word, b.smallestNumber(c.Var.Type()))
	b.add(change)
	return change.Name
}

// smallestNumber returns a size, of at most a word, in which each part of a t can be stored by itself.
func (b *builder) smallestNumber(t types.Type) int64 {
	size := b.Word
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return min(size, b.Program.Sizes.Alignof(t))
	case *types.Array:
		return b.smallestNumber(t.Elem())
	case *types.Struct:
		for f := range t.Fields() {
			size = min(size, b.smallestNumber(f.Type()))
		}
		return min(size, b.Program.Sizes.Alignof(t))
	}
	return size
}

// within returns [Redirect.Within]. The copies of a literal are otherwise known by their line.
func (n *names) within(fn *ssa.Function) string {
	lit, isLiteral := fn.Syntax().(*ast.FuncLit)
	if !isLiteral {
		return ""
	}
	pkg, position := n.program.DeclaringPackage(fn), n.program.Fset.Position(lit.Pos())
	if position != n.program.Fset.PositionFor(lit.Pos(), false) || len(n.literalsBeside(fn)) > 1 {
		refuse(report.NoSymbol, "the function literal shares its line with another, or is under a line directive")
	}
	return memberName(pkg.Original(n.program.Outermost(fn)))
}
