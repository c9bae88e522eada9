package image

import (
	"bytes"
	"go/types"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// A Reader reads one machine's memory.
type Reader struct {
	*machine.Machine
	*names
	replaceable func(*types.Var) bool
	checked     map[*memory.Object]bool
	large       map[*memory.Object]*memory.Snapshot // as they were when last checked
}

// NewReader returns a reader that gives new contents only to replaceable variables. With nil
// symbols it takes for granted that the compiler emits what it usually does.
func NewReader(m *machine.Machine, symbols Symbols, replaceable func(*types.Var) bool) *Reader {
	return &Reader{
		Machine: m, names: newNames(m.Program, symbols), replaceable: replaceable,
		checked: map[*memory.Object]bool{}, large: map[*memory.Object]*memory.Snapshot{},
	}
}

// A Cost is what some objects add to a program, in bytes, and the entries of maps among them.
type Cost struct{ File, Memory, Entries int64 }

// A Result is what one run leaves: the older objects that it wrote, and the new ones that they lead to.
type Result struct {
	Objects iter.Seq[*memory.Object]
	Cost    Cost // of the new ones
	image   *Image
	deleted []*memory.Object
	pages   [][]int
	seen    map[*memory.Object]*memory.Snapshot
}

// Equal reports whether two runs from the same state have left the same data.
func (r *Result) Equal(other *Result) bool {
	return reflect.DeepEqual(r.image, other.image) && slices.Equal(r.deleted, other.deleted) && reflect.DeepEqual(r.pages, other.pages)
}

// Check returns the result of a run, if it can be data. The error is an [*engine.Refusal].
func (r *Reader) Check(written []*memory.Object) (*Result, error) {
	b := r.newBuilder(r.checked)
	if err := b.build(written, nil); err != nil {
		return nil, err
	}
	return b.result(), nil
}

// Recheck is [Reader.Check] for a run that has passed it in another link, where only the symbols may have
// differed. Its new objects are not read, but for closures: targets has all that they point to. The cost is left out.
func (r *Reader) Recheck(written, targets []*memory.Object) (*Result, error) {
	b := r.newBuilder(r.checked)
	b.isRecheck, b.targets = true, targets
	if err := b.build(written, nil); err != nil {
		return nil, err
	}
	return b.result(), nil
}

// passesOver reports whether the contents of an object need not be read.
func (b *builder) passesOver(o *memory.Object) bool {
	a, isBlock := o.Owner.(*machine.Allocation)
	return b.isRecheck && isBlock && a.Closure == nil && b.IsNew(o)
}

func (b *builder) result() *Result {
	return &Result{maps.Keys(b.named), b.cost, b.image, b.deleted, b.pages, b.seen}
}

// Accept notes that a result is here to stay. Its objects need no check until they are written.
func (r *Reader) Accept(result *Result) {
	for o := range result.Objects {
		r.checked[o] = true
		r.Memory.Watch(o)
	}
	maps.Copy(r.large, result.seen)
}

// Image returns the data of the changed variables and literals and of the first uses, and of all that
// they lead to. onHeap has the objects that must be copied to the heap, and the package whose start-up
// does it, which is nil for those of a first use.
func (r *Reader) Image(changed []*memory.Object, uses []*machine.FirstUse, onHeap map[*memory.Object]*source.Package) (*Image, error) {
	b := r.newBuilder(nil)
	b.onHeap, b.blocks = onHeap, map[*memory.Object]*Object{}
	return b.image, b.build(changed, uses)
}

type builder struct {
	*Reader
	image   *Image
	skip    map[*memory.Object]bool
	named   map[*memory.Object]string
	queue   []pending
	pkg     *source.Package
	counts  map[*source.Package]int // of each, so that one package's data does not rename another's
	cost    Cost
	deleted []*memory.Object // older entries of maps
	pages   [][]int          // where each large object has changed
	seen    map[*memory.Object]*memory.Snapshot
	itabs   map[lower.Descriptor]Target

	isRecheck bool
	targets   []*memory.Object // see [Reader.Recheck]

	onHeap     map[*memory.Object]*source.Package
	blocks     map[*memory.Object]*Object
	shapes     map[blockShape]string // the names of their descriptors
	references int                   // to blocks, so far

	standIns    map[*ssa.Function]string // the values that take the place of the functions of first uses
	firstBlocks []string                 // of the first use that is being emitted
}

type pending struct {
	object *memory.Object
	pkg    *source.Package
}

func (r *Reader) newBuilder(skip map[*memory.Object]bool) *builder {
	return &builder{
		Reader: r, skip: skip, named: map[*memory.Object]string{}, pkg: r.Program.Packages[0], shapes: map[blockShape]string{},
		counts: map[*source.Package]int{}, seen: map[*memory.Object]*memory.Snapshot{}, itabs: map[lower.Descriptor]Target{},
		image: &Image{Objects: map[*source.Package][]*Object{}, Maps: map[*source.Package][]string{}, Blocks: map[*source.Package][]string{}},
	}
}

// An abort carries the error that ends a build.
type abort struct{ error }

func refuse(reason report.Reason, format string, args ...any) {
	panic(abort{engine.Refuse(reason, format, args...)})
}

func (b *builder) build(roots []*memory.Object, uses []*machine.FirstUse) (err error) {
	defer func() {
		if r := recover(); r != nil {
			a, ok := r.(abort)
			if !ok {
				panic(r)
			}
			err = a.error
		}
	}()
	b.standIns = map[*ssa.Function]string{}
	for i, use := range uses {
		b.standIns[use.Func] = standInName(use, i)
	}
	for _, o := range roots {
		b.enqueue(o)
	}
	for _, o := range b.targets {
		if _, isText := b.MeaningOf(o).(lower.Text); !isText {
			b.target(o, 0)
		}
	}
	b.drain()
	for _, use := range uses {
		b.emitFirstUse(use)
	}
	return nil
}

func (b *builder) drain() {
	for len(b.queue) > 0 {
		next := b.queue[0]
		b.pkg, b.queue = next.pkg, b.queue[1:]
		b.emit(next.object)
	}
}

func (b *builder) isBlock(o *memory.Object) bool {
	_, ok := b.onHeap[o]
	return ok
}

func (b *builder) newName() string {
	b.counts[b.pkg]++
	return gc.Symbol(b.pkg.Path, ".folded_"+strconv.Itoa(b.counts[b.pkg]))
}

// enqueue returns the name under which an object will be emitted.
func (b *builder) enqueue(o *memory.Object) string {
	if name, ok := b.named[o]; ok {
		return name
	}
	switch meaning := b.MeaningOf(o).(type) {
	case lower.Variable:
		if !b.replaceable(meaning.Var) {
			refuse(report.NoSymbol, "the data of %s cannot be replaced", b.Program.SymbolOf(meaning.Var))
		}
		b.named[o], b.queue = b.Program.SymbolOf(meaning.Var), append(b.queue, pending{o, b.Program.PackageOf(meaning)})
		return b.named[o]
	case lower.Literal:
		// The compiler's copy has no name, so the variable that leads to it must lead to ours.
		if owner := b.Variable(meaning.Owner); !b.skip[owner] {
			b.enqueue(owner)
		}
	}
	b.named[o], b.queue = b.newName(), append(b.queue, pending{o, b.pkg})
	return b.named[o]
}

func (b *builder) emit(o *memory.Object) {
	if b.passesOver(o) || b.skip[o] && b.emitChanges(o) {
		return
	}
	object := &Object{Name: b.named[o], Size: int64(o.Size())}
	meaning := b.MeaningOf(o)
	switch meaning := meaning.(type) {
	case lower.Text:
		object.Class, object.Data = Constant, []byte(meaning)
	case lower.FuncValue:
		object.Relocs = []Reloc{{Target: b.function(meaning.Function)}}
	case lower.Variable:
		object.Class = Variable
		b.copy(object, 0, o, 0, object.Size)
	default:
		b.emitBlock(object, o)
	}
	b.add(object)
	if _, isVariable := meaning.(lower.Variable); !b.skip[o] && (meaning == nil || isVariable) {
		b.charge(object, isVariable)
	}
}

// emitChanges checks only what has changed in a large object, if it can. A registry would otherwise
// be read whole for each entry that it gains.
func (b *builder) emitChanges(o *memory.Object) bool {
	const large = 4096
	if a, _ := o.Owner.(*machine.Allocation); o.Size() <= large || b.TypeOf(o) == nil || a != nil && a.Closure != nil {
		return false
	}
	if b.seen[o] = b.snapshot(o); b.large[o] == nil {
		return false
	}
	object := &Object{Name: b.named[o]}
	changed, offsets := b.seen[o].Since(b.large[o])
	b.pages = append(b.pages, offsets)
	b.copyFrom(object, 0, changed, 0, int64(changed.Size()))
	b.add(object)
	return true
}

func (b *builder) charge(object *Object, isVariable bool) {
	if !isVariable {
		b.cost.Memory += object.Size
	}
	if len(object.Data)+len(object.Relocs) > 0 {
		b.cost.File += object.Size
	}
}

func (b *builder) add(object *Object) {
	object.Data = bytes.TrimRight(object.Data, "\x00")
	b.image.Objects[b.pkg] = append(b.image.Objects[b.pkg], object)
}

func (b *builder) emitBlock(object *Object, o *memory.Object) {
	table, isMap := o.Owner.(*machine.Map)
	if b.isBlock(o) {
		object.Name = b.newName()
	}
	if isMap {
		b.emitMap(object, table)
	} else if a, ok := o.Owner.(*machine.Allocation); ok && a.Closure != nil {
		b.emitClosure(object, o, a.Closure, a.Route)
	} else {
		b.shape(object, b.TypeOf(o))
		b.copy(object, 0, o, 0, object.Size)
	}
	switch {
	case b.isBlock(o):
		b.emitRecord(o, object)
	case isMap:
		b.image.Maps[table.Package] = append(b.image.Maps[table.Package], object.Name)
	case o.Region() != memory.Static:
		object.Align = min(b.Alignment(object.Size, object.Pointers != nil), gc.MaxDataAlignment)
	}
}

// shape gives an object the size and the pointer mask of a type.
func (b *builder) shape(object *Object, t types.Type) {
	object.Size = b.Size(t)
	b.Pointers(t, 0, func(offset int64) {
		word := offset / b.Word
		object.Pointers = grow(object.Pointers, word/8+1)
		object.Pointers[word/8] |= 1 << (word % 8)
	})
}

func grow(data []byte, size int64) []byte {
	return append(data, make([]byte, max(size-int64(len(data)), 0))...)
}

// copy stores size bytes of an object, and the pointers among them.
func (b *builder) copy(to *Object, at int64, from *memory.Object, start, size int64) {
	if !b.passesOver(from) {
		b.copyFrom(to, at, b.snapshot(from), start, size)
	}
}

func (b *builder) copyFrom(to *Object, at int64, snapshot *memory.Snapshot, start, size int64) {
	for offset, data := range snapshot.Data() {
		if low, high := max(int64(offset), start), min(int64(offset)+int64(len(data)), start+size); low < high {
			to.Data = grow(slices.Grow(to.Data, int(max(to.Size, at+size))-len(to.Data)), at+high-start)
			copy(to.Data[at+low-start:], data[low-int64(offset):high-int64(offset)])
		}
	}
	for cell := range snapshot.Tagged() {
		offset := int64(cell.Offset)
		if offset < start || offset >= start+size {
			continue
		}
		target := b.Memory.Object(cell.Value.Tag)
		if target == nil || int64(cell.Size) != b.Word || offset%b.Word != 0 || cell.Value.Bits > target.Size() {
			refuse(report.NeedsAddress, "stores a number that is made from an address")
		}
		// If the object went back on the heap, start-up would store this as a pointer, which the collector rejects.
		if cell.Value.Bits == target.Size() && target.Region() != memory.Static {
			refuse(report.NeedsAddress, "stores the address just past an object")
		}
		reloc := Reloc{Offset: at + offset - start, Add: int64(cell.Value.Bits), Target: b.target(target, cell.Value.Bits)}
		if table, ok := target.Owner.(*machine.Map); ok && table.IsSync {
			reloc.Add = b.Offset(b.trieRecord(), gc.TrieRoot)
		}
		if b.isBlock(target) {
			b.addReference(b.block(target), to, reloc.Offset, reloc.Add)
			reloc.Add = 0
		}
		to.Relocs = append(to.Relocs, reloc)
	}
}

func (b *builder) snapshot(o *memory.Object) *memory.Snapshot {
	snapshot, err := b.Memory.Snapshot(o)
	if err != nil {
		refuse(report.MemoryLimit, "%v", err)
	}
	return snapshot
}

func (b *builder) target(o *memory.Object, offset uint64) Target {
	if a, ok := o.Owner.(*machine.Allocation); ok && a.IsEntry { // only the runtime knows where one will be
		refuse(report.Reflection, "keeps an iterator that is part of the way through a map")
	}
	switch meaning := b.MeaningOf(o).(type) {
	case lower.Variable:
		return Target{Name: b.Program.SymbolOf(meaning.Var)}
	case lower.FileTable:
		return Target{Name: gc.Symbol(meaning.Owner.Pkg().Path(), meaning.Owner.Name()+gc.FileTableSuffix)}
	case lower.ZeroBase:
		return Target{Name: "runtime.zerobase"}
	case lower.SmallNumbers:
		return Target{Name: gc.SmallNumbers}
	case lower.Descriptor:
		if offset != 0 {
			refuse(report.Reflection, "keeps a pointer into the descriptor of %s", meaning.Type)
		}
		if meaning.Interface != nil {
			return b.itab(meaning)
		}
		return b.descriptor(meaning.Type)
	case lower.Literal, lower.Text, lower.FuncValue, nil:
		if o.Region() == memory.Stack {
			break
		}
		if value, ok := meaning.(lower.FuncValue); ok && b.standIns[value.Function] != "" {
			return Target{Name: b.standIns[value.Function]}
		}
		if b.skip[o] {
			return Target{Name: strconv.FormatUint(uint64(o.Pointer().Tag), 10)} // only to compare results
		}
		return Target{Name: b.enqueue(o)}
	}
	refuse(report.NeedsAddress, "stores the address of code or of a temporary")
	return Target{}
}

// funcValue returns a value of a function that has no captures.
func (b *builder) funcValue(code Target) Target {
	object := &Object{Name: b.newName(), Size: b.Word, Relocs: []Reloc{{Target: code}}}
	b.add(object)
	return Target{Name: object.Name}
}

func (b *builder) putWord(object *Object, at, value int64) {
	object.Data = grow(object.Data, at+b.Word)
	b.Program.Target.PutUint(object.Data[at:at+b.Word], uint64(value))
}
