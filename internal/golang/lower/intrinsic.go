package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/report"
)

// An Intrinsic is an operation that gc leaves to its runtime. The Op says which fields count.
type Intrinsic struct {
	Op        Op
	Type      types.Type
	Method    *types.Func
	Closure   *ssa.Function
	Buffering Buffering
	Doubt     Doubt
	Reason    report.Reason
	Detail    string
}

// An Op names an intrinsic. Strings, slices and interfaces are passed whole.
type Op uint8

// The intrinsics. One on maps that has no Type takes the descriptor of the map as a last argument.
const (
	Refuse         Op = iota // () for a Reason, with a Detail
	Allocate                 // (count) address of that many zero values of Type
	NewClosure               // () address of the zero ClosureType of Closure
	Initialize               // (address) opens a variable that the running initializer is about to set
	Move                     // (to, from, bytes)
	Clear                    // (address, bytes)
	Unchanged                // (a, b, bytes) refuses unless the two ranges are the same
	Equal                    // (a, b) whether the values of Type at two addresses are equal
	Append                   // (slice, address, count, state of the Buffering) slice of Type
	CopyText                 // (address, count) slice of Type, as a conversion from a string makes
	RoundedCap               // (count) the capacity that the allocator gives for that many of Type
	SeeCapacity              // (address) notes that the code depends on the capacity of the array there
	Concat                   // (string, string) string
	Compare                  // (string, string) -1, 0 or 1
	Index                    // (string, string) the first match, or -1
	IndexByte                // (string, byte) the first match, or -1
	CountByte                // (string, byte) the number of matches
	Overlap                  // (address, bytes, address, bytes) whether two ranges share a byte
	DecodeRune               // (string, offset) rune, next offset
	EncodeRune               // (int64) string
	EncodeRunes              // (slice) string
	DecodeRunes              // (string) address, count
	MakeMap                  // () map of Type
	MakeSyncMap              // () map of Type, for the root of a sync.Map
	MapFind                  // (map, key's address) the element's address, or nil
	MapAssign                // (map, key's address) the element's address
	MapDelete                // (map, key's address)
	MapLen                   // (map) length
	MapClear                 // (map)
	MapClone                 // (map) map
	MapNext                  // (map, address of the loop's state, whether its registers allow any order) address of the next key and element, or nil
	ReflectNext              // (map, address of the last key's address) addresses of the next key and element, or nil
	LeaveRange               // (address of the loop's state) before a loop over a map ends early
	Collect                  // (address of the loop's state, array) notes an array that is sorted once the loop ends
	SortRange                // () notes that the order of the next loop over a map is lost, as when all that it yields is sorted
	Cache                    // (address of a sync.Map) a map of Type that stands in for it
	PoolGet                  // (address of a sync.Pool) an item; if that is nil, PoolMade follows
	PoolMade                 // () after the call of a pool's New
	PoolPut                  // (address of a sync.Pool, item)
	Synchronize              // (address) notes that goroutines may meet there
	Throw                    // (record) starts a panic, or goes on with one
	BeginUnwinding           // (record) before the calling function makes its deferred calls because of a panic
	EndUnwinding             // () after them
	Recover                  // () the value of the panic that it stops, or nil
	Personality              // is never called, but lets any function catch a panic
	ChecksumIEEE             // (string, checksum) the CRC-32 after those bytes
	AllocateType             // (descriptor, count) address of that many zero values
	GrowSlice                // (descriptor of an element, slice, count) slice with room for that many more
	AssertTo                 // (descriptor, descriptor of an interface) the first as a value of the second
	Implements               // (descriptor, descriptor) whether the second is an interface that the first implements
	HasMethod                // (descriptor, string) whether the type has a method of that name
	PointerTo                // (descriptor) descriptor of a pointer to it
	IsZero                   // (address, bytes) whether they all are
	ResolveName              // (offset in a descriptor) address of the name
	Assert                   // (descriptor) its descriptor as a value of Type, or nil if it is none
	FindMethod               // (descriptor) code of Method
	LoadUnchanging           // (address) the pointer there, which no code changes
	Rebuild                  // () is never emitted, but called in place of an initializer whose results are known
)

// intrinsic emits a call of one.
func (b *emitter) intrinsic(op Intrinsic, result *ir.Type, args ...ir.Value) ir.Value {
	op.Type = b.Canonical(op.Type)
	g := b.Global(op)
	call := b.call(g, result, args...)
	g.Content, g.Params = call.Elem, make([]ir.ParamAttrs, len(args))
	return call
}

func (b *emitter) refuse(reason report.Reason, detail string) {
	b.intrinsic(Intrinsic{Op: Refuse, Reason: reason, Detail: detail}, ir.Void)
}

// stop refuses, and ends the block.
func (b *emitter) stop(reason report.Reason, detail string) {
	b.refuse(reason, detail)
	b.emit(ir.OpUnreachable, ir.Void)
}

// refuseIf refuses when cond holds, and goes on otherwise.
func (b *emitter) refuseIf(cond ir.Value, reason report.Reason, detail string) {
	yes, no := b.body.NewBlock(), b.body.NewBlock()
	b.branch(cond, yes, no)
	b.block = yes
	b.stop(reason, detail)
	b.block = no
}

func (b *emitter) allocate(t types.Type, count ir.Value) ir.Value {
	return b.intrinsic(Intrinsic{Op: Allocate, Type: t}, ir.Ptr, count)
}

func (b *emitter) move(to, from, size ir.Value) {
	b.intrinsic(Intrinsic{Op: Move}, ir.Void, to, from, size)
}

func (b *emitter) clear(address, size ir.Value) {
	b.intrinsic(Intrinsic{Op: Clear}, ir.Void, address, size)
}

// refused refuses, and returns a value for the code after it, which never runs.
func (b *emitter) refused(t types.Type, reason report.Reason, detail string) ir.Value {
	b.refuse(reason, detail)
	return b.zero(t)
}

func (b *emitter) notNil(pointer ir.Value) ir.Value {
	b.refuseIf(b.compare(ir.EQ, pointer, null), report.Panic, "follows a nil pointer")
	return pointer
}

// duplicate returns a new array with count elements from base.
func (b *emitter) duplicate(elem types.Type, base, count ir.Value) ir.Value {
	array := b.allocate(elem, count)
	b.move(array, base, b.bytes(count, elem))
	return array
}
