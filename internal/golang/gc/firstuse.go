package gc

// FirstUseFile is compiled into package runtime, beside [RuntimeFile]. It stands in for a function
// that is given to a sync.Once, and has been run ahead of time.
//
// The result serves one call, and only if the variables that the function sets are as they were
// then. Any other call goes to the function itself, so no caller can tell the two apart.
const FirstUseFile = `package runtime

import (
	"internal/abi"
	"internal/goarch"
	"internal/runtime/atomic"
	"unsafe"
)

// A globaloptFirstUse is followed by three lists: its changes, its blocks and its maps.
type globaloptFirstUse struct {
	taken    atomic.Uintptr
	original func()
	results  unsafe.Pointer
}

// A globaloptChange is the contents of a variable before the call, and after it.
type globaloptChange struct {
	variable      unsafe.Pointer
	before, after unsafe.Pointer // before is nil for zeros, and has no pointers
	typ           *abi.Type
	unit          uintptr // the size of the smallest number in it
}

func (u *globaloptFirstUse) run() {
	if globaloptTake(u) == nil {
		u.original()
	}
}

// globaloptHoldRun has the compiler emit run as a method value.
func globaloptHoldRun(u *globaloptFirstUse) { globaloptCall(u.run) }

//go:noinline
func globaloptCall(f func()) { f() }

// globaloptTake does what the function would, and returns the address of its results, or nil.
func globaloptTake(u *globaloptFirstUse) unsafe.Pointer {
	changes, usable := add(unsafe.Pointer(u), unsafe.Sizeof(*u)), u.taken.CompareAndSwap(0, 1)
	blocks := globaloptEach(changes, func(p unsafe.Pointer) { usable = usable && (*globaloptChange)(p).applies() })
	if !usable {
		return nil
	}
	globaloptBuild(blocks)
	globaloptEach(changes, func(p unsafe.Pointer) { (*globaloptChange)(p).apply() })
	return u.results
}

func (c *globaloptChange) applies() bool {
	if c.before != nil {
		return memequal(c.variable, c.before, c.typ.Size_)
	}
	for at := uintptr(0); at < c.typ.Size_; at += abi.ZeroValSize {
		if !memequal(add(c.variable, at), unsafe.Pointer(&zeroVal), min(c.typ.Size_-at, abi.ZeroValSize)) {
			return false
		}
	}
	return true
}

// apply stores only what differs, since another goroutine may be using the rest of the variable.
func (c *globaloptChange) apply() {
	for word := range c.typ.PtrBytes / goarch.PtrSize {
		from := (*unsafe.Pointer)(add(c.after, word*goarch.PtrSize))
		if *addb(c.typ.GCData, word/8)>>(word%8)&1 != 0 && *from != nil {
			*(*unsafe.Pointer)(add(c.variable, word*goarch.PtrSize)), *from = *from, nil
		}
	}
	switch c.unit {
	case 1:
		globaloptStoreChanged[uint8](c)
	case 2:
		globaloptStoreChanged[uint16](c)
	case 4:
		globaloptStoreChanged[uint32](c)
	default:
		globaloptStoreChanged[uint64](c)
	}
}

func globaloptStoreChanged[T uint8 | uint16 | uint32 | uint64](c *globaloptChange) {
	var before T
	for at := uintptr(0); at < c.typ.Size_; at += unsafe.Sizeof(before) {
		if c.before != nil {
			before = *(*T)(add(c.before, at))
		}
		if after := *(*T)(add(c.after, at)); after != before {
			*(*T)(add(c.variable, at)) = after
		}
	}
}
`

// The code in [FirstUseFile] that folded data refers to.
const (
	FirstUseRun  = "runtime.(*globaloptFirstUse).run-fm"
	FirstUseTake = "runtime.globaloptTake"
)

// The words of a globaloptFirstUse.
const (
	FirstUseTaken = iota
	FirstUseOriginal
	FirstUseResults
	FirstUseWords
)

// The words of a globaloptChange.
const (
	ChangeVariable = iota
	ChangeBefore
	ChangeAfter
	ChangeType
	ChangeUnit
	ChangeWords
)

// FuncValue returns the symbol of what a value of a function without captures points to.
func FuncValue(code string) string { return code + "·f" }

// The fields of sync.Once. Each starts with a 32-bit word, which is 1 once it is done or while it is locked.
const (
	OnceDone  = "done"
	OnceMutex = "m"
)
