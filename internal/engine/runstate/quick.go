package runstate

// A Quick does the usual cases of a library function of up to four one-word arguments.
type Quick struct {
	// Do reports false in any other case, having changed nothing.
	Do func(a, b, c, d Value) (result Value, ok bool)

	// Routine, unless 0, says what Do does, so that machine code can do the same.
	Routine Routine
	Align   uint64 // of a new block
	// Owner points to the owner of a new block, or of those that may be freed. Machine code stores and
	// overwrites that without a write barrier, so it must live as long as the machine.
	Owner *any
}

// A Routine is a library function that machine code knows.
type Routine uint8

// The routines.
const (
	Malloc Routine = iota + 1
	Calloc
	Free
	Memmove
	Memset
	Strlen
	Strcmp
	Memcmp
)

// What the routines are charged.
const (
	BytesPerStep          = 16 // that they read or write
	AllocatedBytesPerStep = 4 * BytesPerStep

	QuickEffort    = 8
	AllocateEffort = 12
)

// MaxQuickBytes bounds the work of a quick call, which the budget cannot interrupt.
const MaxQuickBytes = 4096
