// Package plan describes the outcome of folding a module: what becomes data, what code is left,
// and why. The partial evaluator writes a [Plan]; the rewriter and the report read it.
//
// Every image holds the contents that its object has before any start-up code runs. A heap block
// that is not static gets its own when it is built, at the start of its [Stage].
package plan

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
)

// GeneratedPrefix starts the name of each function and variable that a fold adds. A later fold
// leaves such constructors alone.
const GeneratedPrefix = "globalopt."

// A Plan is the set of changes to one module.
type Plan struct {
	Module       *ir.Module
	Constructors []*Constructor // in the order in which they run, and then the first uses
	Data         []*Datum       // the module's variables that change, in the module's order
	Added        []*Datum       // private variables that the pass made up
	Declarations []*ir.Global   // external symbols that images or residual code name and the module lacks
	Blocks       []*Block       // the heap blocks that outlive start-up or that kept code names
	Shielded     []*ir.Global   // variables on whose initializers LLVM's optimizer must not build
	Destructors  []Destructor   // those left out on trust, so that the plan holds only if they would do nothing
	Variables    []*Variable    // the fate of each variable that start-up code sets, for reports
}

// A Destructor is the exit handler of a C++ variable.
type Destructor struct{ Variable, Func *ir.Global }

// A Datum is a variable and its new initializer.
type Datum struct {
	// Global is the variable. If the pass made it up, its Module is nil, its Content is a byte
	// array, and its Name is only a stem that the rewriter makes unique.
	Global   *ir.Global
	Image    *Image // nil if only Constant changes
	Constant bool   // mark it `constant`
}

// An Image is the contents of an object. What neither list covers is zero.
type Image struct {
	Size   uint64
	Chunks []Chunk // in order, without overlap; zero where a Reloc lies
	Relocs []Reloc // in order, without overlap
}

// A Chunk is a run of plain bytes. They are shared: do not modify them.
type Chunk struct {
	Offset uint64
	Bytes  []byte
}

// A Reloc is a pointer within an image, at any offset.
type Reloc struct {
	Offset, Size uint64
	Target       *ir.Global // a global of the module, of Added or Declarations, or a Block's Symbol
	Addend       int64
	Label        string // if set, the pointer is blockaddress(Target, Label)
}

// A Block is a heap block.
type Block struct {
	// Symbol stands for the block's address in relocations and, as the base of an ir.Address
	// operand, in residual code (never inside another constant). It is in no module.
	Symbol    *ir.Global
	Image     *Image
	Align     uint64
	Allocator engine.Allocator
	Stage     *Stage // in which the original allocates it
	Exposed   bool   // kept code was given its address, and may free it
	Static    bool   // it is known never to reach free, so it is data in any heap mode
	Constant  bool   // nothing writes it either
	Guarded   bool   // it is Static only because each delete[] of the module is made to pass over it
	Early     bool   // an initializer that other modules can reach leads to it, so the plan holds only if it is data
}

// A Stage is a stretch of a constructor in which nothing happens that an allocator could notice.
// Its heap blocks can therefore all be built at its start.
type Stage struct {
	Constructor *Constructor
	First       *ir.Inst // in the constructor's residual code; nil if there is none
}

// An Outcome says what became of a constructor.
type Outcome uint8

// The outcomes. A Folded or Split constructor may still have blocks to build.
const (
	Kept   Outcome = iota // untouched
	Split                 // Residual replaces it
	Folded                // none of its code is left
)

// An Origin says how a module names a constructor.
type Origin uint8

// The origins.
const (
	CtorList  Origin = iota // an element of llvm.global_ctors
	InitArray               // a pointer in a variable in an .init_array section
	Entry                   // named by the user; the function stays, and its body is replaced
	FirstUse                // a local static's initializer, or a routine that runs once
)

// A Constructor is one function that runs at start-up.
type Constructor struct {
	Func     *ir.Global // nil if the entry is null or is not a function
	Origin   Origin
	Holder   *ir.Global // the list or .init_array variable; nil for an Entry
	Index    int        // the element of Holder
	Priority int
	Key      *ir.Global // the comdat key: the constructor runs only if this module's copy of it wins

	// Of a FirstUse, whose residual code returns whether it has done the work:
	Use    *startup.FirstUse
	Stub   *ir.Global          // the function that is to hold that code; it is in no module
	Result ir.Value            // what a routine returns, if anything
	Needs  []*startup.FirstUse // the local statics whose stubs it calls

	Outcome Outcome
	// Residual is a body with Func's attributes, and with Func's parameters or none. Only an Entry's
	// and a FirstUse's return a value. Its operands are instructions, constants and ir.Address values. It is nil unless Split.
	Residual    *ir.Body
	Personality ir.Value // of Residual, if it has landing pads
	Stages      []*Stage // in order; none if Kept
	// Guard, if not nil, is an i1 variable that makes an Entry run once. If any code is left, it
	// runs only when Guard is false and sets it first; if none is, Guard is left as it is.
	Guard *ir.Global

	Steps    uint64            // instructions evaluated ahead of time
	Written  []*ir.Global      // the variables that its folded part sets
	Refusals []*engine.Refusal // why code is kept, in order; one for each cause
}

// KeptFirstUse returns the plan that leaves a first use alone.
func KeptFirstUse(use *startup.FirstUse, why *engine.Refusal) *Plan {
	c := &Constructor{Func: use.Func, Origin: FirstUse, Use: use, Refusals: []*engine.Refusal{why}}
	return &Plan{Module: use.Func.Module, Constructors: []*Constructor{c}}
}

// A State says what became of a variable's initialization.
type State uint8

// The states.
const (
	VariableKept    State = iota // kept code sets it or part of it
	VariableRebuilt              // it is data, and points to heap blocks that are built at start-up
	VariableCopied               // residual code stores its finished value
	VariableFolded
)

// A Variable says what became of one variable that start-up code sets.
type Variable struct {
	Global      *ir.Global
	Constructor *Constructor // the first that sets it
	State       State
	Steps       uint64          // its share of the steps evaluated, split at first writes
	Cause       *engine.Refusal // why it is kept or copied
	Copies      []*ir.Global    // the heap blocks and added variables that the copying names
}
