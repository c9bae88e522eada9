package ir

// An Inst is an instruction. The comment on each [Op] gives the order of Args and Targets.
type Inst struct {
	Op      Op
	Pred    Pred // of icmp and fcmp
	Flags   Flags
	ID      int   // dense number within the function, after the parameters; see [Body.Number]
	Typ     *Type // the result; [Void] if there is none
	Elem    *Type // allocated type, GEP source type, or the function type of a call
	Align   uint64
	Args    []Value
	Targets []*Block
	Indices []int     // of extractvalue and insertvalue
	Detail  string    // atomicrmw's operation, or the mnemonic of an [OpUnknown]
	Call    *CallSite // of call and invoke; nil means no attributes
	Block   *Block
	Source  *Source // nil for an instruction that was built, not read
	// InlinedAt lists, innermost first, the calls through which a copied instruction was reached.
	InlinedAt []*Inst
	// Origin belongs to a front end other than the text reader, to map back to its own source.
	Origin any
}

// Type returns the result type.
func (in *Inst) Type() *Type { return in.Typ }

// Source ties an instruction to the text it was read from.
type Source struct {
	Offset  int    // of the instruction, result name included, in the file
	Text    string // from the mnemonic (or tail marker) up to the metadata attachments
	Args    []Span // where each of Inst.Args lies in Text, without its type; empty if implied
	Targets []Span // where each of Inst.Targets lies in Text, without the word "label"
	Debug   string // the operand of !dbg, such as "!12"
}

// A Span is a range of bytes.
type Span struct{ Start, End int }

// A CallSite holds what a call says beyond its operands.
type CallSite struct {
	Attrs  FuncAttrs
	Params []ParamAttrs // one for each argument
	// BundleArgs counts the operand bundles' operands, which follow the arguments in Inst.Args.
	BundleArgs int
}

// Callee returns what a call or invoke calls.
func (in *Inst) Callee() Value { return in.Args[0] }

// DirectCallee returns the function, alias or ifunc that a call or invoke names, or nil.
func (in *Inst) DirectCallee() *Global {
	if g, ok := in.Callee().(*Global); ok && g.Kind != Variable {
		return g
	}
	return nil
}

// CallArgs returns the arguments of a call or invoke.
func (in *Inst) CallArgs() []Value {
	if in.Call == nil {
		return in.Args[1:]
	}
	return in.Args[1 : len(in.Args)-in.Call.BundleArgs]
}

// ArgAttrs returns the attributes that a call gives argument i.
func (in *Inst) ArgAttrs(i int) ParamAttrs {
	if in.Call == nil || i >= len(in.Call.Params) {
		return ParamAttrs{}
	}
	return in.Call.Params[i]
}

// CallAttrs returns the function attributes written on a call.
func (in *Inst) CallAttrs() FuncAttrs {
	if in.Call == nil {
		return FuncAttrs{}
	}
	return in.Call.Attrs
}

// Flags are the keywords that modify an instruction.
type Flags uint32

// The flags. Fast-math flags that license other roundings are merged into [Relaxed].
const (
	NSW Flags = 1 << iota
	NUW
	Exact
	Disjoint
	NonNeg
	SameSign
	InBounds
	NoNaNs
	NoInfs
	Contract // may be fused with another operation
	Relaxed  // reassoc, arcp, afn
	Volatile
	Atomic
	Weak // cmpxchg
	Tail
	MustTail
	Cleanup // landingpad
)

// A Pred is a comparison. The float predicates have LLVM's numbering, in which bits 0 to 3 stand
// for equal, greater, less and unordered.
type Pred uint8

// The predicates.
const (
	FFalse Pred = iota
	FOEQ
	FOGT
	FOGE
	FOLT
	FOLE
	FONE
	FORD
	FUNO
	FUEQ
	FUGT
	FUGE
	FULT
	FULE
	FUNE
	FTrue
	EQ
	NE
	UGT
	UGE
	ULT
	ULE
	SGT
	SGE
	SLT
	SLE
)

var predNames = [...]string{
	"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
	"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle",
}

func (p Pred) String() string { return predNames[p] }

// ParamAttrs are the parameter attributes that change what a call does.
type ParamAttrs struct {
	ByVal   *Type // the callee gets a copy of this much of the pointee
	Align   uint64
	SignExt bool
	ZeroExt bool
	Result  bool // sret: the callee builds its result there
	Special bool // inalloca, preallocated or swifterror: a convention that we do not evaluate
}

// FuncAttrs are the attributes of a function or call that matter to evaluation.
type FuncAttrs struct {
	NoUnwind     bool
	NoReturn     bool
	NoBuiltin    bool
	ReturnsTwice bool
	Naked        bool
	OptSize      bool // optsize or minsize
	StrictFP     bool
	NullIsValid  bool
	Sanitizers   Sanitizers
	// Memory is what `memory(…)` or the older readnone, readonly and argmemonly allow.
	Memory MemoryEffect
	// Strings holds the "key"="value" attributes. It is shared: do not modify it.
	Strings map[string]string
}

// Sanitizers says what the sanitizers that are yet to instrument a function keep track of.
type Sanitizers uint8

// What they track.
const (
	TracksBlocks  Sanitizers = 1 << iota // where each heap block came from, as AddressSanitizer does
	TracksBytes                          // how each byte was written, as MemorySanitizer does
	TracksThreads                        // how threads synchronize, as ThreadSanitizer does
)

// A MemoryEffect bounds the memory that a function touches. Zero means any.
type MemoryEffect uint8

// The bounds. A function that touches no memory at all has both.
const (
	OnlyReads  MemoryEffect = 1 << iota
	OnlyArgMem              // nothing of the program's but what its pointer arguments point to
)

// A Block is a basic block. Its last instruction is its only terminator.
type Block struct {
	Name  string // unescaped, without %; a number for an unnamed block; may be empty if built
	Index int    // position in Body.Blocks
	Insts []*Inst
}

// Terminator returns the block's last instruction.
func (b *Block) Terminator() *Inst { return b.Insts[len(b.Insts)-1] }

// Successors returns the blocks that b can branch to.
func (b *Block) Successors() []*Block { return b.Terminator().Targets }

// Append adds in to the end of b and returns it.
func (b *Block) Append(in *Inst) *Inst {
	in.Block = b
	b.Insts = append(b.Insts, in)
	return in
}

// A Body is the code of a function.
type Body struct {
	Params []*Param
	Blocks []*Block
	Values int // how many IDs the parameters and instructions take
}

// NewBlock adds an empty block.
func (f *Body) NewBlock() *Block {
	b := &Block{Index: len(f.Blocks)}
	f.Blocks = append(f.Blocks, b)
	return b
}

// Number sets every ID, Index and Block link. A front end calls it once the body is complete.
func (f *Body) Number() {
	for i, p := range f.Params {
		p.ID = i
	}
	f.Values = len(f.Params)
	for i, b := range f.Blocks {
		b.Index = i
		for _, in := range b.Insts {
			in.ID, in.Block = f.Values, b
			f.Values++
		}
	}
}
