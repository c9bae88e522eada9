package ir

// An Op is an opcode. Where no order is given, Args are in the order of the text.
type Op uint8

// The opcodes.
const (
	// OpUnknown is an instruction that the reader does not model (callbr, funclet pads, anything
	// newer). A function that has one anywhere is never split, only run or kept whole.
	OpUnknown Op = iota

	OpRet        // Args: none, or the result
	OpBr         // Targets: the destination; or Args: condition, Targets: true, false
	OpSwitch     // Args: value, case constants; Targets: default, case destinations
	OpIndirectBr // Args: address; Targets: the possible destinations
	OpInvoke     // as OpCall; Targets: normal, unwind
	OpResume
	OpUnreachable

	OpAdd
	OpSub
	OpMul
	OpUDiv
	OpSDiv
	OpURem
	OpSRem
	OpShl
	OpLShr
	OpAShr
	OpAnd
	OpOr
	OpXor

	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFRem
	OpFNeg

	OpTrunc
	OpZExt
	OpSExt
	OpFPTrunc
	OpFPExt
	OpFPToUI
	OpFPToSI
	OpUIToFP
	OpSIToFP
	OpPtrToInt
	OpPtrToAddr
	OpIntToPtr
	OpBitCast
	OpAddrSpaceCast

	OpICmp
	OpFCmp
	OpSelect
	OpFreeze
	OpGEP // Args: base, indices; Elem: source type
	OpExtractElement
	OpInsertElement
	OpShuffleVector // Args: two vectors, the constant mask
	OpExtractValue
	OpInsertValue

	OpPhi    // Args[i] comes from Targets[i]
	OpAlloca // Args: none, or the count; Elem: allocated type
	OpLoad   // Args: address
	OpStore  // Args: value, address
	OpFence
	OpCmpXchg    // Args: address, expected, new
	OpAtomicRMW  // Args: address, operand; Detail: the operation
	OpCall       // Args: callee, arguments, bundle operands; Elem: function type
	OpVAArg      // Args: the va_list's address
	OpLandingPad // Args: the clauses; a pointer is a catch, an array is a filter
)

var opNames = [...]string{
	"unknown", "ret", "br", "switch", "indirectbr", "invoke", "resume", "unreachable",
	"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor",
	"fadd", "fsub", "fmul", "fdiv", "frem", "fneg",
	"trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp",
	"ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast",
	"icmp", "fcmp", "select", "freeze", "getelementptr",
	"extractelement", "insertelement", "shufflevector", "extractvalue", "insertvalue",
	"phi", "alloca", "load", "store", "fence", "cmpxchg", "atomicrmw", "call", "va_arg", "landingpad",
}

// String returns the mnemonic.
func (op Op) String() string { return opNames[op] }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return OpRet <= op && op <= OpUnreachable }

// IsIntBinary reports whether op is an integer operator on two operands.
func (op Op) IsIntBinary() bool { return OpAdd <= op && op <= OpXor }

// IsFloatBinary reports whether op is a float operator on two operands.
func (op Op) IsFloatBinary() bool { return OpFAdd <= op && op <= OpFRem }

// IsCast reports whether op converts one operand to the result type.
func (op Op) IsCast() bool { return OpTrunc <= op && op <= OpAddrSpaceCast }

// IsPure reports whether op's result depends on its operands alone.
func (op Op) IsPure() bool { return OpAdd <= op && op <= OpInsertValue }

// IsCall reports whether op is call or invoke.
func (op Op) IsCall() bool { return op == OpCall || op == OpInvoke }
